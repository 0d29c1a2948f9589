import { describe, expect, it } from 'vitest';
import { evaluate, typeCheckFor } from '../../shared/workflows/expression.js';

const doubled = (times: number, by = 'a + a'): string => `.map(a, ${by})`.repeat(times);

describe('an expression', () => {
  it.each([
    `["x"]${doubled(28)}[0].split("")`,
    `[[1]]${doubled(30)}`,
    `["x"]${doubled(14)}.map(s, s.split("").join(s))`,
    `["x"]${doubled(15)}${doubled(13, '[a, a]')}`,
    `["x"]${doubled(15)}.map(s, s.split("").map(c, s.upperAscii()))`,
  ])('is stopped before it fills the memory (%#)', { retry: 4 }, (source) => {
    // On a busy machine the limit on time can come first, hence the retries.
    expect(() => evaluate('for_each', source, {})).toThrow(/builds more than \d+ characters and items/);
  });

  it('has room for a long output, each time anew', () => {
    const subtasks = { a: { output: 'a line of a long output\n'.repeat(20_000) } };
    const source = 'lines(subtasks.a.output).map(line, "- " + line).join(", ").size() + ["a"].join().size()';

    for (let time = 0; time < 3; time++) expect(evaluate('when', source, { subtasks })).toBe(539_999);
  });

  it('reckons with a number whether or not it happens to be whole', () => {
    const source = 'json(inputs.score) * 0.5 + 1 > 4';

    expect(typeCheckFor(undefined)(source, 'condition')).toBeUndefined();
    expect(['7', '7.5', '6'].map((score) => evaluate('when', source, { inputs: { score } }))).toEqual([
      true,
      true,
      false,
    ]);
  });
});
