import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { listen } from '../../clients/user.js';

export interface Received {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly id: string;
  readonly body: any;
  readonly atMs: number;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly text?: string;
}

export const SOON = { timeout: 20_000, interval: 20 };

/** With the specification's own library. It throws unless one of the signatures is this secret's. */
export const verify = (secret: string, { text, headers }: Pick<Received, 'text' | 'headers'>): any =>
  new Webhook(secret).verify(text, headers as Record<string, string>);

/** An endpoint on loopback. If `answer` gives nothing, the request hangs, or `answer` writes for itself. */
export async function aReceiver(
  answer: (request: Received, response: ServerResponse) => Reply | undefined = () => ({ status: 204 }),
) {
  const received: Received[] = [];
  const url = await listen(async (incoming, response) => {
    const { headers, url: path = '' } = incoming;
    const body = await text(incoming);
    const id = String(headers['webhook-id']);
    const request = { path, headers, text: body, id, body: JSON.parse(body), atMs: Date.now() };
    received.push(request);
    const reply = answer(request, response);
    if (reply) response.writeHead(reply.status, reply.headers).end(reply.text);
  });
  async function has(count: number): Promise<Received[]> {
    await expect.poll(() => received.length, SOON).toBeGreaterThanOrEqual(count);
    return received;
  }
  return { url, received, has };
}
