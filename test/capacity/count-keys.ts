/** Runs tasks through the real handlers and DynamoDB's key layout, and counts the units that each partition key serves. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inScratchFolder } from '../../bench/processes.js';
import { MusterClient } from '../../clients/sdk/index.js';
import { startServer } from '../../local/server.js';
import { withKeyLayout } from '../../shared/aws/key-layout.js';
import type { Ports } from '../../shared/ports/index.js';
import type { Records, StoredRecord } from '../../shared/ports/storage.js';
import { parseSettings } from '../../shared/settings.js';
import { startModelServer } from '../support/model-server.js';
import { GOAL_A_SECOND, KEY_QUOTA } from './quotas.js';

export interface Scenario {
  readonly name: string;
  readonly environment?: Record<string, string>;
  readonly prepare?: (client: MusterClient) => Promise<unknown>;
  readonly subtask?: { readonly cache: boolean };
}

/** Keys that do one job, such as a list's shards, and the units that they serve for one subtask. */
export interface Family {
  readonly name: string;
  readonly keys: number;
  readonly reads: number;
  readonly writes: number;
}

const SUBTASKS_A_TASK = 10;

const OWN_KEY = 'owner-key';
const TASKS_AT_ONCE = 4;
/** Longer than the relay gathers, so that it meets each commit alone, which is the dear case. */
const MODEL_MS = 25;
/** The attributes' names, the version and the writer's token. */
const ITEM_OVERHEAD_BYTES = 70;

export const SCENARIOS: readonly Scenario[] = [
  { name: 'As deployed' },
  {
    name: 'With a project cap and a rate limit',
    environment: { MUSTER_RATE_LIMIT: '240000' },
    prepare: (client) => client.setProjectBudget({ max_tokens: 1e12, period: 'month' }),
  },
  { name: 'With every subtask cached', subtask: { cache: true } },
  { name: 'With learning', prepare: (client) => client.setLearning({ enabled: true, reflection: false }) },
];

/** Subtasks a second. */
export function ceilingOf({ keys, reads, writes }: Family): number {
  return keys * Math.min(KEY_QUOTA.reads / reads, KEY_QUOTA.writes / writes);
}

const bytesOf = (records: readonly (StoredRecord | undefined)[]) =>
  records.reduce(
    (sum, row) =>
      sum + (row ? Buffer.byteLength(row.partition + row.sort + row.body) + ITEM_OVERHEAD_BYTES : 0),
    0,
  );

/** A write that its condition refuses is charged too. */
function counting(
  records: Records,
  note: (partition: string, reads: number, writes: number) => void,
): Records {
  const read = (partition: string, rows: readonly (StoredRecord | undefined)[]) =>
    note(partition, Math.ceil(bytesOf(rows) / 4_096) || 1, 0);
  const write = (partition: string, record?: StoredRecord) =>
    note(partition, 0, Math.ceil(bytesOf([record]) / 1_024) || 1);
  return {
    get: (key) => records.get(key).then((row) => (read(key.partition, [row]), row)),
    query: (partition, query) =>
      records.query(partition, query).then((rows) => (read(partition, rows), rows)),
    counters: (key) => (read(key.partition, []), records.counters(key)),
    put: (record) => (write(record.partition, record), records.put(record)),
    add: (key, amounts, ceilings) => (write(key.partition), records.add(key, amounts, ceilings)),
    delete: (key) => (write(key.partition), records.delete(key)),
  };
}

const familyOf = (partition: string) =>
  partition
    .replace(/^\d+@/, 'N@')
    .replace(/#\d+(?=#|$)/g, '#N')
    .replace(/acme/, 'PROJECT');

/** One subtask, eight after it and one that joins them. Every other task runs them one at a time. */
async function runTask(client: MusterClient, { subtask }: Scenario, index: number) {
  const step = (id: string, depends_on: string[]) => ({
    id,
    agent: 'analysis',
    instructions: randomBytes(100).toString('hex'),
    depends_on,
    ...subtask,
  });
  const middle = Array.from({ length: SUBTASKS_A_TASK - 2 }, (_, part) => `part${part}`);
  const subtasks = [step('first', []), ...middle.map((id) => step(id, ['first'])), step('last', middle)];
  const goal = randomBytes(100).toString('hex');
  return (await client.createTask({ goal, plan: { subtasks }, max_parallel: index % 2 ? 1 : 16 })).id;
}

/**
 * The families of keys that tasks share, the hottest first. A family's load is divided by the number of its keys that were
 * seen in use, so a short run makes it look hotter than it is, and never cooler.
 */
export async function countKeys(scenario: Scenario, tasks: number): Promise<Family[]> {
  const families = new Map<string, { keys: Set<string>; reads: number; writes: number }>();
  function note(partition: string, reads: number, writes: number) {
    if (/#(task|exec)_/.test(partition)) return;
    const family = families.get(familyOf(partition)) ?? { keys: new Set(), reads: 0, writes: 0 };
    family.keys.add(partition);
    families.set(familyOf(partition), {
      ...family,
      reads: family.reads + reads,
      writes: family.writes + writes,
    });
  }

  await withProject(
    scenario,
    (ports) => ({ ...ports, records: withKeyLayout(counting(ports.records, note)) }),
    async (run) => {
      await run(0);
      families.clear();
      const indexes = Array.from({ length: tasks }).keys();
      await Promise.all(
        Array.from({ length: TASKS_AT_ONCE }, async () => {
          for (const index of indexes) await run(index);
        }),
      );
    },
  );

  return [...families]
    .map(([name, { keys, reads, writes }]) => {
      const share = tasks * SUBTASKS_A_TASK;
      return { name, keys: keys.size, reads: reads / share, writes: writes / share };
    })
    .sort((a, b) => ceilingOf(a) - ceilingOf(b));
}

/** `run` submits a task with a project's key, hears of its end from the bus, and reads it once. */
function withProject(
  scenario: Scenario,
  instrument: (ports: Ports) => Ports,
  use: (run: (index: number) => Promise<void>) => Promise<void>,
): Promise<void> {
  return inScratchFolder(async (dataDir) => {
    const model = await startModelServer(() => sleep(MODEL_MS, randomBytes(1_000).toString('hex')));
    const ended = new Set<string>();
    const server = await startServer({
      port: 0,
      dataDir,
      instrument,
      logger: { info() {}, error: console.error },
      settings: parseSettings({
        MUSTER_API_KEY: OWN_KEY,
        OPENAI_BASE_URL: model.url,
        MODEL_DEFAULT: 'test-model',
        // What the goal needs if each subtask waits ten seconds on the model.
        MUSTER_MAX_RUNNING: String(GOAL_A_SECOND * 10),
        ...scenario.environment,
      }),
      bus: {
        async publish(events) {
          for (const { type, detail } of events)
            if (/^task\.(completed|failed|blocked)$/.test(type)) ended.add(JSON.parse(detail).data.task_id);
        },
      },
    });
    try {
      const { key } = await new MusterClient({ url: server.url, apiKey: OWN_KEY }).createProject({
        name: 'acme',
      });
      const client = new MusterClient({ url: server.url, apiKey: key.secret });
      await scenario.prepare?.(client);
      await use(async (index) => {
        const id = await runTask(client, scenario, index);
        while (!ended.has(id)) await sleep(10);
        const { status } = await client.getTask(id);
        if (status !== 'completed') throw new Error(`A task of "${scenario.name}" is ${status}.`);
      });
    } finally {
      await server.stop();
      await model.close();
    }
  });
}
