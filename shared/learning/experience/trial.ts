/** How a candidate library did on held-out problems, beside the library that it would replace. */
import { z } from 'zod';
import { EXPERIENCE_LIMITS, problemIdSchema, taskIdSchema } from './library.js';

const rollouts = z
  .array(z.strictObject({ task_id: taskIdSchema, passed: z.boolean() }))
  .min(1)
  .max(EXPERIENCE_LIMITS.trialRollouts);

export const resultSchema = z
  .strictObject({
    problem: problemIdSchema,
    before: rollouts.describe("With the version's base."),
    after: rollouts.describe('With the version.'),
  })
  .refine(({ before, after }) => before.length === after.length, 'give as many rollouts after as before');

export const trialSchema = z.object({
  problems: z.int(),
  pairs: z.int().describe('The rollouts on each side.'),
  before: z.int().describe("Those that passed with the version's base."),
  after: z.int().describe('Those that passed with the version.'),
  better: z.int().describe('The problems on which more passed after.'),
  worse: z.int().describe('The problems on which fewer did.'),
  p_value: z
    .number()
    .describe('How often chance alone would split those as unevenly: a two-sided sign test.'),
});

export type Result = z.infer<typeof resultSchema>;
export type Trial = z.infer<typeof trialSchema>;

/** Exact. Problems are its units, because rollouts of one problem are not independent. */
export function signTest(better: number, worse: number): number {
  const tosses = better + worse;
  let tail = 0;
  for (let heads = 0, chance = 0.5 ** tosses; heads <= Math.min(better, worse); heads++) {
    tail += chance;
    chance *= (tosses - heads) / (heads + 1);
  }
  return Math.min(1, 2 * tail);
}

export const passesIn = (side: readonly { readonly passed: boolean }[]): number =>
  side.filter(({ passed }) => passed).length;

export function trialOf(results: readonly Result[]): Trial {
  const gains = results.map(({ before, after }) => passesIn(after) - passesIn(before));
  const better = gains.filter((gain) => gain > 0).length;
  const worse = gains.filter((gain) => gain < 0).length;
  return {
    problems: results.length,
    pairs: results.flatMap(({ after }) => after).length,
    before: passesIn(results.flatMap(({ before }) => before)),
    after: passesIn(results.flatMap(({ after }) => after)),
    better,
    worse,
    p_value: signTest(better, worse),
  };
}

export const isNoWorse = ({ before, after }: Trial): boolean => after >= before;
