/** A workflow's inputs, from `--input` and `--inputs`. */
import { decodeText } from '../../../shared/decode-text.js';
import { readDocument } from '../../../shared/definitions/document.js';
import { invalidInput, MusterError } from '../../../shared/errors.js';
import { shorten } from '../output/format.js';
import { readInput } from './files.js';

export interface InputFlags {
  readonly input?: readonly string[];
  readonly inputs?: string;
}

function readFile(file: string): Readonly<Record<string, unknown>> {
  const source = decodeText(readInput(file), file);
  const reading = readDocument({ source, format: 'yaml' }, 'name', { numbersMayBeText: true });
  if ('problem' in reading) throw invalidInput([{ ...reading.problem, file }]);
  return reading.fields;
}

function parsePair(pair: string): [name: string, value: unknown] {
  const refusal = (remedy: string): MusterError =>
    new MusterError('invalid_input', `--input ${shorten(pair, 60)}: ${remedy}`);
  const [, name, isJson, value = ''] = /^([\w-]+)(:?)=([^]*)$/.exec(pair) ?? [];
  if (name === undefined) throw refusal('give NAME=TEXT, or NAME:=JSON.');
  if (!isJson) return [name, value];
  try {
    return [name, JSON.parse(value)];
  } catch {
    throw refusal(`what follows := is not JSON. For text, write ${name}=TEXT.`);
  }
}

/** A name that is given more than once makes a list. The flags win over the file. */
export function inputsOf({ input, inputs: file }: InputFlags): Record<string, unknown> | undefined {
  if (!input && file === undefined) return undefined;
  const given = new Map<string, unknown[]>();
  for (const [name, value] of (input ?? []).map(parsePair))
    given.set(name, [...(given.get(name) ?? []), value]);
  const pairs = [...given].map(([name, values]) => [name, values.length > 1 ? values : values[0]] as const);
  return { ...(file !== undefined && readFile(file)), ...Object.fromEntries(pairs) };
}
