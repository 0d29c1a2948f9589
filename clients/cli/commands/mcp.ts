import { resolve } from 'node:path';
import { MusterError } from '../../../shared/errors.js';
import type { McpServerRequest } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { shorten } from '../output/format.js';
import { take } from '../output/list.js';
import { printJson, say } from '../output/terminal.js';
import { reportList, withClient } from './report.js';

interface AddFlags extends ClientFlags {
  readonly url?: string;
  readonly header?: string[];
  readonly env?: string[];
  readonly project?: string[];
  readonly tool?: string[];
  readonly repeatable?: string[];
  readonly root?: string;
  readonly timeout?: number;
}

/** No message quotes a pair, since a shell may have put the secret itself in it. */
function pairsIn(given: readonly string[], separator: string, flag: string): Record<string, string> {
  return Object.fromEntries(
    given.map((pair) => {
      const at = pair.indexOf(separator);
      if (at < 1)
        throw new MusterError('invalid_input', `Give ${flag} as 'NAME${separator}VALUE', in single quotes.`);
      return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
    }),
  );
}

export function add(host: Host, flags: AddFlags, name: string, command: string[]): Promise<number> {
  const request: McpServerRequest = {
    url: flags.url,
    headers: flags.header && pairsIn(flags.header, ':', '--header'),
    // Its relative paths were typed here.
    ...(command.length > 0 && { command, cwd: process.cwd() }),
    env: flags.env && pairsIn(flags.env, '=', '--env'),
    projects: flags.project,
    tools: flags.tool,
    repeatable: flags.repeatable,
    paths: flags.root === undefined ? undefined : { root: resolve(flags.root) },
    timeout_seconds: flags.timeout,
  };
  return withClient(host, flags, async (client) => {
    const server = await client.putMcpServer(name, request);
    if (flags.json) await printJson(server);
    else say(`Saved ${name}. To give an agent all its tools, put "${name}__*" among the agent's tools.`);
  });
}

export function list(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, (client) => take(Infinity, (page) => client.iterateMcpServers(page)), {
    headings: ['NAME', 'TRANSPORT', 'PROJECTS', 'WHERE'],
    rowOf: ({ name, transport, settings }) => [
      name,
      transport,
      settings?.projects.join(',') ?? '',
      shorten(settings?.url ?? settings?.command?.join(' ') ?? '', 80),
    ],
    ifEmpty: 'There are no MCP servers. See: muster mcp add --help',
  });
}

export function remove(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const deletion = await client.deleteMcpServer(name);
    if (flags.json) await printJson(deletion);
    else say(`Removed ${name}.`);
  });
}
