/** One request behind the address guard, with its answer read whole. */
import { Agent, fetch } from 'undici';
import { hasCode, messageOf } from '../../errors.js';
import { guardUrl } from '../../web/address-guard.js';
import { isAllowedHost } from '../../web/allowed-hosts.js';
import { AdapterError } from '../errors.js';

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
/** With these, no byte of the request has left. */
const NOT_CONNECTED = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
]);

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body: Uint8Array | undefined;
}

export interface SendOptions {
  readonly allowHosts: readonly string[];
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

/** No answer came. A message names only the host, since a path may be a secret. */
export class Unanswered extends AdapterError {
  constructor(
    message: string,
    readonly mayHaveArrived: boolean,
  ) {
    super(message, { retryable: true });
  }
}

/** One pool for the allowed hosts and one for the rest, whose look-up refuses private addresses. */
const pools = new Map<boolean, Agent>();

function poolFor(url: URL, allowHosts: readonly string[]): Agent {
  const lookup = guardUrl(url, allowHosts);
  const isAllowed = isAllowedHost(url, allowHosts);
  if (url.protocol === 'http:' && !isAllowed)
    throw new AdapterError(`${url.host} is not in MUSTER_ALLOW_HOSTS, so plain HTTP is refused.`, {
      remedy: 'Use https.',
    });
  const pool = pools.get(isAllowed) ?? new Agent({ connect: { lookup } });
  pools.set(isAllowed, pool);
  return pool;
}

async function bytesOf(body: AsyncIterable<Uint8Array>, host: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > MAX_RESPONSE_BYTES)
      throw new AdapterError(`${host} answered with more than ${MAX_RESPONSE_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function send({ method, url, headers, body }: Call, options: SendOptions): Promise<Response> {
  const timeout = AbortSignal.timeout(options.timeoutMs);
  try {
    const answer = await fetch(url, {
      method,
      headers: [...headers],
      body: body ?? null,
      redirect: 'manual',
      dispatcher: poolFor(url, options.allowHosts),
      signal: AbortSignal.any([options.signal, timeout]),
    });
    const { status, statusText } = answer;
    const bytes = answer.body && (await bytesOf(answer.body as AsyncIterable<Uint8Array>, url.host));
    const response = new Response(bytes?.length ? bytes : null, {
      status,
      statusText,
      headers: [...answer.headers],
    });
    return Object.defineProperty(response, 'url', { value: url.href });
  } catch (error) {
    options.signal.throwIfAborted();
    if (error instanceof AdapterError) throw error;
    const cause = (error as Error).cause ?? error;
    if (hasCode(cause, 'forbidden')) throw new AdapterError(cause.message);
    if (timeout.aborted)
      throw new Unanswered(`${url.host} did not answer in ${options.timeoutMs / 1_000} s.`, true);
    const { code = '' } = cause as { code?: string };
    throw new Unanswered(
      `${url.host} could not be reached: ${messageOf(cause) || code}.`,
      !NOT_CONNECTED.has(code),
    );
  }
}
