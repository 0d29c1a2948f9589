import type { LookupFunction } from 'node:net';
import { promisify } from 'node:util';
import { convert } from 'html-to-text';
import { Agent, fetch, type Response } from 'undici';
import { messageOf, MusterError } from '../errors.js';
import { guardUrl } from './address-guard.js';
import { bareHostOf } from './allowed-hosts.js';

const MAX_REDIRECTS = 5;
const MAX_BYTES = 2 * 1024 * 1024;
const TIMEOUT_MS = 30_000;

export interface FetchOptions {
  readonly allowHosts: readonly string[];
  readonly signal: AbortSignal;
  /** Default: the system's. */
  readonly lookup?: LookupFunction;
}

export interface Page {
  readonly url: string;
  readonly text: string;
  /** Every address that was asked, from the first to `url`. */
  readonly hops: readonly string[];
  /** False if a server on the way said not to reuse its answer. */
  readonly may_be_kept: boolean;
}

/** Whether the guard would let each of these through now. It looks their names up, and connects to none. */
export async function mayReach(addresses: readonly string[], options: FetchOptions): Promise<boolean> {
  try {
    for (const url of addresses.map((address) => new URL(address))) {
      const lookup = promisify(guardUrl(url, options.allowHosts, options.lookup));
      await lookup(bareHostOf(url), { all: true });
    }
    return true;
  } catch {
    return false;
  }
}

/** Fetches a page as text. Every hop is guarded. Whatever goes wrong is thrown as a `MusterError`. */
export async function fetchPage(address: string, options: FetchOptions): Promise<Page> {
  if (!URL.canParse(address))
    throw new MusterError('invalid_input', 'Give a whole URL, such as https://example.com/page.');
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(TIMEOUT_MS)]);
  let url = new URL(address);
  const hops: string[] = [];
  let may_be_kept = true;

  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const dispatcher = new Agent({ connect: { lookup: guardUrl(url, options.allowHosts, options.lookup) } });
    try {
      const response = await fetch(url, {
        dispatcher,
        signal,
        redirect: 'manual',
        headers: { 'user-agent': 'Muster' },
      });
      hops.push(url.href);
      may_be_kept &&= !/\bno-(store|cache)\b/i.test(response.headers.get('cache-control') ?? '');
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location) return { url: url.href, text: await readPage(response), hops, may_be_kept };
      url = new URL(location, url);
    } catch (error) {
      const cause = error instanceof MusterError ? error : ((error as Error).cause ?? error);
      throw cause instanceof MusterError
        ? cause
        : new MusterError('unavailable', `Could not fetch ${url.href}: ${messageOf(cause)}`, { cause });
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new MusterError('unavailable', `${address} redirects more than ${MAX_REDIRECTS} times.`);
}

async function readPage(response: Response): Promise<string> {
  if (!response.ok)
    throw new MusterError('unavailable', `${response.url} answered with HTTP ${response.status}.`);
  const type = response.headers.get('content-type') ?? 'text/plain';
  if (!/^text\/|json|xml|javascript/i.test(type))
    throw new MusterError('invalid_input', `${response.url} is ${type}, not text.`);

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((size += chunk.length) >= MAX_BYTES) break;
  }
  const text = decode(Buffer.concat(chunks), /charset="?([\w-]+)/i.exec(type)?.[1]);
  if (!/html/i.test(type)) return text;
  return convert(text, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [{ selector: 'img', format: 'skip' }],
  });
}

function decode(bytes: Uint8Array, charset = 'utf-8'): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}
