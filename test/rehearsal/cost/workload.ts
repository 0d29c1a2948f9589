/** What a million subtasks cost, from a sample of them. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MusterClient, TaskRequest } from '../../../clients/sdk/index.js';
import { connect } from '../customer.js';
import type { Deployment, Venue } from '../deployment.js';
import type { LambdaFunction } from '../lambda/function.js';
import { computeOf, type Reading } from './meter.js';
import { Usage } from './prices.js';

export const WORKLOAD = {
  tasks: 3,
  /** One subtask, then this many that depend on it, then one that joins them. */
  width: 8,
  instructionCharacters: 200,
  replyCharacters: 2_000,
  /** Assumed. The scripted model takes less, but long enough that a start and an end are relayed apart. */
  modelSeconds: 10,
} as const;

const SCRIPTED_MODEL_MS = 400;
const PATIENCE_MS = 90_000;
const AGENT = 'analysis';

/** What each function used, for so many subtasks. */
export interface Sample {
  readonly readings: readonly (readonly [LambdaFunction, Reading])[];
  readonly subtasks: number;
}

export interface Million {
  readonly sample: Sample;
  readonly usage: Usage;
  /** Lambda's time spent waiting on the model. */
  readonly waiting: Usage;
  readonly metricCount: number;
}

/** Random, because a text that repeats would be stored only once. */
const text = (characters: number) => randomBytes(characters / 2).toString('hex');

function aTask(): TaskRequest {
  const step = (id: string, depends_on: string[]) => ({
    id,
    agent: AGENT,
    instructions: text(WORKLOAD.instructionCharacters),
    depends_on,
  });
  const middle = Array.from({ length: WORKLOAD.width }, (_, index) => `part${index}`);
  const subtasks = [step('first', []), ...middle.map((id) => step(id, ['first'])), step('last', middle)];
  // One at a time is the dear case: no two subtasks share a batch or a commit.
  return { goal: text(WORKLOAD.instructionCharacters), plan: { subtasks }, max_parallel: 1 };
}

/** The customer hears of the end from the bus, and then reads the task once. Gives its number of subtasks. */
async function runTask(client: MusterClient, { busEvents, observer }: Deployment): Promise<number> {
  const { id } = await client.createTask(aTask());
  const deadlineMs = performance.now() + PATIENCE_MS;
  while (!busEvents.some(({ detail }) => detail.data.task_id === id && detail.type === 'task.completed')) {
    if (observer.hasFaults || performance.now() > deadlineMs)
      throw new Error(`The task ${id} of the cost workload did not complete.`);
    await sleep(50);
  }
  return (await client.getTask(id)).subtasks.length;
}

export async function measureMillion(deployment: Deployment, venue: Venue): Promise<Million> {
  const { meter, schedules } = deployment;
  const client = await connect(deployment, venue, () =>
    sleep(SCRIPTED_MODEL_MS, text(WORKLOAD.replyCharacters)),
  );

  // A first task warms the functions: over a million subtasks, cold starts are a small share.
  await runTask(client, deployment);
  await deployment.quiet();
  meter.take();
  let subtasks = 0;
  for (let task = 0; task < WORKLOAD.tasks; task++) subtasks += await runTask(client, deployment);
  await deployment.quiet();

  // The schedules are in the idle month already.
  const readings = [...meter.take()].filter(([fn]) => !schedules.some(({ target }) => target === fn));
  const usage = readings.reduce(
    (total, [, reading]) => total.include(reading.usage, 1e6 / subtasks),
    new Usage(),
  );
  const [agent] = readings.find(([{ label }]) => label.toLowerCase().includes(AGENT))!;
  const waiting = new Usage();
  waiting.add(computeOf(agent), 1e6 * WORKLOAD.modelSeconds * (agent.memoryMb / 1024));
  const metricCount = new Set(readings.flatMap(([, { metrics }]) => [...metrics])).size;
  return { sample: { readings, subtasks }, usage, waiting, metricCount };
}
