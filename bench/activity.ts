/** `npm run bench:activity [-- TASKS]`: how long a page of the feed takes, in a project of many finished tasks. */
import { MusterClient, type ActivityQuery } from '../clients/sdk/index.js';
import { startServer } from '../local/server.js';
import { TaskStore } from '../shared/core/task-store.js';
import { forEachAtOnce } from '../shared/concurrency.js';
import { NO_USAGE } from '../shared/domain/usage.js';
import { derivedId } from '../shared/hash.js';
import type { Ports } from '../shared/ports/index.js';
import { parseSettings } from '../shared/settings.js';
import { API_KEY, environmentFor, inScratchFolder } from './processes.js';

const TASKS = Number(process.argv[2] ?? 100_000);
const TASKS_AT_ONCE = 16;
const PAGES = 41;

/** Gives copies of a task the commits of a run, with no worker or model. */
async function seed(ports: Ports, task_id: string): Promise<void> {
  const tasks = new TaskStore({ ...ports, queues: { send: () => Promise.resolve() } });
  const [entry] = await ports.ledger.read({ project: 'default', task_id }, 0, 1);
  const [created, added] = entry ? (await tasks.log.open(entry)).events : [];
  if (created?.type !== 'task.created' || added?.type !== 'subtasks.added')
    throw new Error('The first task has no plan.');

  await forEachAtOnce(Array(TASKS).keys(), TASKS_AT_ONCE, async (index) => {
    const spec = { ...created.spec, task_id: `task_${derivedId(index)}` };
    const { graph } = await tasks.create({
      ...created,
      spec,
      start: added.subtasks,
      stop_before: [],
      paused: false,
    });
    const about = {
      subtask_id: 'a',
      execution_id: graph.subtasks[0]?.executions[0]?.id ?? '',
      generation: 1,
      model: 'bench',
    };
    const outcome = { kind: 'completed', output: 'Done.', workspace: null, wrote_files: false } as const;
    await tasks.update(spec, { reports: [{ type: 'started', ...about }] });
    await tasks.update(spec, {
      reports: [{ type: 'ended', ...about, usage: { ...NO_USAGE, calls: 1 }, outcome }],
    });
    if (index % 100 === 0) await ports.flush();
  });
}

/** The median time of a page, and the mean processor time of the server and the client together. */
async function timePages(client: MusterClient, query: ActivityQuery, isPaging: boolean): Promise<object> {
  const times: number[] = [];
  const before = process.cpuUsage();
  for (let cursor: string | undefined; times.length < PAGES;) {
    const startedMs = performance.now();
    const { next_cursor } = await client.listActivity({ ...query, cursor });
    times.push(performance.now() - startedMs);
    if (isPaging) cursor = next_cursor ?? undefined;
  }
  const { user, system } = process.cpuUsage(before);
  const median = times.sort((a, b) => a - b)[(PAGES - 1) / 2] ?? NaN;
  return {
    ms: Number(median.toFixed(1)),
    processor_ms: Number(((user + system) / 1_000 / PAGES).toFixed(1)),
  };
}

await inScratchFolder(async (dataDir) => {
  let ports: Ports | undefined;
  const settings = parseSettings(environmentFor('http://127.0.0.1:9/v1'));
  const instrument = (given: Ports): Ports => (ports = given);
  const server = await startServer({ port: 0, dataDir, settings, logger: console, idle: true, instrument });
  try {
    const client = new MusterClient({ url: server.url, apiKey: API_KEY });
    const plan = { subtasks: [{ id: 'a', agent: 'analysis', instructions: 'Do it.' }] };
    const { id } = await client.createTask({ goal: 'Benchmark', plan, paused: true });
    if (ports) await seed(ports, id);
    console.table({
      'The first page of 50': await timePages(client, {}, false),
      'Each later page': await timePages(client, {}, true),
      'One event of each task': await timePages(client, { type: 'task.completed' }, true),
      'A filter that nothing passes': await timePages(client, { agent: 'nobody' }, true),
      'One task': await timePages(client, { task_id: id }, false),
    });
  } finally {
    await server.stop();
  }
});
