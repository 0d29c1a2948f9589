/** Puts a short record in the place of a loop's older turns. No model is asked, so it costs nothing and cannot invent. */
import type { Contents } from '../core/contents.js';
import { excerpt, type StoredText } from '../domain/stored-text.js';
import { OPENING_MESSAGES } from '../execution/turn.js';
import type { Message, ToolCall } from '../ports/models.js';
import type { Phrasebook } from './catalog.js';
import { cutMiddle, sizeOf } from './shrink.js';
import { defuse, markUntrusted, UNTRUSTED } from './tools/untrusted.js';

/** What the model reads in place of the turns that it is no longer sent. */
export interface Digest<Text = string> {
  /** How many messages after the brief it stands for. */
  readonly messages: number;
  /** All that people, other agents and Muster said in them, word for word. */
  readonly told: Text;
  /** Other agents' replies, and the model's own remarks, its calls and the start of their results. It is marked untrusted, so it must come last. */
  readonly log: Text;
}

/** As the journal keeps it. */
export type Compaction = Digest<StoredText>;

interface Digesting {
  readonly phrase: Phrasebook;
  /** The paths that the agent has changed so far. */
  readonly changed: readonly string[];
  /** The log loses its oldest lines to fit. */
  readonly maxLogBytes: number;
  /** The longest of other agents' replies lose their middles to fit. */
  readonly maxReplyBytes: number;
}

/** Their results are other agents' work. Unlike a file, it cannot be read again. */
const ANSWERED_BY_AGENTS = ['delegate', 'ask', 'wait_for_mail'];
const MAX_REMARK_CHARACTERS = 400;
const MAX_EXCERPT_CHARACTERS = 160;
const MAX_QUESTION_CHARACTERS = 1_000;
const MAX_PATHS = 50;

export async function readCompaction(
  { messages, told, log }: Compaction,
  contents: Contents,
): Promise<Digest> {
  return { messages, told: await contents.getText(told), log: await contents.getText(log) };
}

/**
 * Where the newest turns that fit in `maxBytes` begin. A turn runs from one of the model's messages to the next, so no
 * call is parted from its result. The last turn stays whatever its size, since the model has yet to read it.
 */
export function startOfNewest(messages: readonly Message[], maxBytes: number): number {
  let start: number | undefined;
  let bytes = 0;
  for (const [index, message] of [...messages.entries()].slice(OPENING_MESSAGES).reverse()) {
    bytes += sizeOf([message]);
    if (message.role !== 'assistant') continue;
    if (start !== undefined && bytes > maxBytes) break;
    start = index;
  }
  return start ?? OPENING_MESSAGES;
}

const shortened = (text: string, maxCharacters: number): string =>
  excerpt(text, maxCharacters).replace(/\s+/g, ' ');

function describeCall(call: ToolCall | undefined, maxCharacters: number): string {
  return shortened(`${call?.name ?? ''} ${call?.arguments ?? ''}`, maxCharacters);
}

/** Each gets an equal part of the room, and a short one leaves the rest of its part to the longer. */
function sharing(texts: readonly string[], maxBytes: number): string[] {
  const sizes = texts.map((text) => Buffer.byteLength(text)).sort((a, b) => a - b);
  let [room, partBytes] = [maxBytes, Infinity];
  for (const [index, size] of sizes.entries()) {
    partBytes = room / (sizes.length - index);
    if (size > partBytes) break;
    room -= size;
  }
  return texts.map((text) =>
    cutMiddle(text, Math.max(MAX_EXCERPT_CHARACTERS, (text.length * partBytes) / Buffer.byteLength(text))),
  );
}

export function digestOf(
  older: readonly Message[],
  { phrase, changed, maxLogBytes, maxReplyBytes }: Digesting,
): Digest {
  const told = [phrase('compacted')];
  const lines: string[] = [];
  const replies: string[] = [];
  let calls: ToolCall[] = [];
  for (const { content, ...message } of older) {
    if (message.role === 'assistant') {
      calls = [...message.tool_calls];
      if (content)
        lines.push(phrase('compacted_remark', { text: shortened(content, MAX_REMARK_CHARACTERS) }));
    } else if (message.role !== 'tool') {
      told.push(content);
    } else if (content.startsWith(UNTRUSTED)) {
      const [call, result] = [calls.shift(), content.slice(UNTRUSTED.length)];
      const start = `${describeCall(call, MAX_EXCERPT_CHARACTERS)} -> `;
      if (ANSWERED_BY_AGENTS.includes(call?.name ?? '')) replies.push(start + result);
      else lines.push(start + shortened(result, MAX_EXCERPT_CHARACTERS));
    } else {
      const call = defuse(describeCall(calls.shift(), MAX_QUESTION_CHARACTERS));
      told.push(phrase('compacted_answer', { call, answer: content }));
    }
  }

  let room = maxLogBytes;
  const lost = lines.findLastIndex((line) => (room -= Buffer.byteLength(line)) < 0) + 1;
  const paths = changed.slice(0, MAX_PATHS);
  if (changed.length > MAX_PATHS) paths.push(phrase('and_more', { count: changed.length - MAX_PATHS }));
  const log = [
    ...sharing(replies, maxReplyBytes),
    ...(lost > 0 ? [phrase('compacted_lost', { count: lost })] : []),
    ...lines.slice(lost),
    ...(paths.length > 0 ? [phrase('handoff_files', { items: paths.join(', ') })] : []),
  ];
  return { messages: older.length, told: told.join('\n\n'), log: markUntrusted(log.join('\n')) };
}
