/** The `fetch` of every integration: authentication, the address guard, retries, a breaker, and safe redirects. */
import type { Clock } from '../../ports/clock.js';
import type { Adapter } from '../adapter.js';
import { Pause } from '../errors.js';
import { throughBreaker } from './breaker.js';
import { send, Unanswered, type Call } from './send.js';

const FIRST_BACKOFF_MS = 250;
const MAX_REDIRECTS = 5;
const IDEMPOTENT = new Set(['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE']);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** A proxy may have statuses of its own, such as 524, for a request that it passed on and gave up on. */
const isTransient = ({ status }: Response): boolean => status === 408 || status >= 500;

export interface Authenticator {
  /** Requests to any other origin go without. */
  readonly origin: string;
  /** Sets its headers on the call. */
  readonly sign: (call: Call) => Promise<void> | void;
  /** For credentials that can be renewed: forgets them after a 401. */
  readonly forget?: () => void;
}

export interface FetchOptions extends Pick<Adapter, 'isRepeatable' | 'waitAfter'> {
  readonly allowHosts: readonly string[];
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly authenticator?: Authenticator | undefined;
  /** Those who give the same name share a breaker for each origin. Default: there is none. */
  readonly breaker?: string | undefined;
  /** With 1, every answer is given back as it is, even a 429 or a redirect. Default: 4. */
  readonly attempts?: number | undefined;
  /** For each attempt. Default: 60,000. */
  readonly timeoutMs?: number | undefined;
  /** A longer wait is thrown as a `Pause`. Default: 10,000. */
  readonly maxWaitMs?: number | undefined;
  /** Told of each request that cannot be repeated, and may or may not have taken effect. */
  readonly onDoubt?: (() => void) | undefined;
}

/** How long a response's Retry-After asks for, in seconds or as a date. */
export function retryAfterMs({ headers }: Pick<Response, 'headers'>, nowMs: number): number | undefined {
  const text = headers.get('retry-after')?.trim() ?? '';
  const waitMs = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1_000 : Date.parse(text) - nowMs;
  return Number.isFinite(waitMs) ? Math.max(0, waitMs) : undefined;
}

async function attempt(call: Call, options: FetchOptions): Promise<Response> {
  const { breaker, allowHosts, signal, timeoutMs = 60_000 } = options;
  const authenticator = options.authenticator?.origin === call.url.origin ? options.authenticator : undefined;
  const once = async (): Promise<Response> => {
    const signed = { ...call, headers: new Headers(call.headers) };
    await authenticator?.sign(signed);
    const sending = (): Promise<Response> => send(signed, { allowHosts, signal, timeoutMs });
    return breaker === undefined ? sending() : throughBreaker(breaker, call.url, sending);
  };
  const response = await once();
  if (response.status !== 401 || !authenticator?.forget) return response;
  authenticator.forget();
  return once();
}

/** A throttled request was not acted on, so it is sent again whatever its method. */
async function throttleOf(
  response: Response,
  backoffMs: number,
  options: FetchOptions,
): Promise<number | undefined> {
  const own = response.status >= 400 ? await options.waitAfter?.(response.clone()) : undefined;
  return (
    own ?? (response.status === 429 ? (retryAfterMs(response, options.clock.now()) ?? backoffMs) : undefined)
  );
}

async function withRetries(call: Call, options: FetchOptions): Promise<Response> {
  const { clock, signal, attempts = 4, maxWaitMs = 10_000 } = options;
  const { method, url, headers } = call;
  const isRepeatable =
    IDEMPOTENT.has(method) || headers.has('idempotency-key') || options.isRepeatable?.(method, url) === true;

  for (let made = 1; ; made++) {
    const backoffMs = FIRST_BACKOFF_MS * 2 ** (made - 1) * (0.5 + Math.random() / 2);
    const result = await attempt(call, options).catch((error: unknown) => {
      if (error instanceof Unanswered) return error;
      throw error;
    });
    const isAnswer = result instanceof Response;
    const throttleMs = isAnswer && attempts > 1 ? await throttleOf(result, backoffMs, options) : undefined;
    if (throttleMs === undefined) {
      if (isAnswer && !isTransient(result)) return result;
      const isInDoubt = !isRepeatable && (isAnswer || result.mayHaveArrived);
      if (isInDoubt) options.onDoubt?.();
      if (isInDoubt || made >= attempts) return isAnswer ? result : Promise.reject(result);
    }

    const waitMs = throttleMs ?? (isAnswer ? retryAfterMs(result, clock.now()) : undefined) ?? backoffMs;
    if (waitMs > maxWaitMs || made >= attempts)
      throw new Pause(
        `${url.host} asked for a wait of ${Math.ceil(waitMs / 1_000)} s.`,
        clock.now() + waitMs,
      );
    await clock.sleep(waitMs, signal);
  }
}

/** A read is followed anywhere that the guard allows, without its headers. A write is followed only within its origin. */
function redirected(call: Call, { status, headers }: Response): Call | undefined {
  const location = headers.get('location');
  if (!REDIRECTS.has(status) || location === null || !URL.canParse(location, call.url.href)) return undefined;
  const url = new URL(location, call.url);
  const isRead = call.method === 'GET' || call.method === 'HEAD';
  if (url.origin === call.url.origin) return isRead || status >= 307 ? { ...call, url } : undefined;
  return isRead ? { ...call, url, headers: new Headers() } : undefined;
}

export function createFetch(shared: FetchOptions): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const options = init?.signal
      ? { ...shared, signal: AbortSignal.any([shared.signal, init.signal]) }
      : shared;
    const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
    const headers = new Headers(request.headers);
    if (!headers.has('user-agent')) headers.set('user-agent', 'Muster');

    const follows = request.redirect === 'follow' && options.attempts !== 1;
    let call: Call = { method: request.method, url: new URL(request.url), headers, body };
    for (let hops = 0; ; hops++) {
      const response = await withRetries(call, options);
      const next = follows && hops < MAX_REDIRECTS && redirected(call, response);
      if (!next) return response;
      call = next;
    }
  };
}
