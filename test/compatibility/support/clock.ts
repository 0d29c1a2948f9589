/** The fixtures have a time of their own, so nothing in them expires as the years pass. */
import { onTestFinished } from 'vitest';

const realNow = Date.now;

function use(now: () => number): void {
  Date.now = now;
  onTestFinished(() => void (Date.now = realNow));
}

export const stopClockAt = (ms: number): void => use(() => ms);

export function runClockFrom(ms: number): void {
  const shiftMs = ms - realNow();
  use(() => realNow() + shiftMs);
}
