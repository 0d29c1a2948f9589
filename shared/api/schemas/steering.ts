/** The requests that change a task, or start another from it. */
import { z } from 'zod';
import { LIMITS } from '../../domain/limits.js';
import { boundedList, plannedSubtaskSchema, prioritySchema } from '../../domain/plan.js';
import { budgetSchema } from './budget.js';
import { personsText } from './common.js';

export const subtaskIds = boundedList(z.string().max(100), LIMITS.subtasks, 'ids');

export const retryRequestSchema = z.strictObject({
  hint: personsText.optional(),
  model: z.string().trim().min(1).max(200).optional(),
});

export const stopsRequestSchema = z.strictObject({ subtask_ids: subtaskIds });

export const forkRequestSchema = z.strictObject({
  paused: z.boolean().optional(),
  budget: budgetSchema.optional().describe("Default: the source's."),
});

export const reviseRequestSchema = z.strictObject({
  feedback: personsText,
  budget: budgetSchema.optional().describe("Default: the earlier task's, afresh."),
});

export const prioritizeRequestSchema = z.strictObject({ priority: prioritySchema });

export const planEditRequestSchema = z.strictObject({
  subtasks: boundedList(plannedSubtaskSchema, LIMITS.subtasks, 'subtasks')
    .optional()
    .describe('Each is added, or replaces the one with its id.'),
  remove: subtaskIds.optional(),
});

export type ForkRequest = z.input<typeof forkRequestSchema>;
export type PlanEditRequest = z.input<typeof planEditRequestSchema>;
export type RetryRequest = z.input<typeof retryRequestSchema>;
export type ReviseRequest = z.input<typeof reviseRequestSchema>;
