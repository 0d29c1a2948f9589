import { isDeepStrictEqual } from 'node:util';
import { publicUsage } from '../../../shared/core/public-events.js';
import { TaskStore } from '../../../shared/core/task-store.js';
import { buildGraph } from '../../../shared/domain/graph.js';
import { openEscalations } from '../../../shared/domain/task.js';
import { addUsage, NO_USAGE, type Usage } from '../../../shared/domain/usage.js';
import type { Platform } from '../world/platform.js';
import { portsOf } from '../world/ports.js';
import { Process } from '../world/process.js';

const WARM_PROCESSES_ASKED = 3;

/** Asks the running deployment what it shows, and resolves to how that differs from a replay of the ledger. */
export async function compareViews(platform: Platform): Promise<string[]> {
  return [
    ...(await compareListings(platform)),
    ...(await compareFeed(platform)),
    ...(await compareStates(platform)),
  ];
}

async function compareListings(platform: Platform): Promise<string[]> {
  const { tasks } = platform.witness;
  const differences: string[] = [];
  async function compare<Item>(
    path: string,
    items: Item[],
    describe: (item: Item) => unknown[],
  ): Promise<void> {
    const listed: Item[] = (await platform.request(path))?.body.items ?? [];
    const [shown, held] = [listed, items].map((list) => list.map((item) => describe(item).join(' ')).sort());
    if (!isDeepStrictEqual(shown, held))
      differences.push(`${path} shows [${shown}], and the ledger [${held}].`);
  }

  await compare(
    '/tasks',
    tasks.map(({ task_id, status, usage }) => ({ id: task_id, status, usage: publicUsage(usage) })),
    ({ id, status, usage }) => [id, status, usage.calls, usage.cost_usd],
  );
  const by = platform.world.random.pick(['task', 'agent', 'model', 'day'] as const);
  const sums = new Map<string, Usage>();
  for (const line of tasks.flatMap(({ task_id, spend }) => spend.map((one) => ({ ...one, task: task_id }))))
    sums.set(line[by], addUsage(sums.get(line[by]) ?? NO_USAGE, line.usage));
  await compare(
    `/spend?by=${by}&from=2030-01-01&to=2030-12-31`,
    [...sums].map(([key, usage]) => ({ key, usage: publicUsage(usage) })),
    ({ key, usage }) => [key, usage.calls, usage.input_tokens, usage.output_tokens, usage.cost_usd],
  );
  const escalations = tasks.flatMap((task) => task.escalations);
  if (escalations.length > 0) {
    await compare('/escalations?limit=1000', escalations, ({ id, status, answer }) => [id, status, answer]);
    await compare('/escalations?limit=1000&status=open', tasks.flatMap(openEscalations), ({ id }) => [id]);
  }
  for (const { task_id } of tasks) {
    const { random } = platform.world;
    const events = platform.storage.ledgers.get(task_id)!.flatMap((commit) => commit.events);
    const after = random.between(0, events.length);
    const page = events.map(({ type }, index) => ({ seq: index + 1, type })).slice(after, after + 10);
    await compare(`/tasks/${task_id}/events?after=${after}&limit=10`, page, ({ seq, type }) => [seq, type]);
  }
  return differences;
}

async function compareFeed(platform: Platform): Promise<string[]> {
  const held = [...platform.storage.ledgers].flatMap(([task_id, commits]) =>
    commits.flatMap(({ at, first_event, events }) =>
      events.map((_, index) => ({ at, task_id, seq: first_event + index })),
    ),
  );
  const shown: typeof held = [];
  for (let cursor = ''; cursor !== null;) {
    const { body } = (await platform.request(
      `/activity?limit=${Math.min(1_000, Math.ceil(held.length / 3) || 1)}${cursor && `&cursor=${cursor}`}`,
    ))!;
    shown.push(...body.items);
    cursor = body.next_cursor;
  }
  const placeOf = ({ at, task_id, seq }: (typeof held)[number]) =>
    `${at} ${task_id} ${String(seq).padStart(6)}`;
  return isDeepStrictEqual(shown.map(placeOf), held.map(placeOf).sort().reverse())
    ? []
    : [
        `The activity feed shows ${shown.length} events, and the ledgers hold ${held.length}, or in another order.`,
      ];
}

async function compareStates(platform: Platform): Promise<string[]> {
  const { world, witness } = platform;
  const differences: string[] = [];
  await platform.invoke('relay', async () => {
    const cold = new TaskStore(portsOf(new Process(world, 'relay', 'auditor'), platform));
    const warm = platform.warm.filter(({ hasTasks }) => hasTasks).slice(0, WARM_PROCESSES_ASKED);
    for (const task of witness.tasks) {
      // Built afresh, so that a slip in keeping the graph's indexes up to date shows too.
      const replayed = { ...task, graph: buildGraph(task.graph.subtasks) };
      for (const store of [cold, ...warm.map(({ tasks }) => tasks)]) {
        if (!isDeepStrictEqual((await store.log.load(task))?.task, replayed))
          differences.push(
            `A ${store === cold ? 'cold' : 'warm'} load of ${task.task_id} differs from its replay.`,
          );
      }
    }
  });
  return differences;
}
