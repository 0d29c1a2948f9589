/** Puts a short record in the place of a loop's older turns. No model is asked, so it costs nothing and cannot invent. */
import type { Contents } from '../core/contents.js';
import { excerpt, type StoredText } from '../domain/stored-text.js';
import { OPENING_MESSAGES } from '../execution/turn.js';
import type { Message, ToolCall } from '../ports/models.js';
import type { Phrasebook } from './catalog.js';
import { sizeOf } from './shrink.js';
import { defuse, markUntrusted, UNTRUSTED } from './tools/untrusted.js';

/** What the model reads in place of the turns that it is no longer sent. */
export interface Digest<Text = string> {
  /** How many messages after the brief it stands for. */
  readonly messages: number;
  /** All that people, other agents and Muster said in them, word for word. */
  readonly told: Text;
  /** The model's own remarks, its calls and the start of their results. It is marked untrusted, so it must come last. */
  readonly log: Text;
}

/** As the journal keeps it. */
export type Compaction = Digest<StoredText>;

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

function shortened(text: string, maxCharacters: number): string {
  const line = excerpt(text, maxCharacters).replace(/\s+/g, ' ');
  return text.length > maxCharacters ? `${line}…` : line;
}

function describeCall(call: ToolCall | undefined, maxCharacters: number): string {
  return shortened(`${call?.name ?? ''} ${call?.arguments ?? ''}`, maxCharacters);
}

/** `changed` are the paths that the agent has changed so far. The log loses its oldest lines to fit `maxLogBytes`. */
export function digestOf(
  older: readonly Message[],
  { phrase, changed, maxLogBytes }: { phrase: Phrasebook; changed: readonly string[]; maxLogBytes: number },
): Digest {
  const told = [phrase('compacted')];
  const lines: string[] = [];
  let calls: ToolCall[] = [];
  for (const { content, ...message } of older) {
    if (message.role === 'assistant') {
      calls = [...message.tool_calls];
      if (content)
        lines.push(phrase('compacted_remark', { text: shortened(content, MAX_REMARK_CHARACTERS) }));
    } else if (message.role !== 'tool') {
      told.push(content);
    } else if (content.startsWith(UNTRUSTED)) {
      const result = shortened(content.slice(UNTRUSTED.length), MAX_EXCERPT_CHARACTERS);
      lines.push(`${describeCall(calls.shift(), MAX_EXCERPT_CHARACTERS)} -> ${result}`);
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
    ...(lost > 0 ? [phrase('compacted_lost', { count: lost })] : []),
    ...lines.slice(lost),
    ...(paths.length > 0 ? [phrase('handoff_files', { items: paths.join(', ') })] : []),
  ];
  return { messages: older.length, told: told.join('\n\n'), log: markUntrusted(log.join('\n')) };
}
