/** What people thought of a finished task. */
import { z } from 'zod';
import type { Decision } from './decision.js';
import { wrongState } from './guards.js';
import { isFinished } from './task.js';

const MAX_RATINGS = 50;
export const MAX_COMMENT_CHARACTERS = 1_000;

export const ratingSchema = z.object({
  key_id: z.string(),
  score: z.int().min(1).max(5),
  comment: z.string().nullable(),
  scope: z
    .enum(['key', 'project'])
    .describe('Whom its lesson is for: the key that submitted the task, or the whole project.'),
  at: z.iso.datetime(),
});

export type Rating = z.infer<typeof ratingSchema>;
export type NewRating = Omit<Rating, 'at'>;

/** Each key has one rating of a task, and a later one replaces it. */
export function rate(decision: Decision, rating: NewRating): void {
  const { task } = decision;
  if (!isFinished(task)) throw wrongState(`The task is ${task.status}. Rate it once it has finished.`);
  const own = task.ratings.find(({ key_id }) => key_id === rating.key_id);
  if (own?.score === rating.score && own.comment === rating.comment && own.scope === rating.scope) return;
  if (!own && task.ratings.length >= MAX_RATINGS)
    throw wrongState(`The task has ${MAX_RATINGS} ratings, which is the most.`);
  decision.record({ type: 'task.rated', ...rating });
}

export function withRating(
  ratings: readonly Rating[],
  { key_id, score, comment, scope }: NewRating,
  at: string,
): Rating[] {
  return [...ratings.filter((other) => other.key_id !== key_id), { key_id, score, comment, scope, at }];
}
