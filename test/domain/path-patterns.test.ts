import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, it } from 'vitest';
import { overlap } from '../../shared/domain/path-patterns.js';

describe('two claims', () => {
  it.each([
    ['src', 'src/a/b.ts', true],
    ['src/**', './SRC\\a.ts', true],
    ['**/*.ts', 'src/a*', true],
    ['src/*.ts', 'src/*.test.*', true],
    ['v1.2/', 'v1.2/notes.md', true],
    ['v1.2', 'v1.2/notes.md', true],
    ['.', 'a.md', true],
    ['src', 'srcs', false],
    ['src/*.ts', 'src/*.md', false],
    ['src/*.ts', 'src/a/b.ts', false],
    ['**/*.ts', 'README.md', false],
    ['a?.md', 'a.md', false],
  ])('%s and %s: %s', (a, b, expected) => {
    expect([overlap([a], [b]), overlap([b], [a])]).toEqual([expected, expected]);
  });

  it('overlap whenever some path matches both', () => {
    const joined = (names: string[]) =>
      fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((all) => all.join('/'));
    const pattern = joined(['a', 'b', 'a*', '*b', '?', '*', '**', '*.ts']);
    const path = joined(['a', 'b', 'ab', 'a.ts']);

    fc.assert(
      fc.property(
        pattern,
        pattern,
        path,
        (a, b, both) => !(picomatch(a)(both) && picomatch(b)(both)) || overlap([a], [b]),
      ),
      { seed: 1, numRuns: 1_000 },
    );
  });
});
