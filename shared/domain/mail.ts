/** What agents and people write to each other within a task. */
import { z } from 'zod';
import type { Decision } from './decision.js';
import { escalationPrioritySchema } from './escalation.js';
import { findSubtask } from './graph.js';
import { LIMITS } from './limits.js';
import { isOpen, isWorker, type Subtask } from './subtask.js';
import type { Task } from './task.js';

const EVERYONE = '*';
export const TOPIC_MARK = '#';

const MAX_TOPICS = 20;

const topicSchema = z.string().regex(/^[\w.-]{1,64}$/, 'use 1 to 64 letters, digits, "_", "." or "-"');

export const topicsSchema = z.array(topicSchema).max(MAX_TOPICS);

export const draftSchema = z.object({
  /** A subtask's id, `*` for every subtask, or `#` and a topic. */
  to: z.string(),
  body: z.string(),
  priority: escalationPrioritySchema,
  reply_to: z.int().nullable(),
});

export type Draft = z.infer<typeof draftSchema>;

export const mailSchema = draftSchema.extend({
  /** Counts the task's messages from 1. */
  number: z.int(),
  /** The number of the first message of its thread. */
  thread: z.int(),
  /** A subtask's id, or null for a person. */
  from: z.string().nullable(),
  /** Set if the sender waits for a reply, with the JSON Schema that this must fit. */
  asks: z.object({ schema: z.string().nullable() }).nullable(),
  /** Tells a person's repeated request from a new one. */
  key: z.string().optional(),
});

export type Mail = z.infer<typeof mailSchema>;

export interface Mailbag {
  /** How many messages were sent, counting those that were rolled back. */
  readonly count: number;
  readonly messages: readonly (Mail & { readonly at: string })[];
}

/** Which of the mail that can reach a subtask its agent reads. */
export const interestSchema = z.object({ topics: z.array(z.string()), people_only: z.boolean() });

export type Interest = z.infer<typeof interestSchema>;

const isShared = (to: string): boolean => to === EVERYONE || to.startsWith(TOPIC_MARK);

/** The core's own steps hear only from people, so that no author can talk its reviewer round. */
export function reaches({ from, to }: Mail, reader: Pick<Subtask, 'id' | 'kind'>): boolean {
  if (from === reader.id) return false;
  return to === reader.id || (isShared(to) && (from === null || isWorker(reader)));
}

export function isOfInterest({ from, to }: Mail, { topics, people_only }: Interest): boolean {
  if (people_only && from !== null) return false;
  return !to.startsWith(TOPIC_MARK) || topics.includes(to.slice(TOPIC_MARK.length));
}

function addressProblem({ graph }: Task, from: string | null, to: string): string | undefined {
  if (to === EVERYONE) return undefined;
  if (to.startsWith(TOPIC_MARK)) {
    const { error } = topicSchema.safeParse(to.slice(TOPIC_MARK.length));
    return error && `${JSON.stringify(to)} is not a topic: ${error.issues[0]?.message ?? ''}.`;
  }
  const reader = findSubtask(graph, to);
  if (!reader || (from !== null && !isWorker(reader)))
    return `There is no subtask ${JSON.stringify(to)} to write to. Give a subtask's id, "*" for all, or "#" and a topic.`;
  if (to === from) return 'A subtask cannot write to itself.';
  return isOpen(reader) ? undefined : `Subtask "${to}" is ${reader.status}, so it reads no more mail.`;
}

/** Why the message cannot be sent, if it cannot. */
export function mailProblem(task: Task, from: string | null, { to, reply_to }: Draft): string | undefined {
  const { count, messages } = task.mail;
  if (count >= LIMITS.messages) return `The task has had its ${LIMITS.messages} messages.`;
  if (reply_to !== null && !messages.some(({ number }) => number === reply_to))
    return `There is no message ${reply_to} to reply to.`;
  const sameBox = messages.filter((other) => (isShared(to) ? isShared(other.to) : other.to === to));
  if (sameBox.length >= LIMITS.mailbox)
    return `${isShared(to) ? 'The mailbox for topics and for everyone' : `The mailbox of "${to}"`} is full at ${LIMITS.mailbox} messages.`;
  return addressProblem(task, from, to);
}

/** Returns the message's number. The caller has asked `mailProblem`. */
export function post(decision: Decision, message: Omit<Mail, 'number' | 'thread'>): number {
  const { count, messages } = decision.task.mail;
  const number = count + 1;
  const thread = messages.find((other) => other.number === message.reply_to)?.thread ?? number;
  decision.record({ type: 'message.sent', message: { ...message, number, thread } });
  return number;
}
