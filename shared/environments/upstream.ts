/** The only code that speaks to a real registry, and so the only code that handles its token. */
import { text } from 'node:stream/consumers';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf, MusterError } from '../errors.js';
import type { Registry } from './registries.js';

export interface Asking {
  readonly accept?: string | undefined;
  readonly signal: AbortSignal;
}

const SILENCE_MS = 120_000;
let dispatcher: EnvHttpProxyAgent | undefined;

/** Undefined if the registry has no such thing. Throws `sandbox_unavailable` if it refuses or is down. */
export async function askRegistry(
  registry: Registry,
  address: string,
  { accept = '*/*', signal }: Asking,
): Promise<Response | undefined> {
  const url = new URL(address, registry.url);
  const { authorization } = registry;
  // A registry may keep its files elsewhere. `fetch` likewise drops the header when it is redirected there.
  const isOwn = authorization !== undefined && url.origin === new URL(registry.url).origin;
  dispatcher ??= new EnvHttpProxyAgent({ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

  const headers = { accept, ...(isOwn && { authorization }) };
  // Each request gets a signal of its own, since hundreds may listen at once.
  const options = { headers, dispatcher, signal: AbortSignal.any([signal]) };
  const response = await fetch(url, options).catch((error: unknown) => {
    signal.throwIfAborted();
    const why = messageOf((error as Error).cause ?? error);
    const message = `The registry at ${url.host} cannot be reached (${why}). Check the network, or MUSTER_NPM_REGISTRY and MUSTER_PYPI_INDEX.`;
    throw new MusterError('sandbox_unavailable', message, { retryable: true });
  });
  if (response.ok) return response;

  // An error page is not passed on, since it may repeat the request's headers.
  await response.body?.cancel();
  const { status } = response;
  if (status === 404) return undefined;
  const isRefusal = status === 401 || status === 403;
  const remedy = isRefusal ? 'Check MUSTER_NPM_TOKEN or MUSTER_PYPI_TOKEN.' : 'Try again later.';
  const message = `The registry at ${url.host} answered ${status} for ${url.pathname}. ${remedy}`;
  throw new MusterError('sandbox_unavailable', message, { retryable: !isRefusal });
}

function brokenOff({ url }: Response, error: unknown): MusterError {
  const { host, pathname } = new URL(url);
  const why = messageOf((error as Error).cause ?? error);
  const message = `The registry at ${host} broke off while sending ${pathname} (${why}). Try again later.`;
  return new MusterError('sandbox_unavailable', message, { retryable: true });
}

/** Throws `sandbox_unavailable` if the registry stops short. */
export async function* bytesOf(response: Response, { signal }: Asking): AsyncGenerator<Uint8Array> {
  try {
    for await (const chunk of response.body ?? []) yield chunk as Uint8Array;
  } catch (error) {
    signal.throwIfAborted();
    throw brokenOff(response, error);
  }
}

export function textOf(response: Response, asking: Asking): Promise<string> {
  return text(bytesOf(response, asking));
}
