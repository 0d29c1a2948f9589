import { MusterError } from '../errors.js';
import type { Prompt } from '../execution/budget/funding.js';
import type { Fault, Reply } from '../execution/stored-reply.js';
import type { AgentContext } from './context.js';
import { ContextWindow } from './context-window.js';
import { sizeOf } from './shrink.js';

/** How often each kind of trouble is met with another call, in one turn, before the attempt fails. */
const RETRIES = { transient: 2, rate_limited: 8, context_overflow: 6, permanent: 0, length: 2 } as const;
const FIRST_BACKOFF_MS = 200;
const MAX_BACKOFF_MS = 30_000;
const MIN_OUTPUT_TOKENS = 1_024;

/** Gets one whole reply out of a model. It keeps what it learns of the model's limits for later turns. */
export class Asker {
  readonly #window: ContextWindow;
  #maxOutputTokens: number;

  constructor(
    private readonly context: AgentContext,
    keepBrief: boolean,
  ) {
    this.#window = new ContextWindow(context, keepBrief);
    this.#maxOutputTokens = context.agent.max_output_tokens;
  }

  async ask(prompt: Omit<Prompt, 'maxOutputTokens'>): Promise<Reply> {
    const counts = { transient: 0, rate_limited: 0, context_overflow: 0, permanent: 0, length: 0 };
    let messages = await this.#window.fit(prompt.messages);
    for (;;) {
      const cutBytes =
        messages === prompt.messages ? 0 : Math.max(0, sizeOf(prompt.messages) - sizeOf(messages));
      const result = await this.context.model.call(
        { ...prompt, messages, maxOutputTokens: this.#maxOutputTokens },
        cutBytes,
      );

      if ('fault' in result && result.outage) {
        // The breaker paces the next call, and it uses up no try.
        await this.context.execution.waitUntil(result.at_ms + (result.retry_after_ms ?? 0), result.error);
      } else if ('fault' in result) {
        const earlier = counts[result.fault]++;
        if (earlier >= RETRIES[result.fault]) throw failure(result);
        if (result.fault === 'context_overflow')
          messages = await this.#makeRoom(prompt.messages, messages, result);
        else await this.#backOff(result, earlier);
      } else if (result.finish !== 'length') {
        return result;
      } else if (result.max_output_tokens >= this.#maxOutputTokens) {
        // A fragment is never used. Had the budget lowered the cap, the next reservation would say so instead.
        if (counts.length++ >= RETRIES.length) throw cutOff(result.max_output_tokens);
        this.#maxOutputTokens *= 2;
      }
    }
  }

  /** Throws if nothing more can go. */
  async #makeRoom(
    whole: Prompt['messages'],
    sent: Prompt['messages'],
    fault: Fault,
  ): Promise<Prompt['messages']> {
    this.#window.noteOverflow(sent);
    const messages = await this.#window.fit(whole);
    // Some providers count the output cap against the context too.
    const outputTokens = Math.min(
      this.#maxOutputTokens,
      Math.max(MIN_OUTPUT_TOKENS, Math.floor(this.#maxOutputTokens / 2)),
    );
    if (outputTokens === this.#maxOutputTokens && sizeOf(messages) >= sizeOf(sent)) throw failure(fault);
    this.#maxOutputTokens = outputTokens;
    return messages;
  }

  #backOff({ error, at_ms, retry_after_ms }: Fault, earlier: number): Promise<void> {
    const waitMs = retry_after_ms ?? Math.min(FIRST_BACKOFF_MS * 2 ** earlier, MAX_BACKOFF_MS);
    return this.context.execution.waitUntil(at_ms + waitMs, error);
  }
}

function failure({ fault, error }: Fault): MusterError {
  return new MusterError('model_failed', error, {
    retryable: fault === 'transient' || fault === 'rate_limited',
  });
}

function cutOff(maxOutputTokens: number): MusterError {
  const message = `The reply was cut off at ${maxOutputTokens} tokens (finish_reason: length). Ask for less in one subtask.`;
  return new MusterError('model_failed', message, { retryable: true });
}
