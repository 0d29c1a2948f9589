import { z } from 'zod';
import { nextTurn } from '../next-turn.js';
import type { ModelReply, ModelRequest, TokenCount } from '../ports/models.js';
import { chat } from './chat.js';
import { attributionHeaders, type Client } from './client.js';
import { adaptations, type Dialect } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import { isFilteredPrompt, isUnknownModel, quote, Rejection, toModelError } from './faults.js';
import { capOf, formatOf, type Protocol } from './protocol.js';
import { readReply } from './read-reply.js';
import { responses } from './responses.js';
import { SOLE_MODEL } from './routing.js';
import type { ModelSettings } from './settings.js';
import { Watchdog } from './watchdog.js';

const MAX_REQUESTS = 8;
const LIST_TIMEOUT_MS = 5000;

/** English takes about four, so an estimate errs on the side of the budget. */
const BYTES_PER_TOKEN = 3;

const modelListSchema = z.object({ data: z.tuple([z.object({ id: z.string() })]) });

function estimate(request: ModelRequest, { message }: Pick<ModelReply, 'message'>): TokenCount {
  const tokensIn = (value: unknown): number =>
    Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
  return {
    input_tokens: tokensIn([request.messages, request.tools, request.format]),
    output_tokens: Math.min(tokensIn(message), request.maxOutputTokens),
  };
}

/** One model at one endpoint, with what has been learnt about the requests that it accepts. */
export class RemoteModel {
  readonly #endpoint: Endpoint;
  readonly #client: Client;
  readonly #settings: ModelSettings;
  readonly #protocol: Protocol;
  #dialect: Dialect;

  constructor(endpoint: Endpoint, client: Client, settings: ModelSettings) {
    this.#endpoint = endpoint;
    this.#client = client;
    this.#settings = settings;
    this.#protocol = { chat, responses }[endpoint.provider.protocol];
    this.#dialect = { model: endpoint.model, ...endpoint.provider.dialect };
  }

  /** A refused request costs nothing, so it is adapted and sent again at once. */
  async complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const known = this.#dialect;
    const refused = new Set<string>();
    let learnt: Dialect = {};

    for (;;) {
      const dialect = { ...known, ...learnt };
      const body = this.#protocol.body(request, dialect);
      try {
        const reply = await this.#send(request, body, signal);
        // Only what worked is remembered, so that a misread complaint leaves no trace.
        this.#dialect = { ...this.#dialect, ...learnt };
        return reply;
      } catch (error) {
        if (!(error instanceof Rejection)) throw toModelError(error, this.#endpoint);
        if (isFilteredPrompt(error)) return this.#refusal(error);

        refused.add(JSON.stringify(body));
        const change = (await this.#changesFor(error, request, dialect, signal)).find(
          (option) => !refused.has(JSON.stringify(this.#protocol.body(request, { ...dialect, ...option }))),
        );
        if (!change || refused.size >= MAX_REQUESTS) throw toModelError(error, this.#endpoint);
        learnt = { ...learnt, ...change };
      }
    }
  }

  async #send(request: ModelRequest, body: object, signal: AbortSignal): Promise<ModelReply> {
    const watchdog = new Watchdog(this.#settings, signal);
    try {
      const headers = attributionHeaders(request);
      const reply = await this.#client.open(this.#protocol.path, body, { headers, signal: watchdog.signal });
      const answer = await readReply(reply, this.#protocol.replyBuilder(), () => watchdog.progress());
      await nextTurn();
      return { ...answer, tokens: answer.tokens ?? estimate(request, answer), estimated: !answer.tokens };
    } catch (error) {
      if (error instanceof Rejection && error.status !== undefined) throw error;
      watchdog.signal.throwIfAborted();
      watchdog.hangUp('failed');
      throw error;
    } finally {
      watchdog.release();
    }
  }

  async #changesFor(
    rejection: Rejection,
    request: ModelRequest,
    dialect: Dialect,
    signal: AbortSignal,
  ): Promise<Dialect[]> {
    // An error inside a reply may follow work that is billed, so the call must end there.
    if (rejection.status === undefined) return [];
    if (this.#endpoint.model === SOLE_MODEL && isUnknownModel(rejection))
      return this.#soleModel(request, signal);
    return adaptations(rejection, {
      dialect,
      cap: capOf(request, dialect),
      format: formatOf(request) !== undefined,
      tools: request.tools.length > 0,
    });
  }

  /** Most single-model servers take any name. The others are asked for theirs. */
  async #soleModel(request: ModelRequest, signal: AbortSignal): Promise<Dialect[]> {
    try {
      const list = await this.#client.listModels({
        headers: attributionHeaders(request),
        signal: AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]),
      });
      return [{ model: modelListSchema.parse(list).data[0].id }];
    } catch {
      // With no list, or several models, the rejection itself tells the user to name one.
      return [];
    }
  }

  #refusal(rejection: Rejection): ModelReply {
    return {
      message: { role: 'assistant', content: quote(rejection.message, this.#endpoint), tool_calls: [] },
      finish: 'refusal',
      tokens: { input_tokens: 0, output_tokens: 0 },
      estimated: false,
    };
  }
}
