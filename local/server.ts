import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf, MusterError } from '../shared/errors.js';
import { nextTurn } from '../shared/next-turn.js';
import type { DeploymentOptions } from './deployment.js';
import { keepDeployment, type KeptDeployment } from './keeper.js';

export interface ServerOptions extends DeploymentOptions {
  /** 0 takes any free port. */
  readonly port: number;
}

export interface LocalServer extends Pick<KeptDeployment, 'adminKey' | 'failed' | 'tidy' | 'stop'> {
  readonly url: string;
}

const HOST = '127.0.0.1';
/** Longer than clients keep an idle connection, so that it is they who close it, and never mid-request. */
const KEEP_ALIVE_MS = 65_000;

/** Serves a data folder on loopback. A port or folder that is in use is thrown as one clear `MusterError`. */
export async function startServer({ port, ...options }: ServerOptions): Promise<LocalServer> {
  const { publicUrl = port === 0 ? undefined : `http://${HOST}:${port}` } = options.settings;
  const deployment = keepDeployment({ ...options, settings: { ...options.settings, publicUrl } });
  // The port is taken first, so that a server which cannot have it starts no work.
  let admit = (): void => undefined;
  const recovered = new Promise<void>((resolve) => (admit = resolve));
  const listener = getRequestListener(
    (request) => recovered.then(nextTurn).then(() => deployment.fetch(request)),
    {
      overrideGlobalObjects: false,
    },
  );
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void listener(request, response),
  );

  async function stop(): Promise<void> {
    server.close();
    server.closeAllConnections();
    await deployment.stop();
  }

  try {
    await listen(server, port);
    await deployment.start();
  } catch (error) {
    await stop();
    throw error;
  }
  admit();
  const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return { url, adminKey: deployment.adminKey, failed: deployment.failed, tidy: deployment.tidy, stop };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen({ port, host: HOST, backlog: 2_048 }), 'listening');
  } catch (cause) {
    const reason =
      (cause as NodeJS.ErrnoException).code === 'EADDRINUSE'
        ? 'is already in use'
        : `cannot be used (${messageOf(cause)})`;
    throw new MusterError('unavailable', `Port ${port} ${reason}. Choose another with --port.`, { cause });
  }
}
