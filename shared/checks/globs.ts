import picomatch from 'picomatch';
import { LIMITS } from '../domain/limits.js';

/** Each of these multiplies the time that a near miss takes, so a glob may have only so many. */
const COSTLY: readonly (readonly [part: RegExp, most: number])[] = [
  [/(?<!\*)\*(?!\*)/g, 4],
  [/\*{2,}/g, 3],
  [/[({]/g, 3],
  [/[,|]/g, 12],
  // A group or a class that repeats.
  [/[*+]\(|[)\]}]\+/g, 0],
];

function isQuick(glob: string): boolean {
  return (
    glob.length <= LIMITS.pathBytes && COSTLY.every(([part, most]) => (glob.match(part)?.length ?? 0) <= most)
  );
}

/** For globs in a project's files, which anyone may have written. One that could stall the server matches nothing. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const matches = picomatch(globs.filter(isQuick));
  return (path) => matches(path);
}
