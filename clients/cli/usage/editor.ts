import { Argument, Option } from 'commander';
import { text } from '../input/flags.js';
import { withDeploymentFlags, withExamples, type Definer } from './define.js';

const EDITOR_NAMES = ['claude-code', 'codex', 'cursor', 'opencode', 'vscode'] as const;

export type EditorName = (typeof EDITOR_NAMES)[number];

export function defineEditor({ group }: Definer): void {
  const { define, defineClient } = group('editor', "let an editor's agent use Muster, as an MCP server");

  withExamples(
    defineClient(
      'settings',
      "print what to add to an editor's settings",
      async () => (await import('../editor/settings.js')).settings,
    )
      .addArgument(new Argument('<editor>', 'whose settings').choices(EDITOR_NAMES))
      .addOption(
        new Option('--url <url>', 'connect to this deployment by HTTP (default: by stdio)')
          .argParser(text)
          .conflicts(['profile', 'data']),
      ),
    'muster editor settings claude-code',
    'muster editor settings vscode --url http://127.0.0.1:7411',
  );
  withExamples(
    withDeploymentFlags(
      define(
        'serve',
        'speak MCP on stdin and stdout, until the editor hangs up',
        async () => (await import('../editor/serve.js')).serve,
      ).option(
        '--root <dir>',
        'the folder that the agent may send from and save into (default: this one)',
        text,
      ),
    ),
    'muster editor serve',
    'muster editor serve --profile work --root ~/src/shop',
  );
}
