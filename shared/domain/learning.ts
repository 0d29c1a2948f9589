/** How a task takes part in its project's learning. */
import { z } from 'zod';

export const learningTermsSchema = z.object({
  /** The key that submitted the task. Lessons for one key reach only its tasks. */
  key_id: z.string(),
  /** It is run for the sake of learning: the learning budget pays for it, and nothing is learned from it in turn. */
  practice: z.boolean(),
  /** The version of the library of experience that its agents are given. */
  experience: z.int().nullable(),
  exploration: z.boolean(),
  /** For a revision: what the person asked to have changed. */
  feedback: z.string().optional(),
  /** For a reflection: the task that it draws lessons from. */
  reflects_on: z.string().optional(),
});

export type LearningTerms = z.infer<typeof learningTermsSchema>;

/** A project has two budgets, and each task draws on one of them. */
export type Purse = 'project' | 'learning';

export function purseOf({ learning }: { readonly learning: LearningTerms | null }): Purse {
  return learning?.practice ? 'learning' : 'project';
}
