import { randomUUID } from 'node:crypto';
import type { MusterClient } from '../../sdk/index.js';
import { consoleLink, openInBrowser } from '../browser.js';
import { connectionTo, findConnection, issuedKeyIn, readSettings, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { dataDirOf } from '../local-server.js';
import { print, printJson, say } from '../output/terminal.js';
import { serveUntilInterrupted } from './serve.js';

interface ConsoleFlags extends ClientFlags {
  readonly print?: boolean;
}

export async function openConsole(host: Host, flags: ConsoleFlags, taskId?: string): Promise<number> {
  const given = readSettings();
  const connection = await findConnection(host, given, flags, 'look');
  if (connection) {
    await offerLink(connection.client, flags, taskId);
    if (connection.isOnlyForLooking)
      say('Its server belongs to another command, and stops when that ends.', 'yellow');
    return EXIT.ok;
  }

  // MUSTER_API_KEY may be another deployment's, and this server's key is written into its note.
  const settings = { ...given, apiKey: randomUUID() };
  const dataDir = dataDirOf(flags.data, settings);
  return serveUntilInterrupted(host, { port: 0, dataDir, settings }, async (server) => {
    const adminKey = issuedKeyIn(given) ?? server.adminKey;
    await offerLink(connectionTo({ ...server, adminKey }, settings).client, flags, taskId);
    say(`No server was running, so this command serves ${dataDir} until you press Ctrl-C.`);
  });
}

async function offerLink(client: MusterClient, flags: ConsoleFlags, taskId?: string): Promise<void> {
  if (taskId !== undefined) await client.getTask(taskId);
  const link = await consoleLink(client, taskId);
  if (flags.json) return printJson(link);
  await print(link.url);
  say('The link works once, within ten minutes.', 'dim');
  if (!flags.print && process.stdout.isTTY) await openInBrowser(link.url);
}
