import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPClientTransport, type FetchLike } from '@modelcontextprotocol/client';
import { Agent, fetch, type RequestInit } from 'undici';
import { guardUrl } from '../web/address-guard.js';
import { MAX_MESSAGE_BYTES, tooLarge, type Link, type OnBreak } from './link.js';

const GOODBYE_MS = 1_000;

async function* bounded(body: AsyncIterable<Uint8Array>, onBreak: OnBreak): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of body) {
      if ((bytes += chunk.length) > MAX_MESSAGE_BYTES) throw tooLarge();
      yield chunk;
    }
  } catch (error) {
    onBreak(error as Error);
    throw error;
  }
}

/** Streamable HTTP behind the address guard. The SDK follows a redirect only within the origin, so the headers stay there. */
export function httpLink(
  url: URL,
  headers: Readonly<Record<string, string>>,
  allowHosts: readonly string[],
  onBreak: OnBreak,
): Link {
  const dispatcher = new Agent({ connect: { lookup: guardUrl(url, allowHosts) } });

  const guardedFetch: FetchLike = async (target, init = {}) => {
    if (new URL(target).origin !== url.origin) throw new Error('It pointed to another host.');
    // Muster takes no unprompted messages, so it opens a stream only to resume an answer.
    if (init.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
      return new Response(null, { status: 405 });
    const response = await fetch(target, { ...(init as RequestInit), dispatcher, redirect: 'manual' });
    const body = response.body && bounded(response.body as AsyncIterable<Uint8Array>, onBreak);
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };

  const transport = new StreamableHTTPClientTransport(url, { fetch: guardedFetch, requestInit: { headers } });
  return {
    transport,
    async close() {
      const goodbye = transport.terminateSession().catch(() => undefined);
      await Promise.race([goodbye, sleep(GOODBYE_MS, undefined, { ref: false })]);
      await transport.close();
      await dispatcher.destroy();
    },
  };
}
