import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { httpFetch, type Accepted } from '../../shared/models/http-fetch.js';

it.each([
  ['reuses its connection to an ordinary server', 'nginx', 1],
  ['never reuses a connection that llama.cpp may be closing', 'llama.cpp', 3],
])('%s', async (_, name, expected) => {
  let connections = 0;
  const server = createServer((_request, response) => response.setHeader('server', name).end('ok'));
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  for (let call = 0; call < 3; call++) {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await text(((await httpFetch(url, { headers: new Headers() })) as Accepted).message);
    await nextTurn();
  }

  expect(connections).toBe(expected);
});

it.each(['101 Switching Protocols', '099 Odd', '700 Odd'])('rejects an answer of %s', async (status) => {
  const server = createServer(({ socket }) => socket.end(`HTTP/1.1 ${status}\r\n\r\n`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  await expect(httpFetch(url, { headers: new Headers() })).rejects.toThrow('status');
});
