/** Chooses the deployment that a command talks to. */
import { randomUUID } from 'node:crypto';
import { quote } from '../../shared/checks/shell.js';
import { messageOf, MusterError } from '../../shared/errors.js';
import { readEnvironment } from '../../shared/env-file.js';
import { parseSettings, type Settings } from '../../shared/settings.js';
import { MusterClient } from '../sdk/index.js';
import type { Host, RunningServer, Server } from './host.js';
import { dataDirOf, logger, spareFolder, startAnnounced } from './local-server.js';
import { requireModel } from './model-setup.js';
import { say } from './output/terminal.js';
import { currentProfileName, isSameUrl, readProfile } from './profile.js';

export interface ClientFlags {
  readonly data?: string;
  readonly profile?: string;
  readonly json?: boolean;
}

/** What a command will do: read or record something, set a known task moving, start a new one, or start one and leave. */
export type Purpose = 'look' | 'move' | 'start' | 'detach';

export interface Connection {
  readonly client: MusterClient;
  readonly settings: Settings;
  /** The server in this process, if there is one. Its work stops when the command ends. */
  readonly own?: Server;
  /** Whether its server runs no agents, or may stop at any moment. Only the purpose `look` gets such a one. */
  readonly isOnlyForLooking?: boolean;
  /** Its folder has only a copy of the live definitions, with version numbers of its own. */
  readonly isSpare?: boolean;
  /** The flags by which a later command reaches the same tasks. */
  readonly flags: readonly string[];
}

const MAX_SPARE_FOLDERS = 16;
const ISSUED_KEY = /^muster_[a-z0-9-]+_(key|session)_[0-9a-f]+_/;

/** Tries `--profile`, MUSTER_URL, the saved profile, a running local server and then this process, and says which it took. */
export async function withConnection<Result>(
  host: Host,
  flags: ClientFlags,
  purpose: Purpose,
  use: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings();
  const connection =
    (await findConnection(host, settings, flags, purpose)) ??
    withProfileFlag(await toOwnProcess(host, settings, flags.data, purpose), flags.profile);
  return using(connection, use);
}

export const readSettings = (): Settings => parseSettings(readEnvironment());

/** A deployment that runs without this command, if there is one. */
export async function findConnection(
  host: Host,
  settings: Settings,
  { data, profile }: ClientFlags,
  purpose: Purpose,
): Promise<Connection | undefined> {
  const named = profile === undefined ? undefined : toProfile(profile, settings);
  const isLocal = settings.localMode || (data ?? profile) !== undefined;
  const connection =
    named ??
    (isLocal ? undefined : await toRemote(host, settings)) ??
    (await toRunningServer(host, settings, data, purpose));
  return connection && withProfileFlag(connection, profile);
}

function withProfileFlag(connection: Connection, profile: string | undefined): Connection {
  // A spare folder is named by --data, which says all that --profile local would.
  return profile === undefined || connection.flags.length > 0
    ? connection
    : { ...connection, flags: ['--profile', profile] };
}

/** Stops this process's server afterwards, and gives up as soon as that server's store fails. */
export async function using<Result>(
  connection: Connection,
  use: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const { own } = connection;
  if (!own) return use(connection);
  try {
    return await Promise.race([use(connection), own.failed.then((error) => Promise.reject(error))]);
  } finally {
    await own.stop();
  }
}

export function connectionTo(own: Server, settings: Settings, flags: readonly string[] = []): Connection {
  return { client: new MusterClient({ url: own.url, apiKey: own.adminKey }), settings, own, flags };
}

/** A profile that the command line names goes with its own key, whatever the environment holds. */
function toProfile(name: string, settings: Settings): Connection | undefined {
  const { url, key } = readProfile(name) ?? {};
  if (url === undefined) return undefined;
  say(`Using ${url}, from the saved profile "${name}".`, 'dim');
  return { client: new MusterClient({ url, apiKey: key }), settings, flags: [] };
}

async function toRemote(host: Host, settings: Settings): Promise<Connection | undefined> {
  const name = settings.profile ?? currentProfileName();
  const profile = settings.url && settings.apiKey ? undefined : readProfile(name);
  const url = settings.url ?? profile?.url;
  if (url === undefined) return undefined;

  // A saved key goes only to the address that it was saved for.
  const isHere = (other: { url: string }): boolean => isSameUrl(other.url, url);
  const apiKey = settings.apiKey ?? (profile && isHere(profile) ? profile.key : undefined);
  const running = apiKey ? undefined : (await host.findServers()).find(isHere);
  const client = apiKey ? new MusterClient({ url, apiKey }) : running && clientOf(host, running);
  if (!client) {
    throw new MusterError('bad_settings', `MUSTER_URL is ${url}, but there is no key. Set MUSTER_API_KEY.`);
  }
  say(`Using ${url}, from ${settings.url ? 'MUSTER_URL' : `the saved profile "${name}"`}.`, 'dim');
  return { client, settings, flags: [] };
}

async function toRunningServer(
  host: Host,
  settings: Settings,
  data: string | undefined,
  purpose: Purpose,
): Promise<Connection | undefined> {
  const dataDir = dataDirOf(data, settings);
  // Another command's server may stop at any moment, so it is given no work.
  const servers = (await host.findServers()).filter(({ transient }) => !transient || purpose === 'look');
  const server =
    servers.find(({ data_dir }) => data_dir === dataDir) ??
    servers.find(({ transient }) => !transient && data === undefined);
  if (!server) return undefined;

  say(`Using the running local server at ${server.url}.`, 'dim');
  return {
    client: clientOf(host, { ...server, api_key: issuedKeyIn(settings) ?? server.api_key }),
    settings,
    isOnlyForLooking: server.transient,
    flags: data === undefined ? [] : dataFlag(dataDir),
  };
}

/** A key from `muster keys create` chooses a project and a role, so a local server's own must not stand in for it. */
export function issuedKeyIn({ apiKey, url }: Settings): string | undefined {
  return url === undefined && apiKey && ISSUED_KEY.test(apiKey) ? apiKey : undefined;
}

/** Looks for the server before every request: once it has gone, any program may have taken its port. */
function clientOf(host: Host, { url, api_key }: RunningServer): MusterClient {
  return new MusterClient({
    url,
    apiKey: api_key,
    async fetch(target, init) {
      const servers = await host.findServers();
      if (!servers.some((server) => server.url === url)) throw new Error('its server has stopped');
      return fetch(target, init);
    },
  });
}

async function toOwnProcess(
  host: Host,
  given: Settings,
  data: string | undefined,
  purpose: Purpose,
): Promise<Connection> {
  if (purpose === 'detach')
    throw new MusterError(
      'invalid_input',
      '--detach needs a server to leave the task to. Start one with: muster serve',
    );
  const idle = purpose === 'look';
  // MUSTER_API_KEY may be another deployment's, and this server's key is written into its note.
  const settings = { ...(idle ? given : await requireModel(given)), apiKey: randomUUID() };
  const home = dataDirOf(data, settings);
  const issuedKey = issuedKeyIn(given);

  for (let spare = 0; ; spare++) {
    const dataDir = spare === 0 ? home : spareFolder(home, spare);
    const options = { port: 0, dataDir, settings, logger, idle };
    try {
      const server = await (idle ? host.startServer(options) : startAnnounced(host, options, true));
      say(`Using its own process, with the data folder ${dataDir}.`, 'dim');
      const flags = spare === 0 && data === undefined ? [] : dataFlag(dataDir);
      const own = { ...server, adminKey: issuedKey ?? server.adminKey };
      const connection = {
        ...connectionTo(own, settings, flags),
        isOnlyForLooking: idle,
        isSpare: spare > 0,
      };
      if (spare > 0) await borrowDefinitions(host, home, connection.client);
      return connection;
    } catch (error) {
      // A folder has one owner. A new task needs nothing in it but an issued key, so it can run beside that owner.
      const isTaken = error instanceof MusterError && error.code === 'folder_in_use';
      if (!isTaken || purpose !== 'start' || issuedKey || spare === MAX_SPARE_FOLDERS) throw error;
    }
  }
}

/** A task in a spare folder is to have the agents that it would have had at home. */
async function borrowDefinitions(host: Host, home: string, client: MusterClient): Promise<void> {
  try {
    const owner = (await host.findServers()).find(({ data_dir }) => data_dir === home);
    if (!owner) throw new Error('another command has that folder');
    await (await import('./definitions/copy.js')).copyDefinitions(clientOf(host, owner), client);
  } catch (error) {
    say(`Any agents of your own in ${home} are not used for this task: ${messageOf(error)}.`, 'yellow');
  }
}

function dataFlag(dataDir: string): string[] {
  return ['--data', quote(dataDir)];
}
