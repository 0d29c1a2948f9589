import type { z } from 'zod';
import { decodeText } from '../decode-text.js';
import { LIMITS } from '../domain/limits.js';
import { excerpt } from '../domain/stored-text.js';
import { invalidInput, messageOf, MusterError, problemsOf } from '../errors.js';
import { requireModestJson } from './json-bounds.js';

/** Puts the remedy into the messages where zod's own give none. */
const withRemedy: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_type' && issue.input === undefined)
    return `is missing; give ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
  const names = excerpt(issue.keys.map((key) => JSON.stringify(key)).join(', '), 200);
  return `unknown field ${names}; ${known.length > 0 ? `the fields are ${known.join(', ')}` : 'send no fields'}`;
};

export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input, { error: withRemedy });
  if (error) throw invalidInput(problemsOf(error));
  return data;
}

export async function readText(request: Request, maxBytes: number, remedy: string): Promise<string> {
  const tooLarge = (): MusterError =>
    new MusterError('too_large', `A request may have at most ${maxBytes} bytes. ${remedy}`);
  const declared = Number(request.headers.get('content-length'));
  if (declared > maxBytes) throw tooLarge();
  if (declared > 0) {
    // HTTP holds a body to its declared length, and this is far quicker than a stream.
    const bytes = new Uint8Array(await request.arrayBuffer());
    if (bytes.length > maxBytes) throw tooLarge();
    return decodeText(bytes, 'The body');
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), 'The body');
}

/** Reads a JSON body, whatever type it declares. An empty one counts as `{}`. */
export async function readJson(request: Request): Promise<unknown> {
  const text = await readText(request, LIMITS.requestBytes, 'Send fewer or smaller files.');
  requireModestJson(text);
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch (error) {
    throw invalidInput([
      { field: 'body', message: `is not valid JSON (${messageOf(error)}); send one JSON object` },
    ]);
  }
}
