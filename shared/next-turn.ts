import { setImmediate } from 'node:timers/promises';

let turn: Promise<void> | undefined;

/**
 * Resolves in the event loop's next turn, for all who wait at once. They then go through the same code side by side,
 * which the processor's caches make far cheaper than each going through all of it alone.
 */
export function nextTurn(): Promise<void> {
  return (turn ??= setImmediate().then(() => (turn = undefined)));
}
