import type { Clock } from '../../shared/ports/clock.js';
import { assertMessageFits } from '../../shared/ports/limits.js';
import type { QueueMessage, Timers } from '../../shared/ports/messaging.js';
import { promised } from './promised.js';

/** Node fires a longer timeout at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Timers in memory, all dropped when the signal aborts. */
export function createTimers(
  clock: Clock,
  deliver: (message: QueueMessage) => void,
  signal: AbortSignal,
): Timers {
  const cancels = new Map<string, () => void>();
  signal.addEventListener('abort', () => cancels.forEach((cancel) => cancel()));

  /** Looks at the clock on every wake-up, because a timeout can fire a little early. */
  function deliverWhenDue(id: string, message: QueueMessage, atMs: number): void {
    const remainingMs = atMs - clock.now();
    if (remainingMs > 0) {
      const wake = (): void => deliverWhenDue(id, message, atMs);
      cancels.set(id, clock.after(Math.min(remainingMs, MAX_TIMEOUT_MS), wake));
    } else {
      cancels.delete(id);
      deliver(message);
    }
  }

  return {
    schedule: promised((message: QueueMessage, atMs: number) => {
      assertMessageFits(message);
      // The writer and the relay both set each timer.
      const id = `${message.group} ${message.deduplicationId} ${atMs}`;
      if (!signal.aborted && !cancels.has(id)) deliverWhenDue(id, message, atMs);
    }),
  };
}
