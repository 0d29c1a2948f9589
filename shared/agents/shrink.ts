import { excerpt } from '../domain/stored-text.js';
import type { Message } from '../ports/models.js';

const MIN_KEPT_CHARACTERS = 400;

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

/**
 * Makes a conversation fit in `maxBytes`, or come as near as it can. Long inputs and tool results are cut
 * first. The model's own messages must go back untouched, so after that its oldest turns are dropped whole.
 * With `keepBrief`, the opening prompt is never cut.
 */
export function shrink(
  messages: readonly Message[],
  maxBytes: number,
  keepBrief: boolean,
): readonly Message[] {
  const brief = keepBrief && messages.find(({ role }) => role === 'user');
  let result = messages;
  let kept = messages.reduce((longest, { content }) => Math.max(longest, content.length), 0);
  while (sizeOf(result) > maxBytes && kept > MIN_KEPT_CHARACTERS) {
    const limit = (kept = Math.max(MIN_KEPT_CHARACTERS, Math.floor(kept * 0.75)));
    result = messages.map((message) =>
      message !== brief && (message.role === 'user' || message.role === 'tool')
        ? { ...message, content: cutMiddle(message.content, limit) }
        : message,
    );
  }
  while (sizeOf(result) > maxBytes) {
    const [oldest, next] = result.flatMap(({ role }, index) => (role === 'assistant' ? [index] : []));
    if (oldest === undefined || next === undefined) break;
    result = result.toSpliced(oldest, next - oldest);
  }
  return result;
}
