import { setImmediate } from 'node:timers/promises';

/** Node accepts one connection in each turn, so a burst of requests takes as many turns to come in. */
const MAX_GATHERING_TURNS = 100;

let gathering: Promise<void> | undefined;
let waiters = 0;

async function gather(): Promise<void> {
  // The turn under way may have read its input already, so only the next can show that no more is coming.
  await setImmediate();
  for (let turns = 0, seen = 0; turns < MAX_GATHERING_TURNS && waiters > seen; turns++) {
    seen = waiters;
    await setImmediate();
  }
  gathering = undefined;
  waiters = 0;
}

/**
 * Resolves for all who wait at once, in the first turn of the event loop that brings no more of them. They then go through
 * the same code side by side, which the processor's caches make far cheaper than going alone, and they share one flush.
 */
export function nextTurn(): Promise<void> {
  waiters += 1;
  return (gathering ??= gather());
}
