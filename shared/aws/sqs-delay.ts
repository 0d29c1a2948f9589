import type { Clock } from '../ports/clock.js';

const MAX_DELAY_SECONDS = 900;

/** The `DelaySeconds` of a message that is due at `atMs`, or the most that SQS allows. */
export function delaySecondsUntil(atMs: number, clock: Clock): number {
  const seconds = Math.ceil((atMs - clock.now()) / 1_000);
  return Math.min(Math.max(seconds, 0), MAX_DELAY_SECONDS);
}
