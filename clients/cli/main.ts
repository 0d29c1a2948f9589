import { inspect } from 'node:util';
import { CommanderError, type Command } from 'commander';
import { messageOf } from '../../shared/errors.js';
import { EXIT } from './exit.js';
import type { Host } from './host.js';
import { flush, oneLine, say } from './output/terminal.js';
import { createProgram } from './program.js';

/** Runs one command, and gives its exit code once everything that it wrote has left the process. */
export async function main(args: readonly string[], host: Host): Promise<number> {
  // A reader may leave early, as `head` does. `print` reports the failures that matter.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  let exitCode: number = EXIT.ok;
  try {
    const program = createProgram(host, (code) => (exitCode = code));
    await program.parseAsync(withHelpAsFlag(program, args), { from: 'user' });
  } catch (error) {
    exitCode = report(error);
  }
  await flush();
  return exitCode;
}

/** Commander's own `help` reads only one word, and answers an unknown one with no suggestion. */
function withHelpAsFlag(program: Command, args: readonly string[]): readonly string[] {
  const [first = 'help', ...topic] = args;
  if (first !== 'help') return args;
  const [name = 'help'] = topic;
  if (name === 'help') return ['--help'];
  const isKnown = program.commands.some((command) => command.name() === name);
  return isKnown ? [...topic, '--help'] : [name];
}

function report(error: unknown): number {
  // An interruption's reason is its exit code.
  if (typeof error === 'number') return error;
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;

  say(`error: ${oneLine(messageOf(error))}`);
  if (process.env.MUSTER_DEBUG) say(inspect(error));
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  if (code === 'unauthorized' || code === 'forbidden') return EXIT.refused;
  return code === 'invalid_input' || code === 'bad_settings' || code === 'no_model'
    ? EXIT.badInput
    : EXIT.failed;
}
