/** What the routes behind the console's overview accept and answer. */
import { z } from 'zod';
import { diagnosisSchema } from '../../diagnostics/diagnosis.js';
import { MAX_HOURS } from '../../statistics/series.js';
import { time } from './common.js';

const latency = z
  .int()
  .nullable()
  .describe(
    "From the start of a subtask's last attempt to its completion, to within 10%. Null if none completed.",
  );

export const statisticsQuerySchema = z.strictObject({
  hours: z.coerce.number().int().min(1).max(MAX_HOURS).default(24).describe('How far back to go.'),
});

const figuresSchema = z
  .object({
    tasks_started: z.int(),
    tasks_completed: z.int(),
    tasks_failed: z.int(),
    subtasks_completed: z.int(),
    subtasks_failed: z.int(),
    latency_p50_ms: latency,
    latency_p95_ms: latency,
    input_tokens: z.int(),
    output_tokens: z.int(),
    cost_usd: z.number(),
    unpriced_calls: z.int().describe('Calls to a model with no known price. They add nothing to `cost_usd`.'),
    sandbox_runs: z.int(),
    sandbox_seconds: z.number(),
  })
  .meta({ id: 'Figures' });

export const statisticsSchema = z
  .object({
    from: time,
    to: time,
    bucket_seconds: z.int(),
    total: figuresSchema,
    buckets: z
      .array(z.object({ at: time, ...figuresSchema.shape }))
      .describe('Oldest first, with no gaps. The last is still filling.'),
  })
  .meta({ id: 'Statistics' });

const breakerSchema = z
  .object({
    model: z.string(),
    state: z.enum(['closed', 'open', 'throttled']).describe('Open in an outage, and throttled after a 429.'),
    since: time.nullable(),
    reason: z.string().nullable(),
    slots: z.int().nullable().describe('How many calls it is sent at once, while it is throttled.'),
    worked_at: time.nullable().describe('When a call last succeeded, to within a minute.'),
  })
  .meta({ id: 'Breaker' });

export const statusSchema = z
  .object({
    checks: z.array(diagnosisSchema),
    breakers: z.array(breakerSchema).describe('One for each model that the project has called.'),
  })
  .meta({ id: 'Status' });

export type StatisticsQuery = Partial<z.output<typeof statisticsQuerySchema>>;
export type Figures = z.infer<typeof figuresSchema>;
export type Statistics = z.infer<typeof statisticsSchema>;
export type Breaker = z.infer<typeof breakerSchema>;
export type Status = z.infer<typeof statusSchema>;
