import { once } from 'node:events';
import { createServer, get, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { withGateway, type Gateway } from '../../shared/environments/gateway.js';
import { NPM_MIRROR, NpmMirror } from '../../shared/environments/npm-mirror.js';

async function mirrorOf(listener: RequestListener): Promise<NpmMirror> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const npm = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    authorization: undefined,
  };
  return new NpmMirror({ npm, pypi: npm, npmScopes: new Map() });
}

/** Asks as a manager does, and resolves once the exchange is over, however it ended. */
function download(
  { proxyUrl }: Gateway,
  path: string,
  onData: (response: IncomingMessage) => void = () => {},
) {
  const { hostname, port, username, password } = new URL(proxyUrl);
  const headers = { 'proxy-authorization': `Basic ${btoa(`${username}:${password}`)}` };
  return new Promise((resolve) =>
    get({ hostname, port, path: NPM_MIRROR + path, headers, agent: false }, (response) =>
      response.on('data', () => onData(response)).on('error', () => {}),
    )
      .on('error', () => {})
      .on('close', resolve),
  );
}

it.each(['a/-/a-1.0.0.tgz', 'a'])('blames the registry if it breaks off halfway through %s', async (path) => {
  const mirror = await mirrorOf((_, response) => {
    response.writeHead(200, { 'content-length': 100 }).write('half', () => response.socket!.end());
  });

  await withGateway([mirror], async (gateway) => {
    await download(gateway, path);

    await expect.poll(gateway.fault).toMatchObject({
      code: 'sandbox_unavailable',
      retryable: true,
      message: expect.stringMatching(/The registry at 127.0.0.1:\d+ broke off/),
    });
  });
});

it('blames nobody if the manager hangs up', async () => {
  let released: Promise<unknown> | undefined;
  const mirror = await mirrorOf((_, response) => {
    const timer = setInterval(() => response.write('more'), 1);
    released = once(response, 'close').then(() => clearInterval(timer));
  });

  await withGateway([mirror], async (gateway) => {
    await download(gateway, 'a/-/a-1.0.0.tgz', (response) => response.destroy());
    await released;

    expect(gateway.fault()).toBeUndefined();
  });
});
