/** A provider's cache of the prompts that it has read: asking for it, and reading what it saved. */
import { z } from 'zod';
import type { ModelRequest, TokenCount } from '../ports/models.js';
import type { Dialect } from './dialect.js';

const MAX_KEY_CHARACTERS = 64;

const count = z.int().nonnegative().catch(0);

/** Both wire formats detail their input tokens alike. A detail that makes no sense is charged as plain input. */
export const inputDetailsSchema = z
  .object({ cached_tokens: count, cache_write_tokens: count })
  .nullish()
  .catch(null);

export function withCacheUse(
  { input_tokens, output_tokens }: TokenCount,
  use: z.infer<typeof inputDetailsSchema>,
): TokenCount {
  // A server that reads more from its cache than it counts has left those tokens out of the count.
  const read = use && use.cached_tokens <= input_tokens ? use.cached_tokens : 0;
  const written = Math.min(use?.cache_write_tokens ?? 0, input_tokens - read);
  return {
    input_tokens,
    output_tokens,
    ...(read > 0 && { cached_input_tokens: read }),
    ...(written > 0 && { cache_write_tokens: written }),
  };
}

/**
 * A key sends its requests to one cache, but only a few a minute. One key for all of an agent's tasks would share their
 * short opening, and under load scatter the long conversations that matter more.
 */
export function cacheFields({ attribution }: ModelRequest, { cacheHint, model }: Dialect): object {
  if (cacheHint === 'key' || cacheHint === 'breakpoint')
    return { prompt_cache_key: `${attribution.task}:${attribution.agent}`.slice(0, MAX_KEY_CHARACTERS) };
  return cacheHint === 'cache_control' && model?.includes('anthropic/')
    ? { cache_control: { type: 'ephemeral' } }
    : {};
}
