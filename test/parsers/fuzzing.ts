/** Inputs for the parsers. `FUZZ_RUNS` raises the number of runs, and `FUZZ_SEED` picks other inputs. */
import fc from 'fast-check';

export interface Parser {
  readonly read: (text: string) => unknown;
  /** What it reads without complaint. Inputs are made by damaging these. */
  readonly samples: readonly string[];
  /** The class of its refusals, where that is not `MusterError`. */
  readonly refusal?: abstract new (...args: never[]) => Error;
  /** The limit that its callers put on the length, if they put a small one. */
  readonly maxCharacters?: number;
}

export type Parsers = Readonly<Record<string, Parser>>;

export const RUNS = {
  numRuns: Number(process.env.FUZZ_RUNS ?? 60),
  seed: Number(process.env.FUZZ_SEED ?? 1),
};

const AWKWARD = [
  ...['', ' ', '\t', '\n', '\r\n', '\r', '\0', '\x1b[', '\u00a0', '\u2028', '\uFEFF', '\uD800', '😀', 'é'],
  ...['"', "'", '\\', '`', '{', '}', '[', ']', '(', ')', '{{', '*', '&', '%', '$&', '#', ':', ',', '=', '/'],
  ...['..', '-', '0', '-1', '1e999', '99999999999999999999', 'null', 'true', '{}', '[]'],
  ...['__proto__', 'constructor', 'toString'],
];

const tokensOf = (text: string): string[] => text.match(/\w+|[^]/gu) ?? [];

/** Any text, with more than its share of what means something to a parser. */
export function textLike(...samples: readonly string[]): fc.Arbitrary<string> {
  const token = fc.oneof(fc.constantFrom(...AWKWARD), fc.constantFrom('a', ...samples.flatMap(tokensOf)));
  return fc.string({ unit: token, maxLength: 30, size: 'max' });
}

/** Mostly a sample with a few tokens added, changed or lost, since pure noise seldom gets past the first check. */
export function damaged({ samples }: Parser): fc.Arbitrary<string> {
  const token = fc.constantFrom(...AWKWARD, ...new Set(samples.flatMap(tokensOf)));
  const edit = fc.record({ at: fc.nat(), lost: fc.constantFrom(0, 1, 1, 3, Infinity), token });
  const edited = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) =>
      edits
        .reduce(
          (tokens, { at, lost, token }) => tokens.toSpliced(at % (tokens.length + 1), lost, token),
          tokensOf(sample),
        )
        .join(''),
    );
  return fc.oneof({ weight: 6, arbitrary: edited }, textLike(...samples), fc.string({ unit: 'binary' }));
}

/** A text that grows by repeating one part. */
export interface Pump {
  readonly before: string;
  readonly part: string;
  readonly after: string;
}

/** Repeats a few of a sample's tokens in place, or something awkward there, and may spoil what follows. */
export function pumps({ samples }: Parser): fc.Arbitrary<Pump> {
  return fc
    .record({
      tokens: fc.constantFrom(...samples.map(tokensOf)),
      at: fc.noBias(fc.nat()),
      part: fc.oneof(
        { weight: 2, arbitrary: fc.constantFrom(1, 1, 2, 3, 5, 8, 1_000) },
        fc.constantFrom(' ', '\n', '-', '/', '0', 'a', '[', '"\\'),
      ),
      ending: fc.constantFrom(undefined, '', '?\n'),
    })
    .map(({ tokens, at, part, ending }) => {
      const start = at % tokens.length;
      return {
        before: tokens.slice(0, start).join(''),
        part: typeof part === 'string' ? part : tokens.slice(start, start + part).join(''),
        after: ending ?? tokens.slice(start).join(''),
      };
    });
}
