/** What a call adds to its conversation. With these, the journal alone gives back all that a model was sent. */
import { UNTRUSTED } from '../agents/tools/untrusted.js';
import type { Contents } from '../core/contents.js';
import type { StoredText } from '../domain/stored-text.js';
import type { Prompt } from './budget/funding.js';

/** The system prompt and the brief, which have a step of their own. */
export const OPENING_MESSAGES = 2;

interface Told {
  readonly role: 'user' | 'tool';
  /** Without its mark, a tool's result is the blob that its step has stored already. */
  readonly text: StoredText;
  readonly untrusted?: true;
}

export interface Turn {
  /** How many messages were sent. */
  readonly length: number;
  /** Those since the model's last. Absent for none. */
  readonly told?: readonly Told[];
  /** The tools on offer. Absent if they are those of the call before. */
  readonly tools?: readonly string[];
}

export async function turnOf(
  { messages, tools }: Prompt,
  earlier: Prompt | undefined,
  contents: Contents,
): Promise<Turn> {
  const start = Math.max(OPENING_MESSAGES, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const told = await Promise.all(
    messages.slice(start).map(async ({ role, content }): Promise<Told> => {
      const isMarked = content.startsWith(UNTRUSTED);
      const text = await contents.putText(isMarked ? content.slice(UNTRUSTED.length) : content);
      return { role: role === 'tool' ? role : 'user', text, ...(isMarked && { untrusted: true }) };
    }),
  );
  const names = tools.map(({ name }) => name);
  const isSameOffer = names.join() === (earlier?.tools ?? []).map(({ name }) => name).join();
  return { length: messages.length, ...(told.length > 0 && { told }), ...(!isSameOffer && { tools: names }) };
}

export async function readTold({ text, untrusted }: Told, contents: Contents): Promise<string> {
  return (untrusted ? UNTRUSTED : '') + (await contents.getText(text));
}
