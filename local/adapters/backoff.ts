import type { Clock } from '../../shared/ports/clock.js';

const FIRST_DELAY_MS = 50;
const MAX_DELAY_MS = 5000;

/** Waits twice as long after each failure in a row. An abort ends the wait early, and is not an error. */
export async function backOff(clock: Clock, failures: number, signal: AbortSignal): Promise<void> {
  try {
    await clock.sleep(Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS), signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
