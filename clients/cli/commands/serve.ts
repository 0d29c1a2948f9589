import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, MusterError } from '../../../shared/errors.js';
import { consoleLink } from '../browser.js';
import { connectionTo, readSettings } from '../connection.js';
import { watchDefinitions } from '../definitions/watch.js';
import { EXIT, interruption } from '../exit.js';
import type { Host, Server, ServerOptions } from '../host.js';
import { dataDirOf, logger, startAnnounced } from '../local-server.js';
import { modelProblem } from '../model-setup.js';
import { print, say } from '../output/terminal.js';

interface ServeFlags {
  readonly port: number;
  readonly data?: string;
  readonly agents?: string;
}

export async function serve(host: Host, { port, data, agents }: ServeFlags): Promise<number> {
  const settings = readSettings();
  const dataDir = dataDirOf(data, settings);
  const folder = resolve(agents ?? join(dataDir, 'agents'));
  if (agents !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new MusterError('invalid_input', `--agents ${agents} is not a folder. Make it first.`);
  return serveUntilInterrupted(host, { port, dataDir, settings }, async (server) => {
    const key = settings.apiKey ? 'the value of MUSTER_API_KEY' : `in ${await host.adminKeyPath(dataDir)}`;
    await print(
      `Muster is serving ${server.url}\nIts data is in ${dataDir}\nIts key is ${key}\nIt watches ${folder} for agents`,
    );
    void watchDefinitions({ folder, dataDir, url: server.url, apiKey: server.adminKey }, interruption());
    // A server that cannot store a link, as on a full disk, is still of use.
    await consoleLink(connectionTo(server, settings).client).then(
      ({ url }) =>
        print(
          `Its console is at ${url}\nThat link works once, within ten minutes. For another, run: muster console`,
        ),
      (error: unknown) => say(`It could not make a link to the console. ${messageOf(error)}`, 'yellow'),
    );
  });
}

/** Serves a data folder where other commands can find it. Throws if its store fails. */
export async function serveUntilInterrupted(
  host: Host,
  options: Omit<ServerOptions, 'logger'>,
  greet: (server: Server) => Promise<void>,
): Promise<number> {
  const interrupted = once(interruption(), 'abort').then(() => undefined);
  const server = await startAnnounced(host, { ...options, logger }, false);
  try {
    await greet(server);
    const problem = modelProblem(options.settings);
    if (problem) say(`It cannot run tasks yet. ${problem}`, 'yellow');

    const failure = await Promise.race([interrupted, server.failed]);
    if (failure) throw failure;
    return EXIT.ok;
  } finally {
    await server.stop();
  }
}
