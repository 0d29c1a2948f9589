/** The tools that an agent's grants stand for, as the journal keeps them. A replay asks no server what it has now. */
import { excerpt } from '../domain/stored-text.js';
import { McpFault } from './link.js';
import { matchesTool, offeredName, serverOf } from './names.js';
import type { ServerSettings } from './server.js';
import type { McpSessions } from './sessions.js';

/** Providers take 128 tools, and the built-in ones need their share. */
const MAX_TOOLS = 100;
/** They are sent, and paid for, with every call. */
const MAX_LIST_BYTES = 128_000;
const MAX_DESCRIPTION_CHARACTERS = 1_000;

export interface ListedTool {
  /** As agents know it. */
  readonly name: string;
  readonly server: string;
  /** As its server knows it. */
  readonly own_name: string;
  readonly description: string;
  readonly parameters: Record<string, unknown>;
  readonly is_read_only: boolean;
  readonly is_repeatable: boolean;
  readonly paths?: ServerSettings['paths'];
}

const isAmong = (patterns: readonly string[], name: string): boolean =>
  patterns.some((pattern) => matchesTool(pattern, name));

export function isExposed({ tools }: ServerSettings, ownName: string): boolean {
  return !tools || isAmong(tools, ownName);
}

async function toolsOf(sessions: McpSessions, server: string): Promise<ListedTool[]> {
  const connection = await sessions.connectTo(server);
  const { settings } = connection.server;
  const listed = (await connection.listTools())
    .filter(({ name }) => isExposed(settings, name))
    .map(
      ({ name, description = '', inputSchema: { $schema, ...parameters }, annotations = {} }): ListedTool => {
        const { readOnlyHint = false, idempotentHint = false } = annotations;
        return {
          name: offeredName(server, name),
          server,
          own_name: name,
          description: excerpt(description, MAX_DESCRIPTION_CHARACTERS),
          parameters: { properties: {}, ...parameters },
          is_read_only: readOnlyHint,
          is_repeatable: settings.repeatable
            ? isAmong(settings.repeatable, name)
            : readOnlyHint || idempotentHint,
          paths: settings.paths,
        };
      },
    );
  // Two names may differ only in what an offered name cannot hold.
  return [...new Map(listed.map((tool) => [tool.name, tool])).values()];
}

export async function listGranted(sessions: McpSessions, grants: readonly string[]): Promise<ListedTool[]> {
  const granted: ListedTool[] = [];
  for (const server of new Set(grants.flatMap((grant) => serverOf(grant) ?? []))) {
    const tools = await toolsOf(sessions, server);
    const missing = grants.find(
      (grant) => serverOf(grant) === server && !tools.some(({ name }) => matchesTool(grant, name)),
    );
    if (missing) {
      const names = excerpt(tools.map(({ name }) => name).join(', '), 1_500) || 'none';
      throw new McpFault(
        `The MCP server "${server}" offers no tool ${missing}. It offers: ${names}.`,
        'settings',
      );
    }
    granted.push(...tools.filter(({ name }) => isAmong(grants, name)));
  }

  const bytes = Buffer.byteLength(JSON.stringify(granted));
  if (granted.length > MAX_TOOLS || bytes > MAX_LIST_BYTES)
    throw new McpFault(
      `The agent has ${granted.length} MCP tools in ${bytes} bytes, and may have ${MAX_TOOLS} in ${MAX_LIST_BYTES}. Grant it fewer.`,
      'settings',
    );
  return granted;
}
