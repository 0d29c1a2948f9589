/** Turns a firing into its task. Any step may be done again, or by two processes at once. */
import { currentPrincipal, type Principal } from '../access/api-keys.js';
import { audited } from '../api/audited.js';
import { createTask } from '../api/new-task/create.js';
import { parseInput } from '../api/parse.js';
import { taskRequestSchema } from '../api/schemas/task-request.js';
import type { Caller, TaskServices } from '../api/route.js';
import { announce } from '../bus/announce.js';
import { envelopeOf } from '../bus/envelope.js';
import { wrongState } from '../domain/guards.js';
import { excerpt } from '../domain/stored-text.js';
import { hasCode, messageOf, MusterError } from '../errors.js';
import { dateIn } from './cron.js';
import { withFiring, type Firing, type Schedule } from './schedule.js';
import { ScheduleStore } from './store.js';
import { requestOf, valuesFor, type Happening } from './variables.js';

export interface Starter extends Pick<TaskServices, 'ports' | 'tasks'> {
  readonly callerOf: (key: Principal, request: Request) => Caller;
}

/** For how long a fault that may pass is left to another delivery. The deliveries of an event take longer. */
const PATIENCE_MS = 5 * 60_000;
const MAX_REASON_CHARACTERS = 400;

const mayPass = (error: unknown): boolean =>
  !(error instanceof MusterError) || error.retryable || error.code === 'sandbox_unavailable';

async function makerOf({ project, made_by }: Schedule, { ports }: Starter): Promise<Principal> {
  return currentPrincipal(ports, project, made_by.id).catch((error: unknown) => {
    if (!hasCode(error, 'unauthorized')) throw error;
    throw wrongState(
      `The key that saved the schedule, ${made_by.id}, is revoked or has expired. Save the schedule again.`,
    );
  });
}

/** The firing's id is the task's idempotency key, so there is one task however often this runs. */
export async function startTask(
  schedule: Schedule,
  firing: Firing,
  happening: Happening | undefined,
  starter: Starter,
): Promise<Firing> {
  const { ports, tasks, callerOf } = starter;
  const { project, name, definition } = schedule;
  const started: Firing = { ...firing, status: 'started' };
  if (await tasks.log.loadRemains({ project, task_id: firing.task_id ?? '' })) return started;

  const key = await makerOf(schedule, starter);
  const body = parseInput(
    taskRequestSchema,
    requestOf(definition, await valuesFor(schedule, firing, happening, tasks)),
  );
  const caller: Caller = {
    ...callerOf(key, new Request('muster:/tasks', { headers: { 'idempotency-key': firing.id } })),
    trigger: {
      schedule: name,
      causes: firing.causes,
      dates: {
        from_date: dateIn(firing.from, definition.time_zone),
        to_date: dateIn(firing.to, definition.time_zone),
      },
    },
  };
  const attempt = { action: 'createTask', target: { schedule: name, firing_id: firing.id }, body };
  await audited(ports, key, attempt, 202, async () => {
    await createTask(body, caller).catch((error: unknown) => {
      // Another process came first, with what it read a moment earlier.
      if (!hasCode(error, 'idempotency_conflict')) throw error;
    });
    return { id: firing.task_id };
  });
  return started;
}

/** Announces a firing's outcome and then records it, so that a crash can only repeat the event. */
export async function settle(
  { project, name, incarnation }: Schedule,
  firing: Firing,
  { ports }: Starter,
): Promise<void> {
  const { id, status, causes, task_id, reason } = firing;
  const type = status === 'started' ? 'schedule.fired' : `schedule.${status}`;
  const data = {
    schedule: name,
    firing_id: id,
    causes,
    ...(status === 'started' ? { task_id } : { reason }),
  };
  const time = new Date(ports.clock.now()).toISOString();
  await ports.flush();
  await announce(ports, [envelopeOf({ id: `${id}:${status}`, type, project, subject: name, time, data })]);
  await new ScheduleStore(ports, project).change(name, (now) => {
    // One process may have failed where another succeeded, and then the task is what counts.
    const isStarted = now?.firings.some((other) => other.id === id && other.status === 'started');
    return now?.incarnation === incarnation && !isStarted
      ? withFiring(now, { ...firing, is_settled: true })
      : now;
  });
}

/** Takes a stored firing to its end. It throws if that is worth trying again. */
export async function carryOut(
  schedule: Schedule,
  firing: Firing,
  happening: Happening | undefined,
  starter: Starter,
): Promise<void> {
  function failed(error: unknown): Firing {
    const { clock, logger } = starter.ports;
    if (mayPass(error) && clock.now() - Date.parse(firing.at) < PATIENCE_MS) throw error;
    const isExpected = error instanceof MusterError;
    if (!isExpected)
      logger.error('A firing failed', {
        project: schedule.project,
        schedule: schedule.name,
        error: messageOf(error),
      });
    const reason = isExpected
      ? excerpt(error.message, MAX_REASON_CHARACTERS)
      : 'Muster had a fault of its own. See its log.';
    return { ...firing, status: 'failed', task_id: null, reason };
  }
  const outcome =
    firing.status === 'starting'
      ? await startTask(schedule, firing, happening, starter).catch(failed)
      : firing;
  await settle(schedule, outcome, starter);
}
