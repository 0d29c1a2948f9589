import { z } from 'zod';
import { cacheLimitsSchema } from '../../cache/settings.js';
import { CACHE_KINDS, cacheUseSchema, type CacheUse, type Saving } from '../../domain/cache-use.js';
import { NANO_PER_USD } from '../../domain/usage.js';

export const savedSchema = z
  .object({ hits: z.int(), tokens: z.int(), cost_usd: z.number(), seconds: z.number() })
  .describe('What the hits cost when they were first made.')
  .meta({ id: 'Saved' });

export const subtaskCacheSchema = z.object({
  status: cacheUseSchema.shape.status.describe('Of its whole result. Null if it did not ask for that.'),
  reason: z.string().nullable().describe('Why it was not stored.'),
  saved: savedSchema,
});

const kindSchema = z.enum(CACHE_KINDS);
const changeSchema = cacheLimitsSchema.partial().optional();

export const cacheChangeSchema = z.strictObject({
  subtasks: changeSchema,
  pages: changeSchema,
  responses: changeSchema,
});

export const cacheQuerySchema = z.strictObject({ kind: kindSchema.optional().describe('Default: all.') });

export const cacheSchema = z
  .object({
    items: z.array(
      z.object({
        kind: kindSchema,
        ...cacheLimitsSchema.shape,
        entries: z.int(),
        bytes: z.int(),
        misses: z.int(),
        saved: savedSchema,
      }),
    ),
    saved: savedSchema,
    next_cursor: z.null(),
  })
  .meta({ id: 'Cache' });

export type Saved = z.infer<typeof savedSchema>;
export type CacheView = z.infer<typeof cacheSchema>;
export type CacheChange = z.input<typeof cacheChangeSchema>;
export type CacheQuery = z.input<typeof cacheQuerySchema>;

export function savedView({ hits, tokens, nano_usd, ms }: Saving): Saved {
  return { hits, tokens, cost_usd: nano_usd / NANO_PER_USD, seconds: ms / 1_000 };
}

export function subtaskCacheView(use: CacheUse | undefined): z.infer<typeof subtaskCacheSchema> | null {
  return use ? { status: use.status, reason: use.reason ?? null, saved: savedView(use.saved) } : null;
}
