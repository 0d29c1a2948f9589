/** One guarded POST: no redirect is followed, and both its time and what is read of its answer are bounded. */
import { request as requestHttp, type IncomingMessage } from 'node:http';
import { request as requestHttps } from 'node:https';
import type { LookupFunction } from 'node:net';
import { hasCode, messageOf, MusterError } from '../errors.js';
import { guardUrl } from '../web/address-guard.js';
import { isAllowedHost } from '../web/allowed-hosts.js';
import type { Outcome } from './delivery.js';

export const ATTEMPT_TIMEOUT_MS = 10_000;
const REPLY_BYTES = 256;

export interface Reach {
  readonly allowHosts: readonly string[];
  /** Default: the system's. */
  readonly lookup?: LookupFunction;
  /** Default: `ATTEMPT_TIMEOUT_MS`. */
  readonly timeoutMs?: number;
}

export interface Answer {
  readonly status: number;
  readonly reply: string;
  readonly retryAfterMs: number | undefined;
}

/** Throws `forbidden` for a URL that may not be sent to, and gives the look-up that judges its name. */
export function guard(url: URL, { allowHosts, lookup }: Reach): LookupFunction {
  const guarded = guardUrl(url, allowHosts, lookup);
  if (url.protocol === 'https:' || isAllowedHost(url, allowHosts)) return guarded;
  throw new MusterError('forbidden', 'Use https. Only hosts in MUSTER_ALLOW_HOSTS may use plain HTTP.');
}

function retryAfterMsOf({ headers: { 'retry-after': value = '' } }: IncomingMessage): number | undefined {
  const ms = /^\d+$/.test(value) ? Number(value) * 1_000 : Date.parse(value) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** The status is the answer, so a body that stalls or breaks off changes nothing. */
async function startOf(response: IncomingMessage): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of response) {
      bytes = Buffer.concat([bytes, chunk as Buffer]);
      if (bytes.length >= REPLY_BYTES) break;
    }
  } catch {
    // What has come so far is kept.
  }
  return bytes.toString('utf8', 0, REPLY_BYTES);
}

export async function post(
  url: URL,
  message: { readonly headers: Readonly<Record<string, string>>; readonly body: string },
  reach: Reach,
  stopping: AbortSignal,
): Promise<Answer> {
  const { timeoutMs = ATTEMPT_TIMEOUT_MS } = reach;
  const send = url.protocol === 'https:' ? requestHttps : requestHttp;
  // Each attempt has a connection of its own, so each is judged on the address that it really reaches.
  const options = { method: 'POST', headers: message.headers, agent: false, lookup: guard(url, reach) };
  const request = send(url, { ...options, signal: stopping });
  const late = new Error(`it did not answer within ${timeoutMs / 1_000} s`);
  const timer = setTimeout(() => request.destroy(late), timeoutMs);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // Node gives neither a response nor an error for a 101.
      request.on('close', () => reject(new Error('the connection closed with no answer')));
      request.on('response', resolve).on('error', reject).end(message.body);
    });
    const retryAfterMs = retryAfterMsOf(response);
    return { status: response.statusCode ?? 0, reply: await startOf(response), retryAfterMs };
  } finally {
    clearTimeout(timer);
    request.destroy();
  }
}

/** What to make of an error from `post`. It names the host alone, since the rest of a URL may be a secret. */
export function unanswered({ host }: URL, cause: unknown): Outcome {
  const isRefused = hasCode(cause, 'forbidden');
  const reason = messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
  const error = isRefused ? reason : `${host} could not be reached: ${reason.trim().slice(0, 200)}.`;
  const remedy = isRefused
    ? 'Use a public https address, or add the host to MUSTER_ALLOW_HOSTS.'
    : 'See that it is running, and that this deployment can reach it.';
  return { status: null, reply: '', failure: { error, remedy, then: 'retry' } };
}
