import type { Result } from './simulate.js';

/** The first violation of each run, given in order from seed 1, with the command that replays it. */
export const failuresIn = (results: readonly Result[]) =>
  results.flatMap(({ violations: [first] }, index) =>
    first ? [{ ...first, replay: `npm run simulate -- --seed ${index + 1}` }] : [],
  );
