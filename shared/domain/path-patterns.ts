/** The patterns that a subtask may claim: `*` and `?` within a name, `**` across folders. A folder covers all below it. */
import { z } from 'zod';
import { LIMITS } from './limits.js';

const namesOf = (pattern: string): string[] =>
  pattern.split(/[/\\]/).filter((name) => name !== '' && name !== '.');

const patternSchema = z
  .string()
  .max(LIMITS.patternCharacters, { abort: true })
  .regex(/\S/, 'give a path, or a pattern such as src/**')
  .refine((pattern) => !/^[/\\]/.test(pattern) && !namesOf(pattern).includes('..'), {
    error: "give a path within the project, from the project's root",
  })
  .refine((pattern) => !/^!|\{.*,.*\}/.test(pattern), {
    error: 'only *, ? and ** are understood; list each choice as a pattern of its own',
  });

export const patternsSchema = z.array(patternSchema).max(LIMITS.patterns);

/** Whether one sequence can fit both patterns, where a star stands for any run of items. */
function intersect(
  a: ArrayLike<string>,
  b: ArrayLike<string>,
  star: string,
  agree: (x: string, y: string) => boolean,
): boolean {
  // `row[j]`: the rest of `a` from the current item, and the rest of `b` from j, can fit one sequence.
  let below: boolean[] = [];
  for (let i = a.length; i >= 0; i--) {
    const row: boolean[] = [];
    for (let j = b.length; j >= 0; j--) {
      const [x, y] = [a[i], b[j]];
      if (x === star || y === star) row[j] = below[j] === true || row[j + 1] === true;
      else if (x === undefined || y === undefined) row[j] = x === y;
      else row[j] = below[j + 1] === true && agree(x, y);
    }
    below = row;
  }
  return below[0] === true;
}

const WILDCARD = /[*?]/;

const namesAgree = (a: string, b: string): boolean =>
  a === b ||
  ((WILDCARD.test(a) || WILDCARD.test(b)) &&
    intersect(a, b, '*', (x, y) => x === y || x === '?' || y === '?'));

/** A last name with a wildcard or an extension is taken for a file. Any other may be a folder. */
function namesCovered(pattern: string): string[] {
  const names = namesOf(pattern.toLowerCase());
  const isFile = !/[/\\]$/.test(pattern) && /.\.|[*?]/.test(names.at(-1) ?? '');
  return isFile ? names : [...names, '**'];
}

/** A name that looks like a file's is a folder's after all, if the other pattern goes on from it. */
const liesWithin = (inner: string[], outer: string[]): boolean =>
  outer.every((name, index) => name === inner[index]);

/** Most pairs part ways before either has a `**`, which is quick to see. */
function diverge(a: string[], b: string[]): boolean {
  for (const [index, name] of a.entries()) {
    const other = b[index];
    if (other === undefined || name === '**' || other === '**') return false;
    if (!namesAgree(name, other)) return true;
  }
  return false;
}

interface Cover {
  readonly pattern: string;
  readonly names: string[];
  /** The names before any wildcard, each followed by a slash. Unless one stem begins with the other, two patterns part ways. */
  readonly stem: string;
}

function meet(mine: Cover, other: Cover): boolean {
  if (mine.pattern === other.pattern) return true;
  if (!mine.stem.startsWith(other.stem) && !other.stem.startsWith(mine.stem)) return false;
  const [a, b] = [mine.names, other.names];
  return !diverge(a, b) && (liesWithin(a, b) || liesWithin(b, a) || intersect(a, b, '**', namesAgree));
}

function coverOf(pattern: string): Cover {
  const names = namesCovered(pattern);
  const firstWild = names.findIndex((name) => WILDCARD.test(name));
  const stem = [...(firstWild < 0 ? names : names.slice(0, firstWild)), ''].join('/');
  return { pattern, names, stem };
}

/** A claim that waits is compared at every decision. */
const covers = new WeakMap<readonly string[], Cover[]>();

function coversOf(claim: readonly string[]): Cover[] {
  let known = covers.get(claim);
  if (!known) covers.set(claim, (known = claim.map(coverOf)));
  return known;
}

/** Whether some path falls under both claims. Letter case is ignored, as some file systems do. */
export function overlap(a: readonly string[], b: readonly string[]): boolean {
  return overlappingPatterns(a, b).length > 0;
}

/** Those of `a` that overlap `b`. */
export function overlappingPatterns(a: readonly string[], b: readonly string[]): string[] {
  const theirs = coversOf(b);
  const found: string[] = [];
  for (const mine of coversOf(a)) if (theirs.some((other) => meet(mine, other))) found.push(mine.pattern);
  return found;
}
