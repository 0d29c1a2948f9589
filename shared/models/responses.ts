import type { AssistantMessage, Message, ModelRequest, ToolCall } from '../ports/models.js';
import type { Dialect } from './dialect.js';
import { cacheFields } from './prompt-cache.js';
import { capOf, formatOf, messagesOf, type Protocol } from './protocol.js';
import { MESSAGE_SEPARATOR, responsesDataSchema, ResponsesReplyBuilder } from './responses-reply.js';

function callItem({ id, name, arguments: written }: ToolCall): object {
  return { type: 'function_call', call_id: id, name, arguments: written };
}

/** Puts the output items back together as the provider sent them. */
function assistantItems({ content, tool_calls, provider_data }: AssistantMessage): object[] {
  const items = responsesDataSchema.safeParse(provider_data).data?.items;
  if (!items) return [...(content ? [{ role: 'assistant', content }] : []), ...tool_calls.map(callItem)];

  let offset = 0;
  return items.flatMap(({ length = 0, ...item }): object[] => {
    if (item.type === 'function_call') {
      const call = tool_calls.find(({ id }) => id === item.call_id);
      return call ? [{ ...item, ...callItem(call) }] : [];
    }
    if (item.type !== 'message') return [item];

    const text = content.slice(offset, offset + length);
    offset += length + MESSAGE_SEPARATOR.length;
    return [{ ...item, content: [{ type: 'output_text', text, annotations: [] }] }];
  });
}

function inputItems(message: Message, dialect: Dialect): object[] {
  // Newer models match a cached prefix only at a breakpoint. With none here, subtasks would share nothing.
  if (message.role === 'system' && dialect.cacheHint === 'breakpoint') {
    const part = { type: 'input_text', text: message.content, prompt_cache_breakpoint: { mode: 'explicit' } };
    return [{ role: 'system', content: [part] }];
  }
  switch (message.role) {
    case 'assistant':
      return assistantItems(message);
    case 'tool':
      return [{ type: 'function_call_output', call_id: message.tool_call_id, output: message.content }];
    default:
      return [{ role: message.role, content: message.content }];
  }
}

function textOptions(request: ModelRequest, dialect: Dialect): object | undefined {
  const format = formatOf(request);
  if (!format || dialect.format === 'prompt') return undefined;
  if (dialect.format === 'json_object') return { format: { type: 'json_object' } };
  return { format: { type: 'json_schema', name: format.name, schema: format.schema, strict: true } };
}

/** OpenAI's Responses API. Nothing is stored there, so reasoning travels encrypted in the history. */
export const responses: Protocol = {
  path: '/responses',
  replyBuilder: () => new ResponsesReplyBuilder(),

  body(request, dialect) {
    // Tools are strict here unless told otherwise, and strict tools cannot have optional arguments.
    const tools = request.tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    }));
    return {
      model: dialect.model,
      input: messagesOf(request, dialect).flatMap((message) => inputItems(message, dialect)),
      max_output_tokens: capOf(request, dialect),
      tools: tools.length > 0 ? tools : undefined,
      text: textOptions(request, dialect),
      store: false,
      include: dialect.noEncryptedReasoning ? undefined : ['reasoning.encrypted_content'],
      stream: dialect.noStream ? undefined : true,
      ...cacheFields(request, dialect),
    };
  },
};
