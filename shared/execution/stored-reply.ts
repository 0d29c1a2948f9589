/** A model call's result as the journal keeps it, with each long text in a blob that later prompts share. */
import type { Contents } from '../core/contents.js';
import type { StoredText } from '../domain/stored-text.js';
import type { ModelFault, ModelReply } from '../ports/models.js';

export type Reply = Pick<ModelReply, 'message' | 'finish'>;

export interface Fault {
  readonly fault: ModelFault;
  readonly error: string;
  /** Whether the endpoint as a whole was down. */
  readonly outage: boolean;
  readonly at_ms: number;
  readonly retry_after_ms: number | null;
}

/** `max_output_tokens` is the cap that was really sent, which a nearly spent budget may have lowered. */
export type CallResult = (Reply & { readonly max_output_tokens: number }) | Fault;

interface StoredReply {
  readonly finish: Reply['finish'];
  readonly content: StoredText;
  readonly tool_calls: readonly { id: string; name: string; arguments: StoredText }[];
  readonly provider_data?: unknown;
}

export async function storeReply(contents: Contents, { finish, message }: Reply): Promise<StoredReply> {
  const [content, tool_calls] = await Promise.all([
    contents.putText(message.content),
    Promise.all(
      message.tool_calls.map(async (call) => ({
        ...call,
        arguments: await contents.putText(call.arguments),
      })),
    ),
  ]);
  return { finish, content, tool_calls, provider_data: message.provider_data };
}

export async function restoreResult(
  contents: Contents,
  value: unknown,
  max_output_tokens: number,
): Promise<CallResult> {
  const stored = value as StoredReply | Fault;
  if ('fault' in stored) return stored;
  const { finish, provider_data } = stored;
  const [content, tool_calls] = await Promise.all([
    contents.getText(stored.content),
    Promise.all(
      stored.tool_calls.map(async (call) => ({ ...call, arguments: await contents.getText(call.arguments) })),
    ),
  ]);
  return { finish, max_output_tokens, message: { role: 'assistant', content, tool_calls, provider_data } };
}
