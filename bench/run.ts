/** Measures Muster against a loopback model, beside a bare loop of the same calls. See docs/performance.md. */
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { timeWithAgents } from './definitions.js';
import { median, show } from './figures.js';
import { startModel, withMuster } from './processes.js';
import { footprintOf } from './storage.js';
import { chain, criticalPathMs, timeBareLoop, timeMuster, unevenGraph, type Step } from './workloads.js';

const RUNS = 5;
const CHAIN_STEPS = 200;
const TEAM_STEPS = 50;
const STORED_AGENTS = 1_000;
const PLAN_SIZES = [200, 1_000, 5_000];

/** Medians of runs that take turns, so that both sides meet the same machine. The first run of each is a warm-up. */
function race(
  modelUrl: string,
  steps: readonly Step[],
  runs: number,
): Promise<{ musterMs: number; bareMs: number; coldMs: number }> {
  return withMuster(modelUrl, async ({ client }) => {
    const [muster, bare]: [number[], number[]] = [[], []];
    for (let run = 0; run <= runs; run++) {
      bare.push(await timeBareLoop(modelUrl, steps));
      muster.push(await timeMuster(client, steps));
    }
    return { musterMs: median(muster.slice(1)), bareMs: median(bare.slice(1)), coldMs: muster[0] ?? NaN };
  });
}

async function measureStart(modelUrl: string): Promise<void> {
  const starts: number[] = [];
  for (let run = 0; run < RUNS; run++)
    starts.push(await withMuster(modelUrl, ({ readyMs }) => Promise.resolve(readyMs)));
  show('Server ready', median(starts), 'ms', `slowest ${Math.max(...starts).toFixed(0)}`, 1_000);

  await withMuster(modelUrl, async ({ client, residentMb }) => {
    await sleep(1_000);
    show('Idle memory, new', residentMb(), 'MB', 'resident', 150);
    await timeMuster(client, chain(20));
    await sleep(1_000);
    show('Idle memory, after a task', residentMb(), 'MB', 'resident', 150);
  });
}

async function measureSpeed(modelUrl: string): Promise<void> {
  const chained = await race(modelUrl, chain(CHAIN_STEPS), RUNS);
  const perStep = (ms: number): string => (ms / CHAIN_STEPS).toFixed(2);
  const times = `Muster ${perStep(chained.musterMs)}, bare ${perStep(chained.bareMs)}, first run ${perStep(chained.coldMs)}`;
  show('Chain, added to each step', (chained.musterMs - chained.bareMs) / CHAIN_STEPS, 'ms', times, 5);

  const graph = unevenGraph();
  const pathMs = criticalPathMs(graph);
  const uneven = await race(modelUrl, graph, 3);
  const ratios = `of ${pathMs} ms; bare ${(uneven.bareMs / pathMs).toFixed(3)}, first run ${(uneven.coldMs / pathMs).toFixed(3)}`;
  show('Uneven graph, to critical path', uneven.musterMs / pathMs, 'times', ratios, 1.05);
}

/** Against the same chain with a tool that needs nobody. */
async function measureTeamwork(modelUrl: string): Promise<void> {
  const calling = (call: Step['call'] & object): Step[] =>
    chain(TEAM_STEPS).map((step) => ({ ...step, call }));
  const workloads = {
    alone: calling(['list_files', {}]),
    delegation: calling(['delegate', { agent: 'analysis', instructions: 'Help.' }]),
    question: calling(['ask', { to: 'analysis', question: 'Why?' }]),
  };
  await withMuster(modelUrl, async ({ client }) => {
    const times = { alone: [] as number[], delegation: [] as number[], question: [] as number[] };
    for (let run = 0; run <= RUNS; run++) {
      for (const name of ['alone', 'delegation', 'question'] as const)
        times[name].push((await timeMuster(client, workloads[name])) / TEAM_STEPS);
    }
    const alone = median(times.alone.slice(1));
    for (const name of ['delegation', 'question'] as const) {
      const note = `with the other agent's call; a step without takes ${alone.toFixed(2)}`;
      show(`Added by a ${name}`, median(times[name].slice(1)) - alone, 'ms', note, 25);
    }
  });
}

async function measureDefinitions(modelUrl: string): Promise<void> {
  const [few, many] = await timeWithAgents(modelUrl, STORED_AGENTS, 2 * RUNS);
  for (const [name, field] of [
    ['Start-up', 'readyMs'],
    ['A chain', 'chainMs'],
  ] as const) {
    const [base, loaded] = [median(few[field]), median(many[field])];
    const note = `${loaded.toFixed(0)} ms, against ${base.toFixed(0)} with one`;
    show(`${name} with ${STORED_AGENTS} agents`, loaded / base, 'times', note, 1.1);
  }
}

async function measureStorage(modelUrl: string): Promise<void> {
  const empty = await footprintOf(modelUrl, []);
  for (const size of PLAN_SIZES) {
    const { writes, bytes } = await footprintOf(modelUrl, chain(size));
    show(
      `Stored per subtask, plan of ${size}`,
      (bytes - empty.bytes) / size,
      'bytes',
      `in ${(writes / size).toFixed(2)} writes`,
    );
  }
}

console.log(`Node ${process.version} on ${cpus().length} x ${cpus()[0]?.model ?? 'unknown CPU'}\n`);
const model = await startModel();
try {
  await measureStart(model.url);
  await measureSpeed(model.url);
  await measureTeamwork(model.url);
  await measureDefinitions(model.url);
  await measureStorage(model.url);
} finally {
  await model.stop();
}
