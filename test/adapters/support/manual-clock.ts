import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '../../../shared/ports/clock.js';

export interface ManualClock extends Clock {
  /** Moves time on, and fires the timers that it passes. */
  advance(ms: number): void;
  readonly pendingTimers: () => number;
}

/** Time stands still until a test moves it, and a backoff takes only a turn of the event loop. */
export function manualClock(): ManualClock {
  let nowMs = Date.UTC(2030, 0, 1);
  const timers = new Set<{ atMs: number; callback: () => void }>();
  return {
    now: () => nowMs,
    sleep: (_ms, signal) => nextTurn(undefined, { signal }),
    after(ms, callback) {
      const timer = { atMs: nowMs + ms, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    advance(ms) {
      nowMs += ms;
      for (const timer of [...timers]) if (timer.atMs <= nowMs && timers.delete(timer)) timer.callback();
    },
    pendingTimers: () => timers.size,
  };
}
