import type { Argument, Command, Option } from 'commander';
import { EXIT } from '../../clients/cli/exit.js';
import { fixed, objectOf, type Entry, type Shape, type Surface } from './shape.js';

function valueOf({ argChoices, variadic, ...rest }: Argument | Option): Shape {
  const one: Shape = argChoices ? { enum: argChoices } : { type: 'string' };
  const fallback = rest.defaultValue as unknown;
  return {
    ...(variadic ? { anyOf: [one, { type: 'array', items: one }] } : one),
    ...(fallback !== undefined && { default: fallback }),
  };
}

function flagOf(option: Option): Shape {
  if (option.required) return valueOf(option);
  return option.optional ? { anyOf: [valueOf(option), fixed('a switch')] } : fixed('a switch');
}

function usageOf(command: Command): Shape {
  const properties: Record<string, Shape> = {};
  const required: string[] = [];
  for (const [index, argument] of command.registeredArguments.entries()) {
    properties[`argument ${index + 1}`] = valueOf(argument);
    if (argument.required) required.push(`argument ${index + 1}`);
  }
  for (const option of command.options) {
    const { short, long = option.flags, mandatory } = option;
    properties[long] = flagOf(option);
    if (short) properties[short] = fixed(long);
    if (mandatory) required.push(long);
  }
  return objectOf(properties, required);
}

function entriesOf(command: Command, before: string): [string, Entry][] {
  return [command.name(), ...command.aliases()].flatMap((name): [string, Entry][] => [
    [before + name, { flow: 'in', ...usageOf(command) }],
    ...command.commands.flatMap((child) => entriesOf(child, `${before}${name} `)),
  ]);
}

/** Every command with its arguments and flags, and the exit codes. */
export function commandSurface(program: Command): Surface {
  const codes = Object.entries(EXIT).map(([name, code]): [string, Entry] => [
    `exit code ${name}`,
    { flow: 'out', ...fixed(code) },
  ]);
  return { entries: Object.fromEntries([...entriesOf(program, ''), ...codes]) };
}
