/** `npm run bench:soak [-- MINUTES [MEAN_CALL_SECONDS]]`: 1,000 live tasks and 200 watchers. It fails if anything is lost. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MusterClient, TaskEvent } from '../../clients/sdk/index.js';
import { derivedId } from '../../shared/hash.js';
import { median, show } from '../figures.js';
import { inScratchFolder } from '../processes.js';
import { startScriptedModel } from './model.js';
import { withServer, type Measured } from './server.js';

const MINUTES = Number(process.argv[2] ?? 30);
const MEAN_CALL_MS = Number(process.argv[3] ?? 30) * 1_000;
const LIVE_TASKS = 1_000;
const WATCHERS = 200;
const RAMP_MS = 30_000;
const SENDERS = 8;
const SAMPLE_MS = 5_000;
/** A task that is not over by then has been lost. */
const PATIENCE_MS = 5 * MEAN_CALL_MS + 120_000;
const DIAMOND: Record<string, string[]> = { a: [], b: ['a'], c: ['a'], d: ['b', 'c'] };

/** The steps that the model has been asked for, and what to call once it has answered the last. */
const live = new Map<string, { calls: string[]; onLastReply: () => void }>();
const totals = { tasks: 0, watched: 0, events: 0, watching: 0, acknowledged: 0, ended: 0 };
const faults: string[] = [];
const senders: Promise<unknown>[] = [];
let endMs = Infinity;

const outputOf = (name: string, step: string): string => `Result ${derivedId(name, step)}.`;

/** The right output only if the brief holds those of the steps before. */
async function answer(brief: string): Promise<string> {
  const [, name = '', step = ''] = /\[\[(\d+) (\w)\]\]/.exec(brief) ?? [];
  const task = live.get(name);
  if (task) task.calls.push(step);
  else faults.push(`A call was made for task ${name}, which is over.`);
  await sleep(MEAN_CALL_MS * (0.5 + parseInt(derivedId(name, step).slice(0, 4), 16) / 0x10000));
  if (step === 'd') task?.onLastReply();
  const hasInputs = DIAMOND[step]?.every((parent) => brief.includes(outputOf(name, parent)));
  return hasInputs ? outputOf(name, step) : 'An input is missing.';
}

async function watch(client: MusterClient, id: string, signal: AbortSignal): Promise<TaskEvent[]> {
  const seen: TaskEvent[] = [];
  const onDisconnect = (error: Error): void => void faults.push(`A watcher was cut off: ${error.message}`);
  totals.watching += 1;
  try {
    for await (const event of client.watchTask(id, { signal, onDisconnect })) seen.push(event);
  } finally {
    totals.watching -= 1;
  }
  return seen;
}

/** A few requests at a time, as a client with a pool of connections makes them. */
function send<Result>(turn: number, request: () => Promise<Result>): Promise<Result> {
  const sent = (senders[turn % SENDERS] ?? Promise.resolve()).then(request, request);
  senders[turn % SENDERS] = sent;
  return sent;
}

async function runTask(client: MusterClient, name: string, isWatched: boolean): Promise<void> {
  const calls: string[] = [];
  let onLastReply = (): void => undefined;
  const lastReply = new Promise<void>((resolve) => (onLastReply = resolve));
  live.set(name, { calls, onLastReply });
  const subtasks = Object.entries(DIAMOND).map(([id, depends_on]) => ({
    id,
    agent: 'analysis',
    instructions: `Do [[${name} ${id}]].`,
    depends_on,
  }));
  const { id } = await send(Number(name), () =>
    client.createTask({ goal: `Soak ${name}`, plan: { subtasks } }),
  );
  totals.acknowledged += 1;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  signal.addEventListener('abort', () => onLastReply());
  const seen = isWatched ? await watch(client, id, signal) : undefined;
  await lastReply;
  await client.waitForTask(id, { signal });
  const { status, result, usage, event_count } = await client.getTask(id);

  assert.equal(status, 'completed');
  assert.ok(JSON.stringify(result).includes(outputOf(name, 'd')), 'The result is wrong.');
  assert.deepEqual([calls.toSorted(), usage.calls], [Object.keys(DIAMOND), calls.length]);
  if (!seen) return;
  const numbers = Array.from({ length: event_count }, (_, index) => index + 1);
  assert.deepEqual(
    seen.map(({ seq }) => seq),
    numbers,
  );
  assert.deepEqual(seen, (await client.listEvents(id, { limit: event_count })).items);
  totals.watched += 1;
  totals.events += seen.length;
}

async function keepOneLive(client: MusterClient, slot: number): Promise<void> {
  await sleep((slot / LIVE_TASKS) * RAMP_MS);
  while (performance.now() < endMs) {
    const name = String(++totals.tasks);
    await runTask(client, name, slot % (LIVE_TASKS / WATCHERS) === 0).catch((error: unknown) =>
      faults.push(`Task ${name}: ${String(error)}`),
    );
    live.delete(name);
    totals.ended += 1;
  }
}

/** Resident memory every few seconds. It prints a line each minute. */
async function sample(server: Measured): Promise<number[]> {
  const samples: number[] = [];
  for (let lastMs = server.processorMs(); performance.now() < endMs;) {
    await sleep(SAMPLE_MS);
    samples.push(server.memoryMb().now);
    if ((samples.length * SAMPLE_MS) % 60_000 > 0) continue;
    const share = (server.processorMs() - lastMs) / 60_000;
    lastMs = server.processorMs();
    console.log(
      `Minute ${(samples.length * SAMPLE_MS) / 60_000}: ${samples.at(-1)?.toFixed(0)} MB, ${share.toFixed(2)} of a core, ` +
        `${totals.acknowledged - totals.ended} live, ${totals.watching} watching, ${totals.tasks} started, ${faults.length} faults`,
    );
  }
  return samples;
}

const model = await startScriptedModel(answer);
await inScratchFolder((home) =>
  withServer(home, model.url, {}, async (server) => {
    const slots = Array.from({ length: LIVE_TASKS }, (_, slot) => keepOneLive(server.client, slot));
    while (totals.acknowledged - totals.ended < 0.99 * LIVE_TASKS && faults.length === 0) await sleep(100);
    endMs = performance.now() + MINUTES * 60_000;
    const [samples] = await Promise.all([sample(server), ...slots]);

    let listed = 0;
    for await (const { status } of server.client.iterateTasks({ limit: 1_000 }))
      listed += Number(status === 'completed');
    if (listed !== totals.tasks) faults.push(`${listed} of ${totals.tasks} tasks are listed as completed.`);
    faults.push(...server.log());

    const third = (index: number): number =>
      median(samples.slice((index * samples.length) / 3, ((index + 1) * samples.length) / 3));
    show('Tasks', totals.tasks, '', `${totals.watched} were watched, with ${totals.events} events`);
    show('Faults', faults.length, '', '', 0);
    show('Memory at its peak', server.memoryMb().peak, 'MB', '', 500);
    const thirds = [0, 1, 2].map((index) => third(index).toFixed(0)).join(', ');
    show('The last third, over the second', third(2) / third(1), 'times', `medians of ${thirds} MB`, 1.05);
  }),
).finally(model.stop);
for (const fault of faults.slice(0, 20)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
