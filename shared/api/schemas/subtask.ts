/** A subtask: in its task's list, and by itself. */
import { z } from 'zod';
import { plannedSubtaskSchema, subtaskSpecSchema } from '../../domain/plan.js';
import { routingSchema } from '../../domain/staffing.js';
import { STAGES, SUBTASK_STATUSES } from '../../domain/subtask.js';
import { subtaskCacheSchema } from './cache.js';
import { time } from './common.js';
import { executionSchema, timings } from './execution.js';

export const subtaskSchema = z
  .object({
    ...subtaskSpecSchema.pick({ id: true, kind: true, agent: true, depends_on: true, priority: true }).shape,
    model: z.string().nullable(),
    status: z.enum(SUBTASK_STATUSES),
    stage: z.enum(STAGES).nullable().describe('How far its work has come through the gate.'),
    retry_count: z.int(),
    last_error: z.string().nullable(),
    waiting_for: z.string().nullable().describe('What it waits for, such as a budget, a child or mail.'),
    parent: z.string().nullable().describe('The subtask that delegated it, or whose question it answers.'),
    group: z.string().nullable().describe("The workflow's fan-out, loop or nested workflow that added it."),
    claims: z.array(z.string()).describe('The paths that the plan or its agent claimed for it.'),
    routing: routingSchema.nullable().describe('If it names a skill: why it has this agent.'),
    predicted_seconds: z.number().nullable().describe('What history expected when it was planned.'),
    manual: z.boolean().describe('Whether a person retried it.'),
    execution_id: z.string().nullable(),
    cache: subtaskCacheSchema.nullable().describe('Null unless it has completed, and used a cache.'),
    tokens: z.int().describe('Of all its executions.'),
    cost_usd: z.number().nullable().describe('Null if one of its models has no known price.'),
    created_at: time,
    ...timings,
  })
  .meta({ id: 'Subtask' });

const points = z.array(z.string());

const handoffViewSchema = z
  .object({
    to: points.describe('The subtasks that are given it.'),
    summary: z.string().describe('The start of the output.'),
    files: points.describe('The first 20 of the paths that it changed.'),
    file_count: z.int(),
    decisions: points,
    open_questions: points,
    next_steps: points,
  })
  .meta({ id: 'Handoff' });

export const subtaskDetailSchema = subtaskSchema
  .extend({
    instructions: z.string(),
    planned: plannedSubtaskSchema
      .nullable()
      .describe('As `editPlan` would take it. Null unless it is plain work from the plan.'),
    output: z.string().nullable(),
    handoff: handoffViewSchema.nullable().describe('Null until it has completed.'),
    executions: z.array(executionSchema),
  })
  .meta({ id: 'SubtaskDetail' });

export type SubtaskView = z.infer<typeof subtaskSchema>;
export type SubtaskDetailView = z.infer<typeof subtaskDetailSchema>;
