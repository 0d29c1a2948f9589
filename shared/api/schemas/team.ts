/** Mail, handoffs and locks in the API. */
import { z } from 'zod';
import { escalationPrioritySchema } from '../../domain/escalation.js';
import { LIMITS } from '../../domain/limits.js';
import { repositorySchema } from '../../domain/terms.js';
import { pageQuerySchema } from './common.js';

const address = z.string().min(1).max(100);

export const messageRequestSchema = z.strictObject({
  to: address.describe('A subtask\'s id, "*" for all, or "#" and a topic.'),
  body: z.string().max(LIMITS.messageCharacters).regex(/\S/, 'say something'),
  priority: escalationPrioritySchema.default('normal').describe('Higher is read first.'),
  reply_to: z.int().min(1).optional().describe('The number of the message whose thread this joins.'),
});

export const messageQuerySchema = pageQuerySchema.extend({
  thread: z.coerce.number().int().min(1).optional(),
  to: address.optional(),
  from: address.optional(),
});

export const messageSchema = z
  .object({
    number: z.int().describe("Counts the task's messages from 1."),
    thread: z.int().describe('The number of the first message of its thread.'),
    from: z.string().nullable().describe("A subtask's id, or null for a person."),
    to: z.string(),
    body: z.string(),
    priority: escalationPrioritySchema,
    reply_to: z.int().nullable(),
    awaits_reply: z.boolean().describe('Whether it was sent by `ask`.'),
    at: z.iso.datetime(),
  })
  .meta({ id: 'Message' });

export const lockQuerySchema = z.strictObject({ repository: repositorySchema.optional() });

export const lockSchema = z
  .object({
    repository: z.string(),
    task_id: z.string(),
    subtask_id: z.string(),
    patterns: z.array(z.string()),
    held: z.boolean().describe('False while it waits its turn.'),
    since: z.iso.datetime(),
  })
  .meta({ id: 'Lock' });

export type MessageRequest = z.input<typeof messageRequestSchema>;
export type MessageView = z.infer<typeof messageSchema>;
export type LockView = z.infer<typeof lockSchema>;
export type MessageQuery = Partial<z.output<typeof messageQuerySchema>>;
