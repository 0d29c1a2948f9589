/**
 * `npm run bench:stored [-- TASKS [FOLDER]]`: lists, reads and start-up in a project of many stored tasks.
 * A folder that is given is kept, and the next run adds only the tasks that it lacks.
 */
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterClient, type Page } from '../../clients/sdk/index.js';
import { DATA_FILE, openDataFile } from '../../local/adapters/data-file.js';
import { startServer } from '../../local/server.js';
import { keys } from '../../shared/core/keys.js';
import { sumPastDays } from '../../shared/core/spend.js';
import { TaskStore } from '../../shared/core/task-store.js';
import type { Ports } from '../../shared/ports/index.js';
import { parseSettings } from '../../shared/settings.js';
import { tendSeries } from '../../shared/statistics/series.js';
import { median, percentile, show } from '../figures.js';
import { API_KEY, environmentFor, inScratchFolder } from '../processes.js';
import { createSeeder, PATTERN, seededId, type Fate } from './seed.js';
import { withServer, type Measured } from './server.js';

const TASKS = Number(process.argv[2] ?? 100_000);
const FOLDER = process.argv[3];
const DAYS = 30;
const DAY_MS = 86_400_000;
const REQUESTS = 200;
const STARTS = 7;
/** The janitor first runs this long after a start. */
const FIRST_TIDY_MS = 30_000;
const TIDY_SAMPLE_MS = 10_000;
const NO_MODEL = 'http://127.0.0.1:9/v1';
/** The oldest tasks, where a scan would find them last. */
const RARE: readonly Fate[] = ['failed', 'cancelled', 'paused', 'blocked', 'dismissed'];

const fateOf = (index: number): Fate => RARE[index] ?? (index % 10 === 0 ? 'answered' : 'completed');

/** The tasks are spread evenly up to now. Each day is summed as it passes, as the janitor of a running server does. */
async function fill(home: string): Promise<void> {
  const given: Ports[] = [];
  const server = await startServer({
    port: 0,
    dataDir: join(home, 'data'),
    settings: parseSettings(environmentFor(NO_MODEL)),
    logger: console,
    idle: true,
    instrument: (ports) => (given[0] = ports),
  });
  try {
    const { id } = await new MusterClient({ url: server.url, apiKey: API_KEY }).createTask(PATTERN);
    const [ports = assert.fail('The server has no ports.')] = given;
    const { records } = ports;
    const seed = await createSeeder(ports, id);
    const [endMs, aDay] = [Date.now(), Math.ceil(TASKS / DAYS)];
    for (let index = 0; index < TASKS; index++) {
      const atMs = endMs - Math.round(DAYS * DAY_MS * (1 - index / TASKS));
      const [earlier] = await ports.ledger.read({ project: 'default', task_id: seededId(index) }, 0, 1);
      if (earlier) continue;
      await seed(index, fateOf(index), atMs);
      if (index % 1_000 === 0) await ports.flush();
      if ((TASKS - 1 - index) % aDay > 0) continue;
      await records.put({ ...keys.lastSweep, version: atMs, body: '{}' });
      await tendSeries({ records, log: new TaskStore(ports).log, project: 'default' }, atMs);
      await sumPastDays(records, 'default', () => ports.flush());
    }
  } finally {
    await server.stop();
  }
  // A server that had run these tasks would have relayed their commits too.
  const { connection, release } = openDataFile(join(home, 'data'));
  connection.exec("UPDATE meta SET value = (SELECT max(position) FROM ledger) WHERE name = 'relay_cursor'");
  release();
}

/** Follows a list's cursors from one request to the next, and begins again at its end. */
function paging(list: (cursor: string | undefined) => Promise<Page<unknown>>): () => Promise<void> {
  let cursor: string | undefined;
  return async () => void (cursor = (await list(cursor)).next_cursor ?? undefined);
}

async function finding(count: number, page: Promise<Page<unknown>>): Promise<void> {
  const { items, next_cursor } = await page;
  assert.deepEqual([items.length, next_cursor], [count, null]);
}

function readsOf({ client, url }: Measured): Record<string, (turn: number) => Promise<unknown>> {
  const anyTask = (turn: number, salt: number): string => seededId((turn * 7_919 + salt) % TASKS);
  const from = new Date(Date.now() - (DAYS + 1) * DAY_MS).toISOString().slice(0, 10);
  // The SDK would read all of this one's pages.
  const spendPage = async (cursor: string | undefined): Promise<Page<unknown>> => {
    const response = await fetch(`${url}/spend?by=task&from=${from}${cursor ? `&cursor=${cursor}` : ''}`, {
      headers: { authorization: `Bearer ${API_KEY}` },
    });
    assert.ok(response.ok);
    return (await response.json()) as Page<unknown>;
  };
  return {
    'A task': (turn) => client.getTask(anyTask(turn, 11)),
    "A task's events": (turn) => client.listEvents(anyTask(turn, 13)),
    'A subtask': (turn) => client.getSubtask(anyTask(turn, 17), 'a'),
    Tasks: paging((cursor) => client.listTasks({ cursor })),
    'Tasks, completed': paging((cursor) => client.listTasks({ cursor, status: 'completed' })),
    'Tasks, the one that failed': () => finding(1, client.listTasks({ status: 'failed' })),
    'Tasks, running: none': () => finding(0, client.listTasks({ status: 'running' })),
    'Tasks, for practice: none': () => finding(0, client.listTasks({ practice: true })),
    'Tasks, a search that all pass': paging((cursor) => client.listTasks({ cursor, search: 'ticket' })),
    'Tasks, a search that none passes': paging((cursor) => client.listTasks({ cursor, search: 'zebra' })),
    Escalations: paging((cursor) => client.listEscalations({ cursor })),
    'Escalations, the one open': () => finding(1, client.listEscalations({ status: 'open' })),
    'Escalations, the one dismissed': () => finding(1, client.listEscalations({ status: 'dismissed' })),
    Activity: paging((cursor) => client.listActivity({ cursor })),
    'Activity, one event of each task': paging((cursor) =>
      client.listActivity({ cursor, type: 'task.completed' }),
    ),
    'Activity that none passes': paging((cursor) => client.listActivity({ cursor, agent: 'nobody' })),
    'Statistics, 12 hours': () => client.getStatistics({ hours: 12 }),
    'Statistics, 30 days': () => client.getStatistics({ hours: 720 }),
    'Spend by day, 30 days': () => client.getSpend({ from }),
    'Spend by task, each page': paging(spendPage),
    'The budget': () => client.getProjectBudget(),
    'The status': () => client.getStatus(),
  };
}

async function timed(job: () => Promise<unknown>): Promise<number> {
  const startedMs = performance.now();
  await job();
  return performance.now() - startedMs;
}

function report(name: string, times: readonly number[], more = ''): void {
  const note = `median ${median(times).toFixed(1)}, worst ${Math.max(...times).toFixed(0)}${more}`;
  show(name, percentile(times, 0.99), 'ms', note, 50);
}

/** The janitor's first pass over a project reads every task in full, and is the most that it ever does. */
async function readWhileTidying(server: Measured, fromMs: number): Promise<void> {
  const times: number[] = [];
  await sleep(Math.max(0, fromMs - performance.now()));
  const startedMs = performance.now();
  while (performance.now() - startedMs < TIDY_SAMPLE_MS)
    times.push(await timed(() => server.client.listTasks()));
  report('Tasks, during the janitor', times, `, of ${times.length}`);
}

async function readAll(server: Measured, tidyMs: number): Promise<void> {
  const { client } = server;
  await client.setProjectBudget({ max_tokens: 1e12, period: 'month' });
  const { total } = await client.getSpend({ from: '2000-01-01' });
  assert.equal(total.calls, TASKS - 2);
  for (const [name, read] of Object.entries(readsOf(server))) {
    const times: number[] = [];
    const usedMs = server.processorMs();
    for (let turn = 0; turn < REQUESTS; turn++) times.push(await timed(() => read(turn)));
    const shared = performance.now() > tidyMs ? ", with the janitor's" : '';
    report(name, times, `, processor ${((server.processorMs() - usedMs) / REQUESTS).toFixed(1)}${shared}`);
  }
  const searchMs = await timed(() => client.iterateTasks({ search: 'zebra' }).next());
  show('All pages of a fruitless search', searchMs, 'ms', '');
}

async function compareStarts(full: string, empty: string): Promise<void> {
  const starts = [full, empty].map((home) => ({ home, times: [] as number[] }));
  for (let round = 0; round < STARTS; round++) {
    for (const { home, times } of starts)
      times.push(await withServer(home, NO_MODEL, {}, ({ readyMs }) => Promise.resolve(readyMs)));
  }
  const [withTasks = NaN, without = NaN] = starts.map(({ times }) => median(times));
  show(
    'Start-up, against an empty folder',
    withTasks / without,
    'times',
    `${withTasks.toFixed(0)} and ${without.toFixed(0)} ms`,
    1.1,
  );
}

async function measure(home: string): Promise<void> {
  const seconds = (await timed(() => fill(home))) / 1_000;
  const megabytes = statSync(join(home, 'data', DATA_FILE)).size / 1e6;
  console.log(
    `Stored ${TASKS} tasks in ${seconds.toFixed(0)} s, and ${megabytes.toFixed(0)} MB. The figures are 99th percentiles.`,
  );
  await inScratchFolder((empty) => compareStarts(home, empty));
  await withServer(home, NO_MODEL, {}, async (server) => {
    const tidyMs = performance.now() + FIRST_TIDY_MS;
    await readAll(server, tidyMs);
    await readWhileTidying(server, tidyMs);
    show('Memory at its peak', server.memoryMb().peak, 'MB', '');
    assert.deepEqual(server.log(), []);
  });
}

await (FOLDER === undefined ? inScratchFolder(measure) : measure(resolve(FOLDER)));
