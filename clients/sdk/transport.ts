import { backOff, MAX_RETRY_AFTER_MS } from './backoff.js';
import { bytesOf } from './body.js';
import {
  errorOfResponse,
  InvalidInputError,
  isTransient,
  MusterClientError,
  timedOut,
  unreachable,
} from './errors.js';

interface Patience {
  /** How often a call that is safe to repeat is tried again. Default: 3. */
  readonly maxRetries?: number | undefined;
  /** For each try, on top of a long poll's `wait`. Downloads have none. Default: 60,000. */
  readonly timeoutMs?: number | undefined;
}

export interface ClientOptions extends Patience {
  /** The deployment. It may have a path. Default: `MUSTER_URL`, or else `http://127.0.0.1:7411`. */
  readonly url?: string | undefined;
  /** Default: `MUSTER_API_KEY`. */
  readonly apiKey?: string | undefined;
  /** Default: the global `fetch`. */
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** `maxRetries` and `timeoutMs` replace the client's for this call. */
export interface RequestOptions extends Patience {
  readonly signal?: AbortSignal | undefined;
}

interface Settings extends Required<Pick<ClientOptions, 'fetch'>> {
  readonly url: string;
  readonly apiKey: string;
  readonly maxRetries: number;
  readonly timeoutMs: number;
}

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

interface Call extends RequestOptions {
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** A string is sent as it is, for the server to read as YAML, JSON or Markdown. */
  readonly body?: object | string;
  readonly headers?: Readonly<Record<string, string>>;
  /** False if the server would act twice on it. Such a call is tried again only after a 429. */
  readonly idempotent?: boolean;
}

const LOCAL_URL = 'http://127.0.0.1:7411';
/** A timer that is set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const SLOWEST_UPLOAD_BYTES_PER_MS = 10;

/** Sends requests, repeats those that are safe to repeat, and turns every failure into a `MusterClientError`. */
export class Transport {
  /** Whether any call has succeeded, which shows that the address and the key are right. */
  hasAnswered = false;
  readonly #options: Settings;

  constructor({
    url = variable('MUSTER_URL') ?? LOCAL_URL,
    apiKey = variable('MUSTER_API_KEY'),
    maxRetries = 3,
    timeoutMs = 60_000,
    fetch: send,
  }: ClientOptions) {
    if (!/^https?:\/\/[^?#]+$/i.test(url) || !URL.canParse(url)) {
      const message = `The url ${JSON.stringify(url)} is not valid. Give one such as ${LOCAL_URL}.`;
      throw new MusterClientError('bad_settings', message);
    }
    // Otherwise fetch would refuse the header, and quote the key in its error.
    if (!apiKey || !/^[\x21-\x7e]+$/.test(apiKey)) {
      const message =
        'The API key is missing, or is not one word of ASCII. Give apiKey, or set MUSTER_API_KEY.';
      throw new MusterClientError('bad_settings', message);
    }
    this.#options = {
      url: url.replace(/\/+$/, ''),
      apiKey,
      maxRetries,
      timeoutMs,
      // Browsers refuse a fetch that is called as another object's method.
      fetch: (target, init) => (send ?? fetch)(target, init),
    };
  }

  async json<Result>(method: Method, path: readonly string[], call: Call): Promise<Result> {
    const text = await this.text(method, path, call);
    try {
      return JSON.parse(text) as Result;
    } catch (cause) {
      const message = `${this.#options.url} did not answer in JSON. Check the URL.`;
      throw new MusterClientError('bad_response', message, { cause });
    }
  }

  async text(method: Method, path: readonly string[], call: Call): Promise<string> {
    const { url, apiKey } = this.#options;
    const { query = {}, body, headers, signal, timeoutMs = this.#options.timeoutMs } = call;
    const target = new URL(`${url}/${path.map(encodeSegment).join('/')}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) target.searchParams.set(name, String(value));
    }
    const init: RequestInit = {
      method,
      headers: {
        authorization: `Bearer ${apiKey}`,
        ...(body && { 'content-type': typeof body === 'string' ? 'application/yaml' : 'application/json' }),
        ...headers,
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      // Following a redirect could turn a POST into a GET.
      redirect: 'manual',
      signal,
    };
    const limitMs = timeoutMs + Number(query.wait ?? 0) * 1_000;
    const bytes = await this.#retrying(() => this.#send(target, init, limitMs), call);
    this.hasAnswered = true;
    return new TextDecoder().decode(bytes);
  }

  /** Follows a signed URL. It may lead to another host, so the key is not sent. */
  download(url: string, options: RequestOptions): Promise<Uint8Array<ArrayBuffer>> {
    return this.#retrying(() => this.#send(new URL(url), { signal: options.signal }), options);
  }

  /** Sends bytes to a signed URL, likewise with no key. */
  async upload(
    url: string,
    put: RequestOptions & Pick<Call, 'headers'> & { body: Uint8Array<ArrayBuffer> },
  ): Promise<void> {
    const { headers, body, signal, maxRetries, timeoutMs = this.#options.timeoutMs } = put;
    const limitMs = timeoutMs + body.length / SLOWEST_UPLOAD_BYTES_PER_MS;
    const init: RequestInit = { method: 'PUT', headers, body, redirect: 'error', signal };
    await this.#retrying(() => this.#send(new URL(url), init, limitMs), { signal, maxRetries });
  }

  async #retrying<Result>(
    attempt: () => Promise<Result>,
    { idempotent = true, signal, maxRetries = this.#options.maxRetries }: Call,
  ): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        const isSafe = isTransient(error) && (idempotent || error.status === 429);
        if (!isSafe || !(failures < maxRetries)) throw error;
        // Rather than hang, or come back sooner than it was asked to, it leaves a long wait to the caller.
        if ((error.retryAfterMs ?? 0) > MAX_RETRY_AFTER_MS) throw error;
        await backOff(failures, error, signal);
      }
    }
  }

  async #send(
    url: URL,
    { signal, ...init }: RequestInit,
    limitMs?: number,
  ): Promise<Uint8Array<ArrayBuffer>> {
    signal?.throwIfAborted();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = limitMs === undefined ? undefined : setTimeout(abort, Math.min(limitMs, MAX_TIMER_MS));
    signal?.addEventListener('abort', abort);
    try {
      const response = await this.#options.fetch(url.href, { ...init, signal: attempt.signal });
      if (!response.ok) throw await errorOfResponse(response, url.origin);
      return await bytesOf(response);
    } catch (error) {
      signal?.throwIfAborted();
      if (attempt.signal.aborted) throw timedOut(url.origin);
      throw error instanceof MusterClientError ? error : unreachable(url.origin, error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

/** A browser has no environment, and an empty variable counts as unset. */
function variable(name: string): string | undefined {
  const { process: host } = globalThis as { process?: { env?: Record<string, string | undefined> } };
  const value = host?.env?.[name];
  return value === '' ? undefined : value;
}

function encodeSegment(segment: string): string {
  // URLs resolve dots even when they are encoded, which would send the call to another route.
  if (/^\.{0,2}$/.test(segment)) {
    throw new InvalidInputError('invalid_input', `${JSON.stringify(segment)} is not an id.`);
  }
  return encodeURIComponent(segment);
}
