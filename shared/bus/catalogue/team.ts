/** Mail, locks, escalations and chat. */
import { z } from 'zod';
import { CHAT_ERRORS } from '../../domain/chat.js';
import { ESCALATION_KINDS, escalationPrioritySchema, historyEntrySchema } from '../../domain/escalation.js';
import { mailSchema } from '../../domain/mail.js';
import { entry, ofSubtask, ofTask, text, texts, time } from './entry.js';

const ofLock = { ...ofSubtask, number: z.int() };
const ofEscalation = { ...ofTask, escalation_id: text };
const { by, note } = historyEntrySchema.shape;
const ofTurn = { ...ofTask, turn: z.int() };

export const TEAM_EVENTS = {
  'message.sent': entry('Mail was sent: by this subtask or, with none, by a person.', {
    ...ofTask,
    subtask_id: text.nullable(),
    ...mailSchema.omit({ key: true, asks: true }).shape,
    awaits_reply: z.boolean(),
  }),

  'lock.requested': entry("A subtask asked for paths of the task's repository.", {
    ...ofLock,
    patterns: texts,
  }),
  'lock.granted': entry('It holds them.', ofLock),
  'lock.released': entry('It gave them up.', ofLock),

  'escalation.opened': entry('A question waits for a person or the coordinator.', {
    ...ofEscalation,
    kind: z.enum(ESCALATION_KINDS),
    subtask_id: text.nullable(),
    question: text,
    priority: escalationPrioritySchema,
    options: texts,
    deadline: time.nullable(),
    assignee: z.enum(['coordinator', 'person']),
  }),
  'escalation.acknowledged': entry('Somebody has seen it.', { ...ofEscalation, by, note }),
  'escalation.passed_on': entry('The coordinator left it to a person.', { ...ofEscalation, by, note }),
  'escalation.resolved': entry('It was answered.', { ...ofEscalation, by, answer: text }),
  'escalation.dismissed': entry('It was ended with no answer.', { ...ofEscalation, by, note }),
  'escalation.closed': entry('It needs no answer any more.', { ...ofEscalation, by, note }),

  'chat.asked': entry('A person wrote to the coordinator.', { ...ofTurn, key_id: text, text }),
  'chat.queued': entry('The turn was dispatched.', {
    ...ofTurn,
    agent: text,
    generation: z.int(),
    crashed: z.boolean(),
  }),
  'chat.deferred': entry('The turn waits.', { ...ofTurn, agent: text, reason: text, not_before: time }),
  'chat.answered': entry('The coordinator replied.', {
    ...ofTurn,
    text,
    error: z.enum(CHAT_ERRORS).nullable(),
    actions: z.array(z.object({ summary: text, status: text })),
  }),
  'chat.acted': entry("One of the reply's actions was taken, or refused.", {
    ...ofTurn,
    agent: text,
    action: z.int(),
    key_id: text,
    refusal: text.nullable(),
  }),
};
