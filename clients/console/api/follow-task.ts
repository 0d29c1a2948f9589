import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { isFinished, type MusterClient, type TaskReading } from '../../sdk/index.js';
import { REFRESH_MS } from './queries.js';
import { useSession } from './session.js';

const WAIT_SECONDS = 20;
const RETRY_MS = 1_000;
/** After a refresh it rests for as long again, so that a large, busy task leaves the page time for its reader. */
const MAX_REST_MS = 2_000;

interface Follower {
  readonly muster: MusterClient;
  readonly taskId: string;
  readonly signal: AbortSignal;
  /** The task as the page has it. */
  readonly shown: () => TaskReading | undefined;
  readonly refresh: () => Promise<void>;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Waits for an event beyond those that the page's copy of the task includes, then reads the task again. Its place
 * is that copy's own count, so whatever happened while the connection was down is the next thing that it sees.
 */
async function follow({ muster, taskId, signal, shown, refresh }: Follower): Promise<void> {
  for (let failed = false; !signal.aborted;) {
    const task = shown();
    try {
      // In AWS a waiting request holds a function, which a finished task is not worth.
      const isQuiet = task !== undefined && isFinished(task);
      const query = { after: task?.event_count ?? 0, limit: 1, wait: isQuiet || failed ? 0 : WAIT_SECONDS };
      const { items } = await muster.listEvents(taskId, query, { signal });
      failed = false;
      if (items.length > 0) {
        const began = performance.now();
        await refresh();
        await pause(Math.min(performance.now() - began, MAX_REST_MS));
      } else if (isQuiet) await pause(REFRESH_MS.busy);
    } catch {
      failed = true;
      await pause(RETRY_MS);
      // The task's own query says what is wrong, if it was deleted or the session has ended.
      await refresh().catch(() => undefined);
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
    const queryKey = ['task', taskId];
    void follow({
      muster,
      taskId,
      signal: stopping.signal,
      shown: () => queries.getQueryData(queryKey),
      async refresh() {
        await queries.invalidateQueries({ queryKey });
        const error = queries.getQueryState(queryKey)?.error;
        if (error) throw error;
      },
    });
    return () => stopping.abort();
  }, [muster, queries, taskId, enabled, isVisible]);
}
