/** The commands that fit `muster` to a person's shell and to several deployments. */
import { Argument, type Command } from 'commander';
import type { Host } from '../host.js';
import { JSON_FLAG, withExamples, type Define, type Definer } from './define.js';

const load = {
  completion: () => import('../commands/completion.js'),
  profiles: () => import('../commands/profiles.js'),
};

export function defineProfiles({ group }: Definer): void {
  const profiles = group('profiles', 'list, choose and remove the saved deployments');
  const define = (usage: string, summary: string, name: 'list' | 'use' | 'remove'): Command =>
    profiles.define(usage, summary, async () => (await load.profiles())[name]).option(...JSON_FLAG);

  withExamples(define('list', 'list them; * marks the one in use', 'list'), 'muster profiles list');
  withExamples(
    define('use <profile>', 'make one the default; "local" is this machine', 'use'),
    'muster profiles use staging',
    'muster profiles use local',
  );
  withExamples(
    define('remove <profile>', 'forget one, and its key', 'remove'),
    'muster profiles remove staging',
  );
}

export function defineCompletion(define: Define, program: Command, host: Host): void {
  withExamples(
    define(
      'completion',
      "print a shell's completion script",
      async () => (await load.completion()).completion,
    ).addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish'])),
    'source <(muster completion bash)',
    'source <(muster completion zsh)',
    'muster completion fish | source',
  );
  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    await (await load.completion()).complete(host, program, words);
  });
}
