import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { AssistantMessage, TokenCount } from '../ports/models.js';
import { BadReply, Rejection } from './faults.js';
import { inputDetailsSchema, withCacheUse } from './prompt-cache.js';
import { parseEvent, refusedAnswer, type Answer, type ReplyBuilder } from './protocol.js';
import { splitReasoning } from './reasoning.js';

const fieldsSchema = z.record(z.string(), z.unknown());
type Fields = z.infer<typeof fieldsSchema>;

/** What an assistant message held besides its answer and its tool calls. */
export const chatDataSchema = z.object({
  protocol: z.literal('chat'),
  /** The reasoning that stood before the content. */
  prefix: z.string(),
  fields: fieldsSchema,
  /** One entry for each tool call, in order. */
  call_fields: z.array(fieldsSchema),
});

const text = z.string().nullish();
const count = z.int().nonnegative();

const callSchema = z.looseObject({
  index: z.number().nullish(),
  id: text,
  type: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});

const messageSchema = z.looseObject({
  role: text,
  content: z.union([
    text,
    z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text).join('')),
  ]),
  refusal: text,
  tool_calls: z.array(callSchema).nullish(),
});

const eventSchema = z.object({
  error: z.unknown().optional(),
  choices: z
    .array(
      z.object({ delta: messageSchema.nullish(), message: messageSchema.nullish(), finish_reason: text }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count.catch(0),
      prompt_tokens_details: inputDetailsSchema,
    })
    .nullish()
    .catch(null),
});

interface Call {
  readonly id: string;
  name: string;
  arguments: string;
  readonly fields: Fields;
}

/** Adds a delta's provider fields to those gathered so far, and returns their length. */
function gather(into: Fields, fields: Fields): number {
  let length = 0;
  for (const [name, value] of Object.entries(fields)) {
    if (value === null || value === '' || (Array.isArray(value) && value.length === 0)) continue;
    const held = into[name];
    if (Array.isArray(held) && Array.isArray(value)) held.push(...(value as unknown[]));
    else if (typeof held === 'string' && typeof value === 'string' && /reason|think/.test(name))
      into[name] = held + value;
    else into[name] = value;
    length += (typeof value === 'string' ? value : JSON.stringify(value)).length;
  }
  return length;
}

export class ChatReplyBuilder implements ReplyBuilder {
  length = 0;
  #content = '';
  #refusal = '';
  #finishReason = '';
  #hasChoice = false;
  #tokens: TokenCount | undefined;
  readonly #fields: Fields = {};
  readonly #calls: Call[] = [];
  readonly #openCalls = new Map<number, Call>();

  get finished(): boolean {
    return this.#finishReason !== '';
  }

  add(event: unknown): void {
    const { error, choices, usage } = parseEvent(eventSchema, event);
    if (error) throw new Rejection({ error });
    if (usage && usage.prompt_tokens + usage.completion_tokens > 0) {
      // Gemini bills its thinking as output, but counts it only in the total.
      const output_tokens = Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens);
      this.#tokens = withCacheUse(
        { input_tokens: usage.prompt_tokens, output_tokens },
        usage.prompt_tokens_details,
      );
    }

    const choice = choices?.[0];
    if (choice?.finish_reason) this.#finishReason = choice.finish_reason;
    const message = choice?.delta ?? choice?.message;
    if (!message) return;

    const { role, content, refusal, tool_calls, ...fields } = message;
    this.#hasChoice = true;
    this.#content += content ?? '';
    this.#refusal += refusal ?? '';
    this.length += (content?.length ?? 0) + (refusal?.length ?? 0) + gather(this.#fields, fields);
    for (const call of tool_calls ?? []) {
      if (!choice?.delta) this.#openCalls.clear();
      this.#addCall(call);
    }
  }

  #addCall({ index, id, type, function: part, ...fields }: z.infer<typeof callSchema>): void {
    let call = this.#openCalls.get(index ?? 0);
    // Gemini numbers every call 0, or not at all, so a name also starts a call unless its id is the same.
    if (!call || (part?.name && call.name && (id ? id !== call.id : typeof index !== 'number'))) {
      call = {
        id: id?.length ? id : `call_${randomBytes(8).toString('hex')}`,
        name: '',
        arguments: '',
        fields: {},
      };
      this.#calls.push(call);
      this.#openCalls.set(index ?? 0, call);
      this.length += call.id.length;
    }
    const written = part?.arguments ?? '';
    const piece = typeof written === 'string' ? written : JSON.stringify(written);
    call.name ||= part?.name ?? '';
    call.arguments += piece;
    this.length += piece.length + gather(call.fields, fields);
  }

  build(): Answer {
    const reason = this.#finishReason;
    const tokens = this.#tokens;
    if (this.#refusal || /^(content_filter|refusal)/.test(reason))
      return refusedAnswer(this.#refusal, tokens);
    if (/^(error|abort|insufficient_system_resource)$/.test(reason)) {
      throw new BadReply(`broke off its reply (${reason})`);
    }
    if (!this.#hasChoice && !this.finished) throw new BadReply('sent a reply with no choices');
    return {
      message: this.#message(),
      finish: /length|max_tokens/i.test(reason) ? 'length' : 'complete',
      tokens,
    };
  }

  #message(): AssistantMessage {
    const { reasoning, answer } = splitReasoning(this.#content);
    const tool_calls = this.#calls.map(({ fields, ...call }) => call);
    const message: AssistantMessage = { role: 'assistant', content: answer, tool_calls };

    const call_fields = this.#calls.map(({ fields }) => fields);
    if (!reasoning && [this.#fields, ...call_fields].every((fields) => Object.keys(fields).length === 0)) {
      return message;
    }
    const provider_data: z.infer<typeof chatDataSchema> = {
      protocol: 'chat',
      prefix: reasoning,
      fields: this.#fields,
      call_fields,
    };
    return { ...message, provider_data };
  }
}
