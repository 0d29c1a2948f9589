/** A schedule as people write it: when to fire, and the fields of the task to start. */
import { z } from 'zod';
import { taskRequestSchema } from '../api/schemas/task-request.js';

export const SCHEDULE_LIMITS = {
  schedules: 100,
  /** For the text, and again for its fields as JSON. */
  bytes: 16_000,
  /** How many schedules may fire in a row, each on an event that the one before led to. */
  chain: 5,
  perHour: 600,
  /** Of an output that is put into a goal or an input. */
  outputCharacters: 20_000,
} as const;

export const DEFAULT_PER_HOUR = 20;
export const SCHEDULE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const timing = {
  description: z.string().max(1_000).optional(),
  cron: z
    .string()
    .max(200)
    .optional()
    .describe('Five fields, from the minute on, or a name such as `@daily`.'),
  time_zone: z.string().max(100).optional().describe('An IANA name. Default: UTC.'),
  on: z
    .strictObject({
      types: z.array(z.string().max(100)).min(1).max(20),
      match: z
        .record(z.string(), z.union([scalar, z.array(scalar).min(1)], 'must be a value, or a list of values'))
        .optional()
        .describe('Variables, such as `task.workflow`, each with the value or values that it may have.'),
    })
    .optional()
    .describe('The events to fire on, in place of `cron`.'),
  overlap: z
    .enum(['skip', 'allow'])
    .optional()
    .describe(
      "While the last firing's task is unfinished. Default: `skip` for cron, and `allow` for events.",
    ),
  catch_up: z
    .enum(['latest', 'none'])
    .optional()
    .describe('After downtime: fire once, for the latest time that was missed (the default), or not at all.'),
  max_per_hour: z
    .int()
    .min(1)
    .max(SCHEDULE_LIMITS.perHour)
    .optional()
    .describe(`How many tasks events may start in an hour. Default: ${DEFAULT_PER_HOUR}.`),
};

/** An upload does not last, and nobody is there to resume a task that begins paused. */
const { source, paused, stop_before, learning, ...taskFields } = taskRequestSchema.shape;

export const scheduleDefinitionSchema = z
  .strictObject({ ...timing, ...taskFields })
  .meta({ id: 'ScheduleRequest' });

export type ScheduleDefinition = z.output<typeof scheduleDefinitionSchema>;

export function taskFieldsOf(definition: ScheduleDefinition): Record<string, unknown> {
  return Object.fromEntries(Object.entries(definition).filter(([field]) => !(field in timing)));
}
