import { RateLimited } from '../access/rate-limit.js';
import { keys } from '../core/keys.js';
import type { Head } from '../core/task-log.js';
import { takeTurn } from '../core/turns.js';
import { isResting } from '../domain/task-status.js';
import type { Caller } from './route.js';

/** A busy task's events are gathered for this long, or each would cost its watchers a request and a flush. */
const GATHER_MS = 40;

const isIdle = ({ task }: Head): boolean => task.graph.activeCount === 0;

/** Resolves to the head soon after the task has more than `after` events, or when the time is up. */
export async function longPoll(
  task_id: string,
  after: number,
  waitMs: number,
  caller: Caller,
): Promise<Head> {
  const { tasks, project, request } = caller;
  const head = await waitUntil(task_id, ({ event_count }) => event_count > after, waitMs, caller);
  if (waitMs === 0 || head.event_count <= after || isIdle(head)) return head;
  return tasks.waitFor({ project, task_id }, isIdle, Math.min(waitMs, GATHER_MS), request.signal);
}

/** Resolves to the head once the task has finished or can go no further without a person, or when the time is up. */
export function waitForRest(task_id: string, waitMs: number, caller: Caller): Promise<Head> {
  return waitUntil(task_id, (head) => isResting(head.task.status, isIdle(head)), waitMs, caller);
}

/**
 * In AWS a waiting request holds a function, and in a small account a few would leave none for the work.
 * Those beyond its share are told to come back.
 */
async function waitUntil(
  task_id: string,
  isDue: (head: Head) => boolean,
  waitMs: number,
  { ports, tasks, project, request }: Caller,
): Promise<Head> {
  const { records, clock, capacity } = ports;
  if (waitMs === 0) return tasks.require({ project, task_id });
  const wait = (ms: number): Promise<Head> => tasks.waitFor({ project, task_id }, isDue, ms, request.signal);
  const places = await capacity?.maxWatchers?.();
  if (places === undefined) return wait(waitMs);

  const head = await wait(0);
  if (isDue(head)) return head;
  const endTurn = await takeTurn(records, keys.watchers, {
    places,
    nowMs: clock.now(),
    untilMs: clock.now() + waitMs,
  });
  if (!endTurn)
    throw new RateLimited(
      'There is no news yet, and too many requests are waiting already. Ask again in 1 s.',
      1,
    );
  return wait(waitMs).finally(endTurn);
}
