/** A task, as it is listed and read. */
import { z } from 'zod';
import { assuranceSchema } from '../../domain/evidence.js';
import { ratingSchema } from '../../domain/rating.js';
import { TASK_STATUSES } from '../../domain/task.js';
import { capSchema } from '../../domain/usage.js';
import { usageSchema } from './budget.js';
import { savedSchema } from './cache.js';
import { pageQuerySchema, time, waitSeconds } from './common.js';
import { escalationSchema } from './escalation.js';
import { packageViewSchema, publicationSchema } from './publication.js';
import { subtaskSchema } from './subtask.js';

export const taskQuerySchema = pageQuerySchema.extend({
  status: z.enum(TASK_STATUSES).optional(),
  practice: z
    .stringbool()
    .optional()
    .describe('Only the tasks that are run for learning, or only the others.'),
  search: z
    .string()
    .max(200)
    .optional()
    .describe('Words that the id, or the start of the goal, must all contain.'),
});

export const taskWaitSchema = z.strictObject({
  wait: waitSeconds.describe('Seconds to wait until it has finished, is blocked, or is paused and idle.'),
});

export const taskSummarySchema = z
  .object({
    id: z.string(),
    goal: z.string(),
    status: z.enum(TASK_STATUSES),
    usage: usageSchema,
    created_at: time,
    finished_at: time.nullable(),
  })
  .meta({ id: 'TaskSummary' });

const resultSchema = z.object({
  output: z.string().describe("The outputs of the plan's last subtasks, in plan order."),
  truncated: z.boolean(),
  package_url: z.string().nullable().describe('Signed afresh on each read. It needs no key, and expires.'),
  package_sha256: z.string().nullable(),
  assurance: assuranceSchema.nullable(),
});

export const taskSchema = taskSummarySchema
  .extend({
    error: z.string().nullable(),
    budget: capSchema,
    max_parallel: z.int(),
    priority: z.int(),
    stop_before: z.array(z.string()).describe('The stops that the task has yet to reach.'),
    schedule: z.string().nullable().describe('The schedule that started it.'),
    forked_from: z.object({ task_id: z.string(), subtask_id: z.string() }).nullable(),
    workflow: z
      .object({ name: z.string(), version: z.int(), inputs: z.record(z.string(), z.unknown()) })
      .nullable()
      .describe('What it was started from. Version 0 is the built-in.'),
    revises: z.string().nullable().describe('The task that this one continues.'),
    seconds_to_finish: z.number().nullable().describe('Predicted from history, while it is running.'),
    models: z.array(z.string()).describe('The models that have run.'),
    cache_saved: savedSchema,
    result: resultSchema.nullable().describe('Null until the task has completed.'),
    package: packageViewSchema.nullable().describe('From its release on, even if publishing then fails.'),
    publications: z.array(publicationSchema),
    subtasks: z.array(subtaskSchema),
    ratings: z.array(ratingSchema),
    teaches: z.boolean().describe('Whether it began with learning on, and is not practice.'),
    practice: z.boolean().describe('Whether it is run for the sake of learning, and paid from that budget.'),
    open_escalations: z.array(escalationSchema),
  })
  .meta({ id: 'Task' });

export const taskReadingSchema = taskSchema.extend({
  event_count: z.int().describe('The `seq` of the last event that this reading includes. Watch from there.'),
});

export type TaskView = z.infer<typeof taskSchema>;
export type TaskReading = z.infer<typeof taskReadingSchema>;
export type TaskSummaryView = z.infer<typeof taskSummarySchema>;
