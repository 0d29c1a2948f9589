/** What many stored agents cost a server that starts, and a task that uses one of them. */
import type { MusterClient } from '../clients/sdk/index.js';
import { inScratchFolder, withMusterIn } from './processes.js';
import { chain, timeMuster } from './workloads.js';

const CHAIN_STEPS = 200;

export interface Timings {
  readonly readyMs: number[];
  readonly chainMs: number[];
}

async function store(client: MusterClient, count: number): Promise<void> {
  const files = Array.from({ length: count }, (_, index) => ({
    path: `agent-${index}.md`,
    text: `---\nrole: analysis\nskills: [skill-${index}]\n---\nYou are agent ${index}. ${'Be exact. '.repeat(100)}`,
  }));
  await client.pushDefinitions({ files });
}

/** Two data folders, with one stored agent and with `count`, whose servers take turns to start and to run a chain. */
export function timeWithAgents(
  modelUrl: string,
  count: number,
  runs: number,
): Promise<[few: Timings, many: Timings]> {
  const steps = chain(CHAIN_STEPS).map((step) => ({ ...step, agent: 'agent-0' }));
  return inScratchFolder((fewHome) =>
    inScratchFolder(async (manyHome) => {
      const few = { home: fewHome, agents: 1, readyMs: [] as number[], chainMs: [] as number[] };
      const many = { home: manyHome, agents: count, readyMs: [] as number[], chainMs: [] as number[] };
      for (const { home, agents } of [few, many])
        await withMusterIn(home, modelUrl, ({ client }) => store(client, agents));
      for (let run = 0; run < runs; run++) {
        for (const side of [few, many]) {
          await withMusterIn(side.home, modelUrl, async ({ client, readyMs }) => {
            side.readyMs.push(readyMs);
            side.chainMs.push(await timeMuster(client, steps));
          });
        }
      }
      return [few, many];
    }),
  );
}
