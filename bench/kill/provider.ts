/** A model whose every reply is unique, so that each can be traced from its purchase to wherever it shows. */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  startModelServer,
  type ModelServerRequest,
  type ScriptedMessage,
} from '../../test/support/model-server.js';
import { Random } from '../../test/simulation/world/random.js';
import { SUM } from '../../test/support/sum-project.js';

/** One request, which is billed as soon as it arrives. */
export interface Purchase {
  /** The mark that its reply carries. */
  readonly mark: string;
  readonly task: string;
  readonly subtask: string;
  readonly turn: number;
  /** Which server process sent it, counted from 0. */
  readonly life: number;
  /** The marks of the earlier replies that its prompt held. */
  readonly quotes: readonly string[];
  /** The processes that proved that the reply was stored, in a later request or an answer of the API. */
  readonly shownBy: Set<number>;
}

export interface Provider {
  readonly url: string;
  /** In order of arrival. */
  readonly purchases: readonly Purchase[];
  /** Takes note of every reply that shows in a text from that process. */
  readonly witness: (text: string, life: number) => void;
  /** Resolves to the time at which that process's first request arrived. */
  readonly firstRequestOf: (life: number) => Promise<number>;
  readonly close: () => Promise<void>;
}

interface Body {
  readonly messages: readonly { readonly role: string; readonly content: string | null }[];
}

export const BILL = { input: 100, output: 50 } as const;
const MAX_LATENCY_MS = 80;

/** A process is told apart by its key, since its request can arrive after it has died. */
export const keyOf = (life: number): string => `life-${life}`;
export const marksIn = (text: string): string[] => text.match(/reply-\d+-end/g) ?? [];

/** Follows `[[search:N]]` and `[[write:PATH]]` in the instructions, and approves whatever it reviews. */
function replyTo(
  { agent }: ModelServerRequest,
  { messages }: Body,
  { mark, turn }: Purchase,
): ScriptedMessage {
  if (agent === 'reviewer')
    return { text: JSON.stringify({ verdict: 'approve', findings: [{ path: null, message: mark }] }) };
  const [, action, subject = ''] = /\[\[(\w+):(.+?)\]\]/.exec(messages[1]?.content ?? '') ?? [];
  if (action === 'search' && turn < Number(subject))
    return { toolCalls: [{ name: 'search_files', arguments: { text: mark } }] };
  if (action === 'write' && turn === 0)
    return {
      toolCalls: [{ name: 'write_file', arguments: { path: subject, content: `// ${mark}\n${SUM}` } }],
    };
  return { text: mark };
}

export async function startProvider(seed: number): Promise<Provider> {
  const random = new Random(seed);
  const purchases: Purchase[] = [];
  const byMark = new Map<string, Purchase>();
  const listeners = new Map<number, (atMs: number) => void>();

  function witness(text: string, life: number): void {
    for (const mark of marksIn(text)) byMark.get(mark)?.shownBy.add(life);
  }

  const server = await startModelServer(async (request) => {
    const body = request.body as Body;
    const prompt = JSON.stringify(body.messages);
    const purchase: Purchase = {
      mark: `reply-${purchases.length}-end`,
      task: request.task,
      subtask: request.subtask,
      turn: body.messages.filter(({ role }) => role === 'assistant').length,
      life: Number(request.headers.authorization?.split('-').at(-1)),
      quotes: marksIn(prompt),
      shownBy: new Set(),
    };
    listeners.get(purchase.life)?.(performance.now());
    purchases.push(purchase);
    byMark.set(purchase.mark, purchase);
    witness(prompt, purchase.life);
    await sleep(random.between(0, MAX_LATENCY_MS));
    return { ...replyTo(request, body, purchase), usage: BILL };
  });

  return {
    url: server.url,
    purchases,
    witness,
    firstRequestOf: (life) => new Promise((resolve) => listeners.set(life, resolve)),
    close: () => server.close(),
  };
}
