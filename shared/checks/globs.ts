/** Globs in a project's files, which anyone may have written. One that could stall the server is never matched. */
import picomatch from 'picomatch';
import { LIMITS } from '../domain/limits.js';
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';

const MAX_QUOTED = 200;

/** Each of these multiplies the time that a near miss takes, so a glob may have only so many. */
const COSTLY: readonly (readonly [part: RegExp, most: number, name: string])[] = [
  [/(?<!\*)\*(?!\*)/g, 4, 'of "*"'],
  [/\*{2,}/g, 3, 'of "**"'],
  [/[({]/g, 3, 'groups'],
  [/[,|]/g, 12, 'commas or bars'],
  [/[*+]\(|[)\]}]\+/g, 0, 'of the groups or classes that repeat'],
];

function excessOf(glob: string): string | undefined {
  if (glob.length > LIMITS.pathBytes) return `${glob.length} characters, and may have ${LIMITS.pathBytes}`;
  for (const [part, most, name] of COSTLY) {
    const count = glob.match(part)?.length ?? 0;
    if (count > most) return `${count} ${name}, and may have ${most}`;
  }
  return undefined;
}

/** Why the glob cannot be matched, if it cannot. */
export function objectionToGlob(glob: string): string | undefined {
  const excess = excessOf(glob);
  return (
    excess &&
    `The glob ${JSON.stringify(excerpt(glob, MAX_QUOTED))} is too costly to match: it has ${excess}. Write it as several simpler ones.`
  );
}

/** Throws `invalid_input` for a costly glob. To pass it over would leave out what it names, and a check could pass without that. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const objection = globs.map(objectionToGlob).find(Boolean);
  if (objection) throw new MusterError('invalid_input', objection);
  const matches = picomatch([...globs]);
  return (path) => matches(path);
}
