import { z } from 'zod';
import { LIMITS } from '../../domain/limits.js';
import { MAX_COMMENT_CHARACTERS, ratingSchema } from '../../domain/rating.js';
import { projectCapSchema } from '../../domain/usage.js';

const MAX_ADVICE_TOKENS = 20_000;

const switches = {
  enabled: z.boolean(),
  advice_tokens: z.int().min(0).max(MAX_ADVICE_TOKENS).describe('The most that lessons may add to a prompt.'),
  reflection: z.boolean().describe("Whether a model is asked what a task's setbacks should teach."),
  exploration: z.boolean().describe('Whether routing may try an agent that is not the best on record.'),
};

const capRequestSchema = z
  .strictObject({
    max_tokens: z.int().min(1).max(LIMITS.tokens).nullable().default(null),
    max_usd: z.number().positive().max(LIMITS.usd).nullable().default(null),
    period: projectCapSchema.shape.period.default('month'),
  })
  .refine((cap) => (cap.max_tokens ?? cap.max_usd) !== null, 'give max_tokens or max_usd');

export const learningRequestSchema = z.strictObject({ ...switches, budget: capRequestSchema }).partial();

export const learningSchema = z
  .object({
    ...switches,
    experience_version: z.int().nullable().describe('The adopted version of the library of experience.'),
    budget: projectCapSchema.omit({ on_exhausted: true }),
    spent: z.object({ tokens: z.int(), cost_usd: z.number() }).describe('In the current period.'),
    budget_spent: z.boolean().describe('Whether too little is left for a model call.'),
    renews_at: z.iso.datetime(),
  })
  .meta({ id: 'Learning' });

export const taskLearningSchema = z.strictObject({
  practice: z
    .boolean()
    .optional()
    .describe('Pay for it from the learning budget, give it no lessons, and learn none from it.'),
  experience: z
    .int()
    .min(1)
    .nullable()
    .optional()
    .describe('The version of the library of experience to use, or null for none. Default: the adopted one.'),
});

export const ratingRequestSchema = z.strictObject({
  score: ratingSchema.shape.score,
  comment: z
    .string()
    .trim()
    .min(1, 'is empty; write something, or leave it out')
    .max(MAX_COMMENT_CHARACTERS)
    .nullable()
    .default(null),
  scope: ratingSchema.shape.scope.default('key'),
});

export type RatingRequest = z.input<typeof ratingRequestSchema>;
export type LearningRequest = z.input<typeof learningRequestSchema>;
export type LearningView = z.infer<typeof learningSchema>;
export type TaskLearningRequest = z.infer<typeof taskLearningSchema>;
