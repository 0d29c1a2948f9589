/** How a task's work on a codebase is run and judged. Forks and revisions keep these. */
import { z } from 'zod';
import { cacheTermsSchema } from './cache-use.js';
import { environmentSchema } from './environment.js';
import { learningTermsSchema } from './learning.js';
import { readingSchema } from './target.js';

export const repositorySchema = z
  .string()
  .regex(/^[\w./-]{1,200}$/, 'use 1 to 200 letters, digits, "_", ".", "/" or "-"');

export const termsSchema = z.object({
  /** Set if the files came as a source, whose package also holds the change as a patch. */
  source: z.object({ commit: z.string().nullable() }).nullable(),
  /** Tasks that give the same name share their locks. */
  repository: z.string().nullable(),
  /** For a revision: the earlier task's files, from which the work goes on, and who wrote them. */
  earlier: z
    .object({
      task_id: z.string(),
      workspace: z.string().nullable(),
      authors: z.array(z.string()),
      title: z.string(),
    })
    .nullable(),
  /** Which of the tests that failed before the work may go on failing: all, or those whose ids contain one of these. */
  waive: z.union([z.boolean(), z.array(z.string())]),
  allow_edit: z.array(z.string()),
  /** Null leaves it to the authors' definitions. */
  change: z.enum(['fix', 'feature', 'refactor']).nullable(),
  benchmark: z.array(z.string()).nullable(),
  environment: environmentSchema,
  /** The hash that names the project's own agents and templates as they were at the start. Null: it had none. */
  definitions: z.string().nullable(),
  /** Absent: only subtasks that ask for it are cached. */
  cache: cacheTermsSchema.optional(),
  /** Set if its files, or a part of its goal, came from an integration. */
  read: readingSchema.optional(),
  /** Null if learning was off when the task began. */
  learning: learningTermsSchema.nullable(),
});

export type Terms = z.infer<typeof termsSchema>;

export const DEFAULT_TERMS: Terms = {
  source: null,
  repository: null,
  earlier: null,
  waive: false,
  allow_edit: [],
  change: null,
  benchmark: null,
  environment: {},
  definitions: null,
  learning: null,
};

const TERMS = termsSchema.keyof().options;

/** Picks the terms out of anything that holds them. */
export function termsOf(terms: Terms): Terms {
  return Object.fromEntries(
    TERMS.filter((name) => terms[name] !== undefined).map((name) => [name, terms[name]]),
  ) as Terms;
}
