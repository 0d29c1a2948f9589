import { MusterError } from '../../../shared/errors.js';

/** Reads `NAME=VALUE` pairs. No message quotes one, since a shell may have put a secret in it. */
export function textsIn(pairs: readonly string[], flag: string): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf('=');
      if (at < 1) throw new MusterError('invalid_input', `Give each field of ${flag} as NAME=VALUE.`);
      return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
    }),
  );
}

/** A number that would not read back as it was typed, such as a long id, stays text. */
function valueOf(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'number' && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}

/** Likewise, and a value that is JSON is read as that. */
export function valuesIn(pairs: readonly string[], flag: string): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(textsIn(pairs, flag)).map(([name, text]) => [name, valueOf(text)]),
  );
}

/** Reads `NAME`, `NAME:OPTION=VALUE,OPTION=VALUE` or `NAME:{JSON}`. */
export function integrationIn(
  text: string,
  flag: string,
): { name: string; options: Record<string, unknown> } {
  const [, name = '', rest = ''] = /^([^:]*):?(.*)$/s.exec(text) ?? [];
  if (!rest.trimStart().startsWith('{'))
    // A comma that no `OPTION=` follows is part of a value.
    return { name, options: rest === '' ? {} : valuesIn(rest.split(/,(?=\s*\w+=)/), flag) };
  const options = valueOf(rest);
  if (typeof options === 'string')
    throw new MusterError('invalid_input', `The options of ${flag} are not valid JSON.`);
  return { name, options: options as Record<string, unknown> };
}

export function targetIn(text: string, flag: string): { to: string; options: Record<string, unknown> } {
  const { name, options } = integrationIn(text, flag);
  return { to: name, options };
}

export function readingIn(text: string, flag: string): { from: string; options: Record<string, unknown> } {
  const { name, options } = integrationIn(text, flag);
  return { from: name, options };
}
