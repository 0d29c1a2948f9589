import { z } from 'zod';

/** Money is counted in whole billionths of a dollar, so that sums are exact. */
export const NANO_PER_USD = 1e9;

export const usageSchema = z.object({
  input_tokens: z.int(),
  /** Those of the input tokens that the provider read from its cache. */
  cached_input_tokens: z.int().optional(),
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

export const limitSchema = z.object({ max_tokens: z.int().nullable(), max_usd: z.number().nullable() });

/** Null is no limit. */
export type Limit = z.infer<typeof limitSchema>;

export const onExhaustedSchema = z.enum(['block', 'abort']);

export const capSchema = limitSchema.extend({
  max_tokens: z.int(),
  on_exhausted: onExhaustedSchema,
  agents: z.record(z.string(), limitSchema),
});

/** A task's budget, and the shares of it that single agents may use. */
export type Cap = z.infer<typeof capSchema>;

export const projectCapSchema = limitSchema.extend({
  period: z.enum(['day', 'month']),
  on_exhausted: onExhaustedSchema,
});

/** What all of a project's tasks may spend in each calendar period, in UTC. */
export type ProjectCap = z.infer<typeof projectCapSchema>;

export function capOfAgent({ agents }: Cap, agent: string): Limit {
  return (Object.hasOwn(agents, agent) ? agents[agent] : undefined) ?? { max_tokens: null, max_usd: null };
}

/** What is left. Where there is no limit, more is left than any call can use. */
export function remainder({ max_tokens, max_usd }: Limit, spent: Spend): Spend {
  const nanoUsd = max_usd === null ? Number.MAX_SAFE_INTEGER : Math.floor(max_usd * NANO_PER_USD);
  return {
    tokens: (max_tokens ?? Number.MAX_SAFE_INTEGER) - spent.tokens,
    nano_usd: nanoUsd - spent.nano_usd,
  };
}

const WARNING_SHARE = 0.8;

export function isNearCap(cap: Limit, spent: Spend): boolean {
  const whole = remainder(cap, spendOf(NO_USAGE));
  return spent.tokens >= whole.tokens * WARNING_SHARE || spent.nano_usd >= whole.nano_usd * WARNING_SHARE;
}

export interface SpendLine {
  /** As in 2026-12-25, in UTC. */
  readonly day: string;
  readonly agent: string;
  readonly model: string;
  readonly usage: Usage;
}

export function addSpendLine(lines: readonly SpendLine[], line: SpendLine): SpendLine[] {
  const same = lines.find(
    ({ day, agent, model }) => day === line.day && agent === line.agent && model === line.model,
  );
  return same
    ? lines.with(lines.indexOf(same), { ...same, usage: addUsage(same.usage, line.usage) })
    : [...lines, line];
}

/** What one agent spent, or all of them where `agent` is null. */
export function spentIn(lines: readonly SpendLine[], agent: string | null): Spend {
  return spendOf(
    lines.reduce(
      (sum, line) => (agent === null || line.agent === agent ? addUsage(sum, line.usage) : sum),
      NO_USAGE,
    ),
  );
}

export function fitsWithin(spend: Spend, room: Spend): boolean {
  return spend.tokens <= room.tokens && spend.nano_usd <= room.nano_usd;
}
