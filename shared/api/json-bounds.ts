import { LIMITS } from '../domain/limits.js';
import { MusterError } from '../errors.js';

function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '"') return at;
  }
  return text.length;
}

/**
 * Asked before a body is parsed. Millions of small values take hundreds of times their size to parse and to check,
 * and deep nesting overflows the stack of whatever walks it.
 */
export function requireModestJson(text: string): void {
  const { requestValues, requestDepth } = LIMITS;
  let values = 1;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === ',') values++;
    else if (char === '}' || char === ']') depth--;
    else if (char === '{' || char === '[') {
      values++;
      depth++;
    }
    if (values > requestValues)
      throw new MusterError('too_large', `A request may have at most ${requestValues} values. Send fewer.`);
    if (depth > requestDepth)
      throw new MusterError(
        'invalid_input',
        `The body is nested more than ${requestDepth} deep. Flatten it.`,
      );
  }
}
