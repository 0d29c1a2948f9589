import { z } from 'zod';

/** Money is counted in whole billionths of a dollar, so that sums are exact. */
export const NANO_PER_USD = 1e9;

export const usageSchema = z.object({
  input_tokens: z.int(),
  output_tokens: z.int(),
  cost_nano_usd: z.int(),
  calls: z.int(),
  /** Calls for which the provider gave no count: it sent none, or the outcome is unknown. */
  estimated_calls: z.int().optional(),
  /** Calls to a model with no known price. They add nothing to the cost. */
  unpriced_calls: z.int().optional(),
  /** Calls for which the provider counted more than was reserved. */
  over_cap_calls: z.int().optional(),
});

export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_nano_usd: 0, calls: 0 };

function combine(base: Usage, other: Usage, sign: 1 | -1): Usage {
  const result = { ...base };
  for (const field of Object.keys(other) as (keyof Usage)[]) {
    result[field] = (base[field] ?? 0) + sign * (other[field] ?? 0);
  }
  return result;
}

export const addUsage = (base: Usage, other: Usage): Usage => combine(base, other, 1);
export const subtractUsage = (base: Usage, other: Usage): Usage => combine(base, other, -1);

export const spendSchema = z.object({ tokens: z.int(), nano_usd: z.int() });

/** The two quantities that a budget caps. */
export type Spend = z.infer<typeof spendSchema>;

export function spendOf(usage: Usage): Spend {
  return { tokens: usage.input_tokens + usage.output_tokens, nano_usd: usage.cost_nano_usd };
}

export const capSchema = z.object({ max_tokens: z.int(), max_usd: z.number().nullable() });

export type Cap = z.infer<typeof capSchema>;

/** What is left of a cap. With no cap in dollars, more is left than any call can cost. */
export function remainder(cap: Cap, spent: Spend): Spend {
  const nanoUsd = cap.max_usd === null ? Number.MAX_SAFE_INTEGER : Math.floor(cap.max_usd * NANO_PER_USD);
  return { tokens: cap.max_tokens - spent.tokens, nano_usd: nanoUsd - spent.nano_usd };
}

export function fitsWithin(spend: Spend, room: Spend): boolean {
  return spend.tokens <= room.tokens && spend.nano_usd <= room.nano_usd;
}
