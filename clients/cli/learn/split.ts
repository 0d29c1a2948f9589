/** Which problems teach, and which are held out to judge what was taught. */
import { MusterError } from '../../../shared/errors.js';
import { EXPERIENCE_LIMITS } from '../../../shared/learning/experience/library.js';
import { chooseProblems } from '../eval/problem-file.js';
import type { Problem } from '../eval/problem.js';
import { shorten } from '../output/format.js';

export interface Sizes {
  readonly train?: number;
  readonly heldOut?: number;
  readonly samples: number;
}

const idOf = ({ assignment }: Problem): string => assignment.id;
const contentOf = ({ assignment: { goal, files } }: Problem): string => JSON.stringify([goal, files]);

/**
 * The halves are those of `muster eval`. A problem is not held out if it taught the library in use, as it may have
 * before the file grew, or if the other half has it under another id.
 */
export function splitProblems(
  problems: readonly Problem[],
  seen: ReadonlySet<string>,
  { train, heldOut, samples }: Sizes,
): { training: string[]; held_out: string[] } {
  const refuse = (message: string): MusterError => new MusterError('invalid_input', message);
  const { problemCharacters, trialRollouts } = EXPERIENCE_LIMITS;
  const long = problems.map(idOf).find(({ length }) => length > problemCharacters);
  if (long)
    throw refuse(`The id "${shorten(long, 40)}" is over ${problemCharacters} characters. Shorten it.`);

  const tune = chooseProblems(problems, { half: 'tune' });
  const known = new Set(tune.map(contentOf));
  const held = chooseProblems(problems, { half: 'report' })
    .filter((problem) => !seen.has(idOf(problem)) && !known.has(contentOf(problem)))
    .slice(0, heldOut);
  if (held.length === 0)
    throw refuse(
      'No problem is left to hold out. Give at least two that differ and have taught nothing yet.',
    );
  if (held.length * samples > trialRollouts)
    throw refuse(
      `That is ${held.length * samples} held-out rollouts a side, and the limit is ${trialRollouts}. Lower --held-out or --samples.`,
    );
  return { training: tune.slice(0, train).map(idOf), held_out: held.map(idOf) };
}
