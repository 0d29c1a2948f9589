import type { z } from 'zod';
import { describeProblems, problemsOf } from '../errors.js';
import type { Message, ModelReply, ModelRequest, TokenCount } from '../ports/models.js';
import type { Dialect } from './dialect.js';
import { BadReply } from './faults.js';

export interface Answer extends Pick<ModelReply, 'message' | 'finish'> {
  /** Undefined when the provider gave no usage. */
  readonly tokens: TokenCount | undefined;
}

/** Gathers one reply. A reply that was not streamed arrives as a single event. */
export interface ReplyBuilder {
  /** How many characters the model has written, reasoning included. */
  readonly length: number;
  /** Whether the provider has said why the model stopped. */
  readonly finished: boolean;
  add(event: unknown): void;
  /** Throws if the events do not make a reply. */
  build(): Answer;
}

/** One of the two wire formats. */
export interface Protocol {
  readonly path: string;
  body(request: ModelRequest, dialect: Dialect): object;
  replyBuilder(): ReplyBuilder;
}

const FILTERED = "The provider's content filter stopped the reply.";

/** An empty `reason` means that a filter stopped the reply, and not the model. */
export function refusedAnswer(reason: string, tokens: TokenCount | undefined): Answer {
  return {
    message: { role: 'assistant', content: reason || FILTERED, tool_calls: [] },
    finish: 'refusal',
    tokens,
  };
}

export function capOf({ maxOutputTokens }: ModelRequest, { maxCap = Infinity }: Dialect): number {
  return Math.min(maxOutputTokens, maxCap);
}

/** Some servers never call a tool while a format is set, so tools win. */
export function formatOf({ format, tools }: ModelRequest): ModelRequest['format'] {
  return tools.length === 0 ? format : undefined;
}

/** Some chat templates refuse two messages of the user's in a row, as when a correction follows an empty reply. */
function withUserTurnsJoined(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user')
      joined[joined.length - 1] = { role: 'user', content: `${last.content}\n\n${message.content}` };
    else joined.push(message);
  }
  return joined;
}

/** The messages to send, with the schema put into words where the endpoint will not enforce it. */
export function messagesOf(request: ModelRequest, dialect: Dialect): readonly Message[] {
  const messages = withUserTurnsJoined(request.messages);
  const format = formatOf(request);
  if (!format || !dialect.format) return messages;

  const instruction = `Answer with one JSON object that fits this schema:\n${JSON.stringify(format.schema)}`;
  const [first, ...rest] = messages;
  // Many chat templates allow only one system message.
  return first?.role === 'system'
    ? [{ role: 'system', content: `${first.content}\n\n${instruction}` }, ...rest]
    : [{ role: 'system', content: instruction }, ...messages];
}

export function parseEvent<T>(schema: z.ZodType<T>, event: unknown): T {
  const result = schema.safeParse(event);
  if (result.success) return result.data;
  throw new BadReply(`sent a reply of the wrong shape (${describeProblems(problemsOf(result.error))})`);
}
