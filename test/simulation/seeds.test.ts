import { beforeAll, describe, expect, it } from 'vitest';
import { failuresIn } from './failures.js';
import { simulate, type Result } from './simulate.js';

const SEEDS = 100;

describe('simulated runs', () => {
  const results: Result[] = [];

  beforeAll(async () => {
    for (let seed = 1; seed <= SEEDS; seed++) results.push(await simulate(seed));
  });

  it('keep every promise', () => {
    expect(failuresIn(results)).toEqual([]);
  });

  it.each(['package.released', 'restart', 'stale worker shut out'])(
    'replay step for step, through %s',
    async (occurrence) => {
      const seed = results.findIndex(({ occurred }) => occurred.has(occurrence)) + 1;
      const [first, second]: [string[], string[]] = [[], []];

      const replayed = await simulate(seed, { trace: (line) => first.push(line) });
      await simulate(seed, { trace: (line) => second.push(line) });

      expect(replayed).toEqual(results[seed - 1]);
      expect(first).toContainEqual(expect.stringContaining(occurrence));
      expect(second).toEqual(first);
    },
  );
});
