import { isObject, parseJson } from '../json.js';
import type { AssistantMessage, Message, ModelRequest } from '../ports/models.js';
import { chatDataSchema, ChatReplyBuilder } from './chat-reply.js';
import type { Dialect } from './dialect.js';
import { cacheFields } from './prompt-cache.js';
import { capOf, formatOf, messagesOf, type Protocol } from './protocol.js';

/** Puts the message back together as the provider sent it. */
function assistantMessage(
  { content, tool_calls, provider_data }: AssistantMessage,
  dialect: Dialect,
): object {
  const data = provider_data === undefined ? undefined : chatDataSchema.safeParse(provider_data).data;
  const text = (data?.prefix ?? '') + content;
  const message = { ...(dialect.noMessageFields ? {} : data?.fields), role: 'assistant', content: text };
  if (tool_calls.length === 0) return message;

  return {
    ...message,
    content: text || null,
    tool_calls: tool_calls.map(({ id, name, arguments: written }, position) => ({
      ...data?.call_fields[position],
      id,
      type: 'function',
      function: {
        name,
        arguments: dialect.noBrokenArguments && !isObject(parseJson(written)) ? '{}' : written,
      },
    })),
  };
}

function wireMessage(message: Message, dialect: Dialect): object {
  if (message.role === 'assistant') return assistantMessage(message, dialect);
  const { role, content } = message;
  return message.role === 'tool' ? { role, tool_call_id: message.tool_call_id, content } : { role, content };
}

function responseFormat(request: ModelRequest, dialect: Dialect): object | undefined {
  const format = formatOf(request);
  if (!format || dialect.format === 'prompt') return undefined;
  if (dialect.format === 'json_object') return { type: 'json_object' };
  return { type: 'json_schema', json_schema: { name: format.name, schema: format.schema, strict: true } };
}

/** Chat Completions. Undefined fields are not sent, and no field is sent that a call can do without. */
export const chat: Protocol = {
  path: '/chat/completions',
  replyBuilder: () => new ChatReplyBuilder(),

  body(request, dialect) {
    const tools = request.tools.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    }));
    return {
      model: dialect.model,
      messages: messagesOf(request, dialect).map((message) => wireMessage(message, dialect)),
      [dialect.capField ?? 'max_tokens']: capOf(request, dialect),
      tools: tools.length > 0 ? tools : undefined,
      response_format: responseFormat(request, dialect),
      stop: request.stop,
      stream: dialect.noStream ? undefined : true,
      stream_options: (dialect.noStream ?? dialect.noStreamOptions) ? undefined : { include_usage: true },
      reasoning_effort: dialect.noReasoningWithTools && tools.length > 0 ? 'none' : undefined,
      provider: dialect.requireParameters && { require_parameters: true },
      ...cacheFields(request, dialect),
    };
  },
};
