/**
 * A package manager's only way out: a proxy on loopback that serves two made-up hosts, and no others.
 * It adds the real registry's token itself, so no manager, lockfile, log or cache ever holds it.
 */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { hasCode } from '../errors.js';
import type { Asking } from './upstream.js';

export interface Answer {
  readonly type: string;
  readonly body: string | AsyncIterable<Uint8Array>;
}

/** Answers for one made-up host. Undefined means that there is no such thing. */
export interface Mirror {
  readonly host: string;
  answer(path: string, asking: Asking): Promise<Answer | undefined>;
}

export interface Gateway {
  /** With a password, since others on this machine can reach the port. */
  readonly proxyUrl: string;
  /** What first went wrong with a real registry, which a manager would report only as a status. */
  readonly fault: () => Error | undefined;
  readonly refusedHosts: ReadonlySet<string>;
}

export async function withGateway<Result>(
  mirrors: readonly Mirror[],
  work: (gateway: Gateway) => Promise<Result>,
): Promise<Result> {
  const password = randomUUID();
  const credentials = `Basic ${Buffer.from(`muster:${password}`).toString('base64')}`;
  const tunnels = new Set<Duplex>();
  const refusedHosts = new Set<string>();
  const closing = new AbortController();
  let fault: Error | undefined;

  function mirrorFor({ socket, headers }: IncomingMessage, url: URL | null): Mirror | undefined {
    if (!tunnels.has(socket) && headers['proxy-authorization'] !== credentials) return undefined;
    const mirror = mirrors.find(({ host }) => host === url?.host);
    if (!mirror && url) refusedHosts.add(url.host);
    return mirror;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '', `http://${request.headers.host ?? ''}`);
    const mirror = mirrorFor(request, url);
    if (!mirror || !url || !/^(GET|HEAD)$/.test(request.method ?? ''))
      return void response.writeHead(403).end();

    const answer = await mirror.answer(url.pathname, {
      accept: request.headers.accept,
      signal: closing.signal,
    });
    if (!answer) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': answer.type });
    await pipeline(typeof answer.body === 'string' ? [answer.body] : answer.body, response).catch(
      (error: unknown) => {
        // Any other is a manager that hung up, as it may once it has read enough.
        if (hasCode(error, 'sandbox_unavailable')) fault ??= error;
      },
    );
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      fault ??= error as Error;
      response.writeHead(502).end();
    });
  });
  // Some managers tunnel even plain HTTP. The tunnel leads back to this server.
  server.on('connect', (request: IncomingMessage, socket: Duplex) => {
    socket.on('error', () => socket.destroy());
    if (!mirrorFor(request, URL.parse(`http://${request.url ?? ''}`)))
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    tunnels.add(socket);
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    server.emit('connection', socket);
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const proxyUrl = `http://muster:${password}@127.0.0.1:${(server.address() as AddressInfo).port}`;
    return await work({ proxyUrl, refusedHosts, fault: () => fault });
  } finally {
    closing.abort();
    server.close().closeAllConnections();
    for (const socket of tunnels) socket.destroy();
  }
}
