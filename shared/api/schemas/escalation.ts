/** The questions that wait for a person, and their answers. */
import { z } from 'zod';
import {
  defaultActionSchema,
  ESCALATION_KINDS,
  ESCALATION_STATUSES,
  escalationPrioritySchema,
  historyEntrySchema,
} from '../../domain/escalation.js';
import { pageQuerySchema, personsText, time } from './common.js';

export const resolveRequestSchema = z.strictObject({
  answer: personsText,
  override: z
    .boolean()
    .optional()
    .describe('For a shut gate: release the files as they are. The answer is the reason.'),
});

export const escalationQuerySchema = pageQuerySchema.extend({
  status: z.enum(ESCALATION_STATUSES).optional(),
});

export type ResolveRequest = z.input<typeof resolveRequestSchema>;

export const escalationSchema = z
  .object({
    id: z.string(),
    task_id: z.string(),
    subtask_id: z.string().nullable().describe('Null for the approval of a plan.'),
    kind: z.enum(ESCALATION_KINDS),
    scope: z.enum(['task', 'agent', 'project']).nullable().describe('Which budget is spent, if one is.'),
    question: z.string(),
    priority: escalationPrioritySchema,
    options: z.array(z.string()).describe('Suggested answers. Any other is accepted too.'),
    deadline: time.nullable(),
    default_action: defaultActionSchema.describe('What happens at the deadline.'),
    assignee: z.enum(['coordinator', 'person']),
    acknowledged: z.boolean(),
    history: z.array(historyEntrySchema),
    status: z.enum(ESCALATION_STATUSES),
    answer: z.string().nullable(),
    created_at: time,
    finished_at: time.nullable(),
  })
  .meta({ id: 'Escalation' });

export type EscalationView = z.infer<typeof escalationSchema>;
