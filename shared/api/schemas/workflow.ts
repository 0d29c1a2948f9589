import { z } from 'zod';
import { DEFINITION_LIMITS } from '../../definitions/entry.js';
import { inputSpecSchema, inputValuesSchema, workflowSchema } from '../../workflows/schema.js';
import { taskRequestSchema } from './task-request.js';
import { stampSchema, writtenSchema } from './definition.js';
import { estimateSchema } from './history.js';
import { subtaskSchema } from './subtask.js';

export const workflowSummarySchema = stampSchema
  .extend({ description: z.string().optional() })
  .meta({ id: 'WorkflowSummary' });

export const workflowViewSchema = writtenSchema
  .extend({
    ...workflowSchema.shape,
    inputs: z.array(inputSpecSchema).describe('As declared, or else as used.'),
  })
  .meta({ id: 'Workflow' });

export const dryRunRequestSchema = z.strictObject({
  inputs: inputValuesSchema.optional(),
  version: z.int().min(0).max(999_999_999).optional().describe('Default: the live one.'),
  source: z
    .string()
    .max(DEFINITION_LIMITS.sourceBytes)
    .optional()
    .describe('YAML or JSON to try, in place of a stored version.'),
  max_parallel: taskRequestSchema.shape.max_parallel,
  checked: z.boolean().optional().describe('Whether the task would have checks, so that the gate runs.'),
});

export const dryRunSchema = z
  .object({
    goal: z.string(),
    inputs: z.record(z.string(), z.unknown()).describe('With the defaults filled in.'),
    subtasks: z.array(
      subtaskSchema.pick({ id: true, kind: true, agent: true, depends_on: true, group: true }).extend({
        instructions: z.string().describe('Their start.'),
        runs: z.enum(['yes', 'no', 'maybe']),
        note: z.string().nullable().describe('What is uncertain about it, or why it is skipped.'),
      }),
    ),
    estimate: estimateSchema.extend({
      at_most: z
        .object({ subtasks: z.int(), tokens: z.number(), cost_usd: z.number().nullable() })
        .describe('If every list and loop reached its limit. It is an estimate too: only a budget is a cap.'),
    }),
  })
  .meta({ id: 'DryRun' });

export const saveWorkflowRequestSchema = z.strictObject({
  task_id: z.string().regex(/^[\w-]{1,100}$/, "give a task's id"),
  description: workflowSchema.shape.description,
});

export type WorkflowRequest = z.input<typeof workflowSchema>;
export type WorkflowView = z.infer<typeof workflowViewSchema>;
export type WorkflowSummaryView = z.infer<typeof workflowSummarySchema>;
export type DryRunRequest = z.input<typeof dryRunRequestSchema>;
export type DryRunView = z.infer<typeof dryRunSchema>;
export type SaveWorkflowRequest = z.input<typeof saveWorkflowRequestSchema>;
