import { z } from 'zod';
import type { AssistantMessage, ToolCall } from '../ports/models.js';
import { BadReply, Rejection } from './faults.js';
import { inputDetailsSchema, withCacheUse } from './prompt-cache.js';
import { parseEvent, refusedAnswer, type Answer, type ReplyBuilder } from './protocol.js';

/**
 * A reply's output items, in order. Text and arguments are left out, because the message holds them:
 * a message item has the `length` of its share of the content instead.
 */
export const responsesDataSchema = z.object({
  protocol: z.literal('responses'),
  items: z.array(z.looseObject({ type: z.string(), length: z.int().optional() })),
});
type Data = z.infer<typeof responsesDataSchema>;

/** Stands between the texts of a reply that has several messages. */
export const MESSAGE_SEPARATOR = '\n\n';

const count = z.int().nonnegative();
const itemSchema = z.looseObject({ type: z.string() });
const callSchema = z.looseObject({ call_id: z.string(), name: z.string(), arguments: z.string() });
const messageSchema = z.looseObject({
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })),
});

const responseSchema = z.object({
  status: z.string(),
  output: z.array(itemSchema),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  usage: z
    .object({ input_tokens: count, output_tokens: count, input_tokens_details: inputDetailsSchema })
    .nullish()
    .catch(null),
});

const eventSchema = z.object({
  type: z.string().optional(),
  delta: z.unknown().optional(),
  error: z.unknown().optional(),
  response: z.looseObject({ error: z.unknown().optional() }).optional(),
});

function readOutput(output: readonly z.infer<typeof itemSchema>[]): [AssistantMessage, refusal: string] {
  const texts: string[] = [];
  const tool_calls: ToolCall[] = [];
  let refusal = '';

  const items = output.map((item): Data['items'][number] => {
    if (item.type === 'function_call') {
      const { arguments: written, ...call } = parseEvent(callSchema, item);
      tool_calls.push({ id: call.call_id, name: call.name, arguments: written });
      return { ...call, type: item.type };
    }
    if (item.type !== 'message') return item;

    const { content, ...message } = parseEvent(messageSchema, item);
    const text = content.map((part) => part.text).join('');
    texts.push(text);
    refusal += content.map((part) => part.refusal).join('');
    return { ...message, type: item.type, length: text.length };
  });

  const provider_data: Data = { protocol: 'responses', items };
  return [{ role: 'assistant', content: texts.join(MESSAGE_SEPARATOR), tool_calls, provider_data }, refusal];
}

/** The last event repeats the whole response, so the deltas serve only as signs of life. */
export class ResponsesReplyBuilder implements ReplyBuilder {
  length = 0;
  #response: z.infer<typeof responseSchema> | undefined;

  get finished(): boolean {
    return this.#response !== undefined;
  }

  add(event: unknown): void {
    const { type, delta, response, error = response?.error } = parseEvent(eventSchema, event);
    if (error) throw new Rejection({ error });
    if (type === 'error') throw new Rejection(event);

    if (typeof delta === 'string') this.length += delta.length;
    if (type === undefined || /^response\.(completed|incomplete|failed)$/.test(type)) {
      this.#response = parseEvent(responseSchema, response ?? event);
    }
  }

  build(): Answer {
    if (!this.#response) throw new BadReply('ended its reply early');
    const { status, output, incomplete_details, usage } = this.#response;
    if (status !== 'completed' && status !== 'incomplete') throw new BadReply('broke off its reply');

    const tokens = usage ? withCacheUse(usage, usage.input_tokens_details) : undefined;
    const [message, refusal] = readOutput(output);
    if (refusal || incomplete_details?.reason === 'content_filter') return refusedAnswer(refusal, tokens);
    return { message, finish: status === 'completed' ? 'complete' : 'length', tokens };
  }
}
