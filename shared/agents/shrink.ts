import { excerpt } from '../domain/stored-text.js';
import type { Message } from '../ports/models.js';

export function sizeOf(messages: readonly Message[]): number {
  return Buffer.byteLength(JSON.stringify(messages));
}

/** Keeps a text's beginning and end, where its subject and its conclusion tend to be. */
export function cutMiddle(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const half = Math.floor(maxCharacters / 2);
  const end = text.slice(-half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${excerpt(text, half)}\n[${text.length - 2 * half} characters left out]\n${end}`;
}
