/** What may come next on a command line, by the table of commands. */
import type { Argument, Command, Option } from 'commander';

export interface Offer {
  readonly value: string;
  readonly description: string;
}

/** What the word under the cursor is for, and what the line says before it. */
export interface Place {
  /** The names of things that would do, such as `task`, for whoever can look them up. */
  readonly wants: readonly string[];
  readonly offers: readonly Offer[];
  readonly args: readonly string[];
  readonly flags: Readonly<Record<string, string>>;
}

const plain = (values: readonly string[] = []): Offer[] =>
  values.map((value) => ({ value, description: '' }));

/** `words` follow `muster`, and the last is the one being typed. */
export function placeOf(program: Command, words: readonly string[]): Place {
  const help = program.createHelp();
  const line = { args: [] as string[], flags: {} as Record<string, string> };
  let command = program;
  let awaited: Option | undefined;

  for (const word of words.slice(0, -1)) {
    const subcommand = command.commands.find((other) => other.name() === word);
    if (awaited) {
      // Bash gives --flag=value as three words.
      if (word === '=') continue;
      line.flags[awaited.attributeName()] = word;
      awaited = undefined;
    } else if (word.startsWith('-'))
      awaited = command.options.find(({ long, short, required }) => required && [long, short].includes(word));
    else if (subcommand) command = subcommand;
    else if (word !== 'help' || command.commands.length === 0) line.args.push(word);
  }

  if (awaited) return { ...line, wants: [awaited.name()], offers: plain(awaited.argChoices) };
  if (words.at(-1)?.startsWith('-')) {
    const offers = help
      .visibleOptions(command)
      .map(({ long = '', description }) => ({ value: long, description }));
    return { ...line, wants: [], offers };
  }
  if (command.commands.length > 0) {
    const offers = help
      .visibleCommands(command)
      .map((other) => ({ value: other.name(), description: other.description() }));
    return { ...line, wants: [], offers: line.args.length === 0 ? offers : [] };
  }
  const { registeredArguments: all } = command;
  const argument: Argument | undefined = all[line.args.length] ?? all.find(({ variadic }) => variadic);
  return { ...line, wants: argument?.name().split('|') ?? [], offers: plain(argument?.argChoices) };
}
