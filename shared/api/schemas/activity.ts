import { z } from 'zod';
import { pageQuerySchema } from './common.js';
import { eventSchema } from './event.js';

export const activityQuerySchema = pageQuerySchema.extend({
  task_id: z
    .string()
    .regex(/^[\w-]{1,100}$/, "give a task's id")
    .optional(),
  agent: z.string().min(1).max(100).optional(),
  type: z
    .string()
    .max(500)
    .regex(/^[a-z_.]+(,[a-z_.]+)*$/, 'give types or families, between commas, as in message.sent,escalation')
    .optional()
    .describe('Types or their families, between commas: `message.sent,escalation`.'),
  since: z.iso.datetime({ offset: true }).optional().describe('Only events at or after this time.'),
});

export const activitySchema = eventSchema.extend({ task_id: z.string() }).meta({ id: 'Activity' });

export type ActivityQuery = Partial<z.output<typeof activityQuerySchema>>;
export type Activity = z.infer<typeof activitySchema>;
