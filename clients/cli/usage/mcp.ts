import { integer, text } from '../input/flags.js';
import type { Definer } from './define.js';

const EXAMPLES = `
Examples:
  muster mcp add github --url https://example.com/mcp --header 'Authorization: Bearer \${MCP_GITHUB_TOKEN}'
  muster mcp add notes --root /srv/notes -- npx -y @modelcontextprotocol/server-filesystem /srv/notes`;

const each = (value: string, earlier: readonly string[] = []): string[] => [...earlier, text(value)];

export function defineMcp({ group }: Definer): void {
  const { defineClient } = group('mcp', 'add, list and remove the MCP servers that agents can use');
  const handler = (name: 'add' | 'list' | 'remove') => async () => (await import('../commands/mcp.js'))[name];

  defineClient(
    'add <name> [command...]',
    'add or replace a server: a --url, or a command after --',
    handler('add'),
  )
    .option('--url <url>', 'its streamable HTTP address', text)
    .option('--header <header>', "'Name: value', in which ${MCP_NAME} is a secret (repeatable)", each)
    .option('--env <variable>', "'NAME=value' for a command, likewise (repeatable)", each)
    .option('--project <name>', 'a project that may use it, or * (repeatable; default: default)', each)
    .option('--tool <name>', 'offer only these tools (repeatable)', each)
    .option('--repeatable <name>', 'only these tools may be called again after a crash (repeatable)', each)
    .option(
      '--root <dir>',
      "hold its path arguments to agents' permissions, as paths under this folder",
      text,
    )
    .option('--timeout <seconds>', 'for starting, and for each call (default: 60)', integer(1, 300))
    .addHelpText('after', EXAMPLES);
  defineClient('list', 'list the servers', handler('list'));
  defineClient('remove <name>', 'remove a server', handler('remove'));
}
