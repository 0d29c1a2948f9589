import { Option, type Command } from 'commander';
import type { Host } from '../host.js';
import { integer, text } from '../input/flags.js';

/** A command's work. It is given the host, its flags and its arguments, and gives the exit code. */
type Handler = (host: Host, flags: never, ...args: never[]) => Promise<number>;

/** Adds a command. Its work is imported only when it runs, so that `--help` is quick. */
export type Define = (usage: string, summary: string, handler: () => Promise<Handler>) => Command;

export interface Definer {
  readonly define: Define;
  /** For a command that talks to a deployment. */
  readonly defineClient: Define;
  /** For commands of two words, such as `keys list`. */
  readonly group: (name: string, summary: string) => Definer;
}

export const COMMON_FLAGS = 'Common options:';
export const JSON_FLAG = ['--json', 'print JSON'] as const;

export const PROFILE_FLAG = [
  '--profile <name>',
  'use this saved deployment, whatever else is set',
  text,
] as const;

export const limitFlag = (fallback: number) =>
  ['--limit <n>', 'at most this many', integer(1), fallback] as const;

/** Adds the flags that choose a deployment. */
export function withDeploymentFlags(command: Command): Command {
  return command
    .option(...PROFILE_FLAG)
    .addOption(
      new Option('--data <dir>', 'use this local data folder, whatever else is set')
        .argParser(text)
        .conflicts('profile'),
    );
}

/** Ends a command's help with these lines, each of which is a command that a person could type. */
export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', ['\nExamples:', ...examples].join('\n  '));
}

export function definerOf(parent: Command, host: Host, onExit: (code: number) => void): Definer {
  const define: Define = (usage, summary, handler) =>
    parent
      .command(usage)
      .description(summary)
      .action(async function () {
        onExit(await (await handler())(host, this.opts<never>(), ...(this.processedArgs as never[])));
      });
  return {
    define,
    defineClient: (...definition) =>
      withDeploymentFlags(
        define(...definition)
          .optionsGroup(COMMON_FLAGS)
          .option(...JSON_FLAG),
      ).optionsGroup('Options:'),
    group: (name, summary) => definerOf(parent.command(name).description(summary), host, onExit),
  };
}
