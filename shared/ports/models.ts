import type { Role } from '../domain/roles.js';
import { MusterError } from '../errors.js';

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** Exactly as the model wrote them, which may not be JSON. */
  readonly arguments: string;
}

export interface AssistantMessage {
  readonly role: 'assistant';
  readonly content: string;
  readonly tool_calls: readonly ToolCall[];
  /** JSON that the provider needs back untouched, such as thought signatures. It never repeats `content`. */
  readonly provider_data?: unknown;
}

export type Message =
  | { readonly role: 'system' | 'user'; readonly content: string }
  | AssistantMessage
  | { readonly role: 'tool'; readonly tool_call_id: string; readonly content: string };

export type JsonSchema = Readonly<Record<string, unknown>>;

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
}

export interface ModelRequest {
  /** A name that `Models.resolve` gave. */
  readonly model: string;
  readonly messages: readonly Message[];
  readonly tools: readonly ToolSpec[];
  /** Asks the provider to enforce a shape, where it can. Never sent together with tools. */
  readonly format?: { readonly name: string; readonly schema: JsonSchema } | undefined;
  readonly maxOutputTokens: number;
  /** Texts at which the reply may end. Only Chat Completions is sent them. */
  readonly stop?: readonly string[] | undefined;
  /** Sent as the `X-Muster-*` headers. */
  readonly attribution: {
    readonly task: string;
    readonly subtask: string;
    readonly agent: string;
    readonly execution: string;
  };
}

export interface TokenCount {
  readonly input_tokens: number;
  readonly output_tokens: number;
  /** Those of the input tokens that the provider read from its cache, which cost less. */
  readonly cached_input_tokens?: number;
  /** Those that it wrote to its cache, which may cost more. */
  readonly cache_write_tokens?: number;
}

export interface ModelReply {
  readonly message: AssistantMessage;
  /** `length` means that the message is a fragment. For `refusal`, its content is the reason. */
  readonly finish: 'complete' | 'length' | 'refusal';
  readonly tokens: TokenCount;
  /** True when the provider gave no usage, so that `tokens` is an estimate. */
  readonly estimated: boolean;
}

export type ModelFault = 'transient' | 'rate_limited' | 'context_overflow' | 'permanent';

export interface ModelErrorOptions {
  readonly fault: ModelFault;
  /** True when the provider certainly did no work. Otherwise the call is charged its reservation. */
  readonly rejected: boolean;
  /** Signs of an outage: the endpoint said that it is down or overloaded, or took no connection. */
  readonly symptom?: 'unavailable' | 'unreachable' | undefined;
  readonly retryAfterMs?: number | undefined;
  readonly cause?: unknown;
}

export class ModelError extends MusterError {
  readonly fault: ModelFault;
  readonly rejected: boolean;
  readonly symptom: ModelErrorOptions['symptom'];
  readonly retryAfterMs: number | undefined;

  constructor(message: string, { fault, rejected, symptom, retryAfterMs, cause }: ModelErrorOptions) {
    super('model_failed', message, { cause, retryable: fault !== 'permanent' });
    this.fault = fault;
    this.rejected = rejected;
    this.symptom = symptom;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface Models {
  /** The models to turn to, in order, when an agent's own is down. Default: none. */
  readonly fallbacks?: readonly string[];
  /** For models too small to drive tools: how many drafts an author may write instead. Default: none. */
  readonly drafts?: number | undefined;
  /** The model that an agent runs on. Needs no key and no network. Throws `no_model`, with the remedy. */
  resolve(agent: { readonly role: Role; readonly model?: string | undefined }): string;
  /** What these tokens cost, or undefined if the model has no known price. Never falls as input, output or writes rise. */
  costUsd(model: string, tokens: TokenCount): Promise<number | undefined>;
  /**
   * Makes at most one billable call, and never waits to retry. Rejects with a `ModelError`, also when
   * the signal aborts.
   */
  complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}
