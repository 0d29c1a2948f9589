/** The connections of one dispatch. Each is opened when it is first needed, so a replay opens none. */
import { isDeepStrictEqual } from 'node:util';
import type { Records } from '../ports/storage.js';
import { isAllowedHost } from '../web/allowed-hosts.js';
import type { Connection } from './connection.js';
import { McpFault, type Link, type McpHost, type OnBreak } from './link.js';
import { MIN_SECRET_CHARACTERS, redactor, secretsNamedIn, withSecrets } from './secrets.js';
import { isOpenTo, NO_COMMANDS } from './server.js';
import { readServer, type Server } from './store.js';

export interface SessionOptions {
  readonly records: Records;
  readonly project: string;
  readonly allowHosts: readonly string[];
  /** Default: no secrets, and no commands. */
  readonly host: McpHost | undefined;
  readonly signal: AbortSignal;
}

function unusable({ name }: Pick<Server, 'name'>, why: string): McpFault {
  return new McpFault(`The MCP server "${name}" cannot be used. ${why}`, 'settings');
}

export class McpSessions {
  readonly #connections = new Map<string, Connection>();

  constructor(private readonly options: SessionOptions) {}

  /** The server's settings are read each time, so that one which is removed or changed is so from its next call. */
  async connectTo(name: string): Promise<Connection> {
    const { records, project, host, signal } = this.options;
    const server = await readServer(records, name);
    if (!server || !isOpenTo(server.settings, project))
      throw unusable(
        { name },
        "This project has none of that name. The deployment's owner adds one with `muster mcp add`. An integration's tools go only to agents of the publisher role.",
      );

    const held = this.#connections.get(name);
    if (held?.isUsable && isDeepStrictEqual(held.server, server)) return held;
    await held?.close();

    const secrets = this.#secretsOf(server);
    const link = this.#linkTo(server, secrets);
    const redact = redactor([...Object.values(secrets), ...(host?.otherKeys ?? [])]);
    const connection = new (await import('./connection.js')).Connection(server, redact, signal);
    this.#connections.set(name, connection);
    await connection.open(link).catch(async (error: unknown) => {
      await connection.close();
      // However it failed, no tool has been called.
      throw error instanceof McpFault && error.kind === 'unanswered'
        ? new McpFault(error.message, 'refused')
        : error;
    });
    return connection;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }

  #secretsOf(server: Server): Record<string, string> {
    const { headers, env } = server.settings;
    const names = Object.values({ ...headers, ...env }).flatMap(secretsNamedIn);
    return Object.fromEntries(
      names.map((name) => {
        const value = this.options.host?.secrets[name];
        if (value === undefined)
          throw unusable(
            server,
            `Its secret ${name} is not set. Put it in .env, or in AWS run: muster secrets set ${name}`,
          );
        if (value.length < MIN_SECRET_CHARACTERS || !/^[\x20-\x7e]+$/.test(value))
          throw unusable(
            server,
            `Its secret ${name} must be one line of at least ${MIN_SECRET_CHARACTERS} ASCII characters.`,
          );
        return [name, value];
      }),
    );
  }

  #linkTo(server: Server, secrets: Record<string, string>): (onBreak: OnBreak) => Promise<Link> {
    const { allowHosts, host } = this.options;
    const { url, headers = {}, command = [], env = {}, cwd } = server.settings;
    if (url === undefined) {
      const launch = host?.launch;
      if (!launch) throw unusable(server, NO_COMMANDS);
      return (onBreak) => launch({ command, env: withSecrets(env, secrets), cwd }, onBreak);
    }
    const address = new URL(url);
    if (
      address.protocol === 'http:' &&
      Object.keys(secrets).length > 0 &&
      !isAllowedHost(address, allowHosts)
    )
      throw unusable(
        server,
        'A secret goes over plain HTTP only to a host in MUSTER_ALLOW_HOSTS. Use https.',
      );
    return async (onBreak) =>
      (await import('./http-link.js')).httpLink(address, withSecrets(headers, secrets), allowHosts, onBreak);
  }
}
