import { useQueryClient, type QueryClient, type QueryFilters } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { isFinished, NotFoundError, type MusterClient, type TaskReading } from '../../sdk/index.js';
import { REFRESH_MS } from './queries.js';
import { useSession } from './session.js';

const WAIT_SECONDS = 20;
const RETRY_MS = 1_000;
/** After a refresh it rests for as long again, so that a large, busy task leaves the page time for its reader. */
const MAX_REST_MS = 2_000;

interface Follower {
  readonly muster: MusterClient;
  readonly queries: QueryClient;
  readonly taskId: string;
  readonly signal: AbortSignal;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Gives the task. Its parts, such as its evidence, are read only after it, so that none can be older. */
async function refresh({ queries, taskId, signal }: Follower): Promise<TaskReading | undefined> {
  signal.throwIfAborted();
  const queryKey = ['task', taskId];
  await queries.refetchQueries({ queryKey, exact: true }, { throwOnError: true });
  const task = queries.getQueryData<TaskReading>(queryKey);
  const parts: QueryFilters = { queryKey, predicate: (query) => query.queryKey.length > queryKey.length };
  // A first reading that is still under way would otherwise be kept, and not made again.
  await queries.cancelQueries(parts);
  await queries.invalidateQueries(parts);
  return task;
}

/**
 * Waits for an event beyond those that the task included when it was last read, then reads it again. Its place
 * is that reading's own count, so whatever happened while the connection was down is the next thing that it sees.
 */
async function follow(follower: Follower): Promise<void> {
  const { muster, queries, taskId, signal } = follower;
  let task = queries.getQueryData<TaskReading>(['task', taskId]);
  for (let failed = false; !signal.aborted;) {
    try {
      // In AWS a waiting request holds a function, which a finished task is not worth.
      const isQuiet = task !== undefined && isFinished(task);
      const query = { after: task?.event_count ?? 0, limit: 1, wait: isQuiet || failed ? 0 : WAIT_SECONDS };
      const { items } = await muster.listEvents(taskId, query, { signal });
      failed = false;
      if (items.length > 0) {
        const began = performance.now();
        task = await refresh(follower);
        await pause(Math.min(performance.now() - began, MAX_REST_MS));
      } else if (isQuiet) await pause(REFRESH_MS.busy);
    } catch (error) {
      failed = true;
      await pause(RETRY_MS);
      // The task's own query says what is wrong, if it was deleted or the session has ended.
      await refresh(follower).catch(() => undefined);
      if (error instanceof NotFoundError) return;
    }
  }
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** Keeps every query under `['task', taskId]` current. A hidden tab rests: a browser allows a host few connections. */
export function useFollowTask(taskId: string, enabled: boolean): void {
  const { muster } = useSession();
  const queries = useQueryClient();
  const isVisible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);

  useEffect(() => {
    if (!enabled || !isVisible) return undefined;
    const stopping = new AbortController();
    void follow({ muster, queries, taskId, signal: stopping.signal });
    return () => stopping.abort();
  }, [muster, queries, taskId, enabled, isVisible]);
}
