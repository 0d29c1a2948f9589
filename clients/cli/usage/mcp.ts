import { integer, repeated, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

export function defineMcp({ group }: Definer): void {
  const { defineClient } = group('mcp', 'manage the MCP servers that agents can use');
  const handler = (name: 'add' | 'list' | 'remove') => async () => (await import('../commands/mcp.js'))[name];

  withExamples(
    defineClient(
      'add <name> [command...]',
      'add or replace a server: a --url, or a command after --',
      handler('add'),
    )
      .option('--url <url>', 'its streamable HTTP address', text)
      .option('--header <header>', "'Name: value', in which ${MCP_NAME} is a secret (repeatable)", repeated)
      .option('--env <variable>', "'NAME=value' for a command, likewise (repeatable)", repeated)
      .option('--project <name>', 'a project that may use it, or * (repeatable; default: default)', repeated)
      .option('--tool <name>', 'offer only these tools (repeatable)', repeated)
      .option(
        '--repeatable <name>',
        'only these tools may be called again after a crash (repeatable)',
        repeated,
      )
      .option(
        '--root <dir>',
        "hold its path arguments to agents' permissions, as paths under this folder",
        text,
      )
      .option('--timeout <seconds>', 'for starting, and for each call (default: 60)', integer(1, 300)),
    "muster mcp add github --url https://example.com/mcp --header 'Authorization: Bearer ${MCP_GITHUB_TOKEN}'",
    'muster mcp add notes --root /srv/notes -- npx -y @modelcontextprotocol/server-filesystem /srv/notes',
  );
  withExamples(defineClient('list', 'list the servers', handler('list')), 'muster mcp list');
  withExamples(
    defineClient('remove <name>', 'remove a server', handler('remove')),
    'muster mcp remove notes',
  );
}
