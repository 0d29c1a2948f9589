import { z } from 'zod';
import { CHAT_ERRORS, CHAT_LIMITS } from '../../domain/chat.js';
import { ACTION_STATUSES, chatCommandSchema } from '../../domain/chat-actions.js';
import { eventQuerySchema } from './event.js';

export const chatRequestSchema = z.strictObject({
  text: z
    .string()
    .max(CHAT_LIMITS.messageCharacters)
    .regex(/\S/, 'is empty; write something for the coordinator to read'),
});

export const turnQuerySchema = z.strictObject({
  wait: eventQuerySchema.shape.wait.describe('Seconds to wait for the turn to be answered.'),
});

const actionSchema = z.object({
  number: z.int(),
  command: chatCommandSchema,
  summary: z
    .string()
    .describe("The command in Muster's own words. Show this to a person who is to confirm it."),
  status: z.enum(ACTION_STATUSES),
  refusal: z.string().nullable(),
});

export const chatTurnSchema = z
  .object({
    number: z.int(),
    status: z.enum(['thinking', 'acting', 'answered']),
    text: z.string(),
    key_id: z.string(),
    reply: z.string().nullable(),
    error: z
      .enum(CHAT_ERRORS)
      .nullable()
      .describe("If set, the reply is Muster's, and says why the coordinator gave none."),
    actions: z.array(actionSchema),
    execution_id: z.string(),
    created_at: z.iso.datetime(),
    answered_at: z.iso.datetime().nullable(),
  })
  .meta({ id: 'ChatTurn' });

export type ChatRequest = z.input<typeof chatRequestSchema>;
export type ChatTurn = z.infer<typeof chatTurnSchema>;
