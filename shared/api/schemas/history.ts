/** Estimates, suggestions and the runs that they come from, as the API takes and gives them. */
import { z } from 'zod';
import { DEFAULTS, LIMITS } from '../../domain/limits.js';
import { boundedList, plannedSubtaskSchema } from '../../domain/plan.js';
import { routingSchema } from '../../domain/staffing.js';
import { BASES } from '../../learning/history/predictor.js';
import { MAX_GOAL_CHARACTERS, OUTCOMES } from '../../learning/history/run.js';
import { SUGGESTION_KINDS } from '../../learning/history/suggestions.js';

export const estimateRequestSchema = z.strictObject({
  subtasks: boundedList(plannedSubtaskSchema, LIMITS.subtasks, 'subtasks'),
  max_parallel: z.int().min(1).max(LIMITS.parallel).optional().describe(`Default: ${DEFAULTS.maxParallel}.`),
  checked: z
    .boolean()
    .optional()
    .describe('Whether the task will have checks, so that the gate is sure to run.'),
});

export const suggestionSchema = z
  .object({
    id: z.string(),
    kind: z.enum(SUGGESTION_KINDS),
    subtask_id: z.string(),
    dependency: z.string().describe('The subtask that it should, or need not, wait for.'),
    evidence: z.string(),
    saves_seconds: z.number().nullable(),
    task_ids: z.array(z.string()).describe('The tasks that the evidence comes from.'),
  })
  .meta({ id: 'Suggestion' });

const costs = {
  seconds: z.number(),
  tokens: z.int(),
  cost_usd: z.number().nullable().describe('Null if a model has no known price.'),
};

const grounds = {
  basis: z
    .enum(BASES)
    .describe('The closest match in history: the same step, the same agent, any work, or none.'),
  samples: z.int().describe('How many executions of that match there are.'),
};

export const estimateSchema = z
  .object({
    ...costs,
    critical_path: z.array(z.string()),
    basis: z.enum(['history', 'mixed', 'prior']),
    rests_on: z.string(),
    gate: z
      .object({ ...costs, ...grounds })
      .nullable()
      .describe(
        'Validation, review, mending and packaging, if they are expected. They are part of the totals.',
      ),
    subtasks: z.array(
      z.object({
        id: z.string(),
        agent: z.string(),
        routing: routingSchema.nullable(),
        starts_at_seconds: z.number(),
        ...costs,
        ...grounds,
      }),
    ),
    suggestions: z.array(suggestionSchema),
  })
  .meta({ id: 'Estimate' });

export const runSchema = z
  .object({
    task_id: z.string(),
    goal: z.string(),
    workflow: z.string().nullable(),
    status: z.enum(['completed', 'failed', 'cancelled']),
    finished_at: z.iso.datetime(),
    pinned: z.boolean(),
    edited: z.boolean(),
    subtasks: z.array(
      z.object({
        id: z.string(),
        agent: z.string(),
        skill: z.string().nullable(),
        model: z.string().nullable(),
        instructions: z.string().describe('Their start, which is all that is kept.'),
        depends_on: z.array(z.string()),
        outcome: z.enum(OUTCOMES),
        why: z.string(),
        seconds: z.number().nullable(),
        cost_usd: z.number().nullable(),
      }),
    ),
  })
  .meta({ id: 'TaughtRun' });

const correctionSchema = z.strictObject({
  id: z.string().max(100),
  agent: z.string().max(100).optional().describe('Default: the last that had the subtask.'),
  outcome: z.enum(OUTCOMES).optional(),
  seconds: z.number().min(0).max(LIMITS.timeoutSeconds).optional(),
});

export const runEditSchema = z.strictObject({
  pinned: z
    .boolean()
    .optional()
    .describe('A pinned run never ages out, and the planner may read its instructions.'),
  goal: z.string().max(MAX_GOAL_CHARACTERS).regex(/\S/, 'say what the task was for').optional(),
  subtasks: boundedList(correctionSchema, 300, 'corrections', 'send them in several requests').optional(),
});

export const clearedSchema = z
  .object({ deleted: z.int(), more: z.boolean().describe('Whether some are left for another request.') })
  .meta({ id: 'ClearedHistory' });

export type EstimateRequest = z.input<typeof estimateRequestSchema>;
export type Estimate = z.infer<typeof estimateSchema>;
export type SuggestionView = z.infer<typeof suggestionSchema>;
export type RunView = z.infer<typeof runSchema>;
export type RunEdit = z.input<typeof runEditSchema>;
export type ClearedView = z.infer<typeof clearedSchema>;
