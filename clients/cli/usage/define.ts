import type { Command } from 'commander';
import type { Host } from '../host.js';
import { text } from '../input/flags.js';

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

export const JSON_FLAG = ['--json', 'print JSON'] as const;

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
      define(...definition)
        .option(...JSON_FLAG)
        .option('--data <dir>', 'use this local data folder, whatever else is set', text),
    group: (name, summary) => definerOf(parent.command(name).description(summary), host, onExit),
  };
}
