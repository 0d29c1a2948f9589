/** What tasks and projects may spend, and what they have spent. */
import { z } from 'zod';
import { DEFAULTS, LIMITS } from '../../domain/limits.js';
import { onExhaustedSchema, projectCapSchema } from '../../domain/usage.js';
import { time } from './common.js';

const tokens = z.int().min(1).max(LIMITS.tokens);
const dollars = z.number().positive().max(LIMITS.usd);
const limitFields = {
  max_tokens: tokens.nullable().default(null),
  max_usd: dollars.nullable().default(null),
};

export const budgetSchema = z.strictObject({
  max_tokens: tokens.optional().describe(`Default: ${DEFAULTS.maxTokens}.`),
  max_usd: dollars.nullable().optional().describe('Default: no cap in dollars.'),
  on_exhausted: onExhaustedSchema
    .optional()
    .describe('Ask a person, which is the default, or fail the task.'),
  agents: z
    .record(z.string(), z.strictObject(limitFields))
    .optional()
    .describe('The share that each named agent may use.'),
});

export const budgetRequestSchema = budgetSchema.refine(
  (budget) => Object.keys(budget).length > 0,
  'give max_tokens or max_usd',
);

export const projectBudgetRequestSchema = z.strictObject({
  ...limitFields,
  period: projectCapSchema.shape.period,
  on_exhausted: onExhaustedSchema.default('block'),
});

export const spendQuerySchema = z.strictObject({
  by: z.enum(['task', 'agent', 'model', 'day']).default('day'),
  from: z.iso.date().optional().describe('Default: the first of the month.'),
  to: z.iso.date().optional().describe('Included. Default: today, in UTC.'),
  cursor: z.base64url().max(400).optional().describe("By task: the last page's `next_cursor`."),
});

export type BudgetRequest = z.input<typeof budgetRequestSchema>;
export type ProjectBudgetRequest = z.input<typeof projectBudgetRequestSchema>;

export const usageSchema = z
  .object({
    input_tokens: z.int(),
    cached_input_tokens: z.int().describe('Those of `input_tokens` that the provider read from its cache.'),
    output_tokens: z.int(),
    cost_usd: z.number(),
    calls: z.int(),
    estimated_calls: z
      .int()
      .describe('Calls charged by estimate: the provider sent no count, or the outcome is unknown.'),
    unpriced_calls: z.int().describe('Calls to a model with no known price. They add nothing to `cost_usd`.'),
    over_cap_calls: z.int().describe('Calls for which the provider counted more than was reserved.'),
  })
  .meta({ id: 'Usage' });

export const projectBudgetSchema = z
  .object({
    budget: projectCapSchema.nullable(),
    spent: z.object({ tokens: z.int(), cost_usd: z.number() }).nullable().describe('In the current period.'),
    renews_at: time.nullable(),
  })
  .meta({ id: 'ProjectBudget' });

export const spendReportSchema = z
  .object({
    from: z.iso.date(),
    to: z.iso.date(),
    total: usageSchema,
    items: z.array(z.object({ key: z.string(), usage: usageSchema })),
    next_cursor: z.string().nullable(),
  })
  .meta({ id: 'SpendReport' });

export type ProjectBudgetView = z.infer<typeof projectBudgetSchema>;
export type SpendReportView = z.infer<typeof spendReportSchema>;
