import { z } from 'zod';
import { scheduleDefinitionSchema } from '../../triggers/definition.js';
import { firingSchema } from '../../triggers/schedule.js';
import { time } from './common.js';

export const scheduleSchema = z
  .object({
    name: z.string(),
    definition: scheduleDefinitionSchema,
    source: z.string().describe('The text that was saved.'),
    paused: z.boolean(),
    made_by: z
      .object({ id: z.string(), name: z.string() })
      .describe('The key that its tasks are started with.'),
    created_at: time,
    updated_at: time,
    next_firings: z.array(time).describe('The next five. None while it is paused, or if it fires on events.'),
    firings: z.array(firingSchema).describe('The last twenty, newest first.'),
  })
  .meta({ id: 'Schedule' });

export const fireRequestSchema = z.strictObject({
  event: z
    .strictObject({
      type: z.string().max(100).optional().describe("Default: the first of the schedule's types."),
      data: z
        .record(z.string(), z.unknown())
        .optional()
        .describe('Its `task_id` names the task that it is about.'),
    })
    .optional()
    .describe('For a schedule that fires on events: one to stand in.'),
});

export const scheduleDeletionSchema = z.object({ name: z.string(), deleted: z.literal(true) });

export type ScheduleView = z.infer<typeof scheduleSchema>;
export type ScheduleRequest = z.input<typeof scheduleDefinitionSchema>;
export type FireRequest = z.input<typeof fireRequestSchema>;
export type ScheduleDeletion = z.infer<typeof scheduleDeletionSchema>;
