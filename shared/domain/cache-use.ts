/** What an execution took from the caches, and left in them. */
import { z } from 'zod';

export const CACHE_KINDS = ['subtasks', 'pages', 'responses'] as const;

export type CacheKind = (typeof CACHE_KINDS)[number];

/** What a task was begun with: whether it passes the caches by, and which of the optional ones were on. */
export const cacheTermsSchema = z.object({ bypass: z.boolean(), pages: z.boolean(), responses: z.boolean() });

const savingSchema = z.object({ hits: z.int(), tokens: z.int(), nano_usd: z.int(), ms: z.int() });

/** What the hits would have cost to make again. */
export type Saving = z.infer<typeof savingSchema>;

export const NO_SAVING: Saving = { hits: 0, tokens: 0, nano_usd: 0, ms: 0 };

export function addSaving(a: Saving, b: Saving): Saving {
  return {
    hits: a.hits + b.hits,
    tokens: a.tokens + b.tokens,
    nano_usd: a.nano_usd + b.nano_usd,
    ms: a.ms + b.ms,
  };
}

const cacheRefSchema = z.object({ kind: z.enum(CACHE_KINDS), key: z.string(), maker: z.string() });

/** Names one entry. `maker`, the execution that stored it, tells it from a later one under the same key. */
export type CacheRef = z.infer<typeof cacheRefSchema>;

export const cacheUseSchema = z.object({
  /** Of the whole result. Null if only pages or responses were cached. */
  status: z.enum(['hit', 'stored', 'not_stored']).nullable(),
  /** Why it was not stored. */
  reason: z.string().optional(),
  /** The model whose work was reused. */
  model: z.string().optional(),
  saved: savingSchema,
  /** The results and responses that it stored or used, which go if its work is rejected. */
  entries: z.array(cacheRefSchema),
  /** What it stored is not served until its task has completed. */
  awaits_gate: z.literal(true).optional(),
});

export type CacheUse = z.infer<typeof cacheUseSchema>;
