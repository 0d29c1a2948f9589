/** The commands that lend this machine to a deployment. */
import { Option } from 'commander';
import { integer, repeated, text } from '../input/flags.js';
import { withDeploymentFlags, withExamples, type Definer } from './define.js';

const load = () => import('../commands/runner.js');

const PROFILE_FLAGS = ['program', 'allowCommands', 'checks', 'unconfined', 'timeout'];

export function defineRunners({ define, defineClient }: Definer): void {
  const runner = define(
    'runner',
    'do work here with Claude Code, Codex or OpenCode',
    async () => (await load()).runner,
  )
    .option('--name <name>', "what the deployment calls it (default: the machine's name)", text)
    .option(
      '--program <name>',
      'claude-code, codex or opencode; repeatable (default: all installed)',
      repeated,
    )
    .option('--allow-commands', 'let Claude Code and OpenCode run shell commands, unconfined')
    .option('--checks <label>', 'run the checks whose runs_on is this; repeatable', repeated)
    .option('--unconfined', "run those checks with no sandbox, to reach this machine's services")
    .option('--timeout <seconds>', 'stop a run after this long (default: 1800)', integer(1, 86_400))
    .addOption(
      new Option('--profiles <file>', 'read all of the above from YAML')
        .argParser(text)
        .conflicts(PROFILE_FLAGS),
    )
    .option('--slots <n>', 'how many runs at once', integer(1, 32), 1)
    .option('--work-dir <dir>', "where the runs' folders go (default: ~/.muster/runner)", text);
  withExamples(
    withDeploymentFlags(runner),
    'muster runner --program codex --slots 2',
    'muster runner --checks postgres --unconfined',
  );
  withExamples(
    defineClient(
      'runners',
      'list the runners, and what they are doing',
      async () => (await load()).listRunners,
    ),
    'muster runners',
  );
}
