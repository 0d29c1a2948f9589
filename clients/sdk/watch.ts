import { FINISHED_STATUSES, isResting } from '../../shared/domain/task-status.js';
import { backOff } from './backoff.js';
import { isTransient, type MusterClientError } from './errors.js';
import type { RequestOptions } from './transport.js';
import type { EventQuery, Page, Task, TaskEvent, TaskReading } from './types.js';

export interface WatchOptions extends RequestOptions {
  /** Give only the events after this `seq`. Default: 0, which gives them all. */
  readonly after?: number;
  /** How long to keep trying once the connection is lost. Default: for ever. */
  readonly reconnectTimeoutMs?: number;
  /** Called once for each outage, when it begins. */
  readonly onDisconnect?: (error: MusterClientError) => void;
  /** Called when an outage is over, before the events that were missed in it are given. */
  readonly onReconnect?: () => void;
  /** Go on after the task has finished, for its chat or a retry. Only the signal, or leaving the loop, then ends it. */
  readonly keepOpen?: boolean;
}

export interface ReadOptions extends RequestOptions {
  /** Seconds, up to 25, to wait for the task to come to rest before it is given as it stands. Default: 0. */
  readonly wait?: number | undefined;
}

interface Source {
  getTask(taskId: string, options: ReadOptions): Promise<TaskReading>;
  listEvents(taskId: string, query: EventQuery, options: RequestOptions): Promise<Page<TaskEvent>>;
}

const WAIT_SECONDS = 20;

export function isFinished({ status }: Pick<Task, 'status'>): boolean {
  return FINISHED_STATUSES.includes(status);
}

export async function* watch(
  source: Source,
  taskId: string,
  options: WatchOptions,
): AsyncGenerator<TaskEvent> {
  const { signal, maxRetries, timeoutMs, keepOpen = false } = options;
  const call = { signal, maxRetries, timeoutMs };
  let { after = 0 } = options;
  // The event that finished the task may lie before `after`.
  let finished = isFinished(await source.getTask(taskId, call));

  for (;;) {
    const wait = finished && !keepOpen ? 0 : WAIT_SECONDS;
    const { items, next_cursor } = await reconnecting(
      // A poll that waited would hide that the connection is back.
      (isLost) => source.listEvents(taskId, { after, wait: isLost ? 0 : wait }, call),
      options,
    );
    for (const event of items) {
      // A retry reopens a failed task, so an ending counts only if none follows it.
      if (event.type === 'task.reopened') finished = false;
      else finished ||= FINISHED_STATUSES.some((status) => event.type === `task.${status}`);
      after = event.seq;
      yield event;
    }
    if (finished && !keepOpen && next_cursor === null) return;
  }
}

function isAtRest(task: Task): boolean {
  const isIdle = !task.subtasks.some(({ status }) => status === 'queued' || status === 'running');
  return isResting(task.status, isIdle);
}

/** A deployment that has never answered is not waited for, since its address may be wrong. */
export async function waitForRest(
  source: Source,
  taskId: string,
  options: WatchOptions,
  hasAnswered: boolean,
): Promise<Task> {
  const { signal, maxRetries, timeoutMs } = options;
  const call = { signal, maxRetries, timeoutMs };
  let task = hasAnswered ? undefined : await source.getTask(taskId, call);
  while (!task || !isAtRest(task)) {
    task = await reconnecting(
      (isLost) => source.getTask(taskId, { ...call, wait: isLost ? 0 : WAIT_SECONDS }),
      options,
    );
  }
  return task;
}

async function reconnecting<Result>(
  poll: (isLost: boolean) => Promise<Result>,
  { signal, reconnectTimeoutMs = Infinity, onDisconnect, onReconnect }: WatchOptions,
): Promise<Result> {
  let deadline: number | undefined;
  for (let failures = 0; ; failures++) {
    try {
      const result = await poll(deadline !== undefined);
      if (deadline !== undefined) onReconnect?.();
      return result;
    } catch (error) {
      if (!isTransient(error)) throw error;
      // Being told to come back is no outage.
      if (error.status !== 429) {
        const isNew = deadline === undefined;
        deadline ??= Date.now() + reconnectTimeoutMs;
        if (Date.now() >= deadline) throw error;
        if (isNew) onDisconnect?.(error);
      }
      await backOff(failures, error, signal);
    }
  }
}
