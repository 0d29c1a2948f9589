import type { ModelRequest } from '../../../shared/ports/models.js';
import type { Random } from '../world/random.js';
import type { Move } from './script.js';

/** Each claim, with the parts of the project that it covers. The audit goes by these, not by the product's globs. */
export const CLAIMS: Record<string, readonly string[]> = {
  'src/**': ['cart', 'shop'],
  'src/cart.ts': ['cart'],
  '**/shop.ts': ['shop'],
  'README.md': ['readme'],
};

export function randomClaim(random: Random): string[] {
  return Array.from({ length: random.between(1, 2) }, () => random.pick(Object.keys(CLAIMS)));
}

/** Every text holds the id of its reply, so that the audit can follow it. */
export function teamwork(
  random: Random,
  { messages, attribution }: ModelRequest,
  replyId: number,
): Move | undefined {
  const mate = (): string => `s${random.between(1, 3)}`;
  const send = (to: string) => ['send_message', { to, body: `[mail ${replyId}]` }] as const;
  const asker = /"from":"([\w-]+)"[^\n]*"awaits_reply"/.exec(messages.at(-1)!.content)?.[1];
  if (asker && random.chance(0.7)) return { tools: [send(asker)] };
  if (!random.chance(attribution.subtask.startsWith('_') ? 0.12 : 0.3)) return undefined;

  const delegate = (part: number) =>
    [
      'delegate',
      { agent: random.pick(['code', 'analysis']), instructions: `[part ${replyId}.${part}]` },
    ] as const;
  const timeout_seconds = random.spread(1, 300);
  const ask = (to: string) => ['ask', { to, question: `[mail ${replyId}]`, timeout_seconds }] as const;
  const claim = ['claim_paths', { patterns: randomClaim(random) }] as const;
  const tools = random.pick<Move['tools']>([
    [delegate(1)],
    [delegate(1), delegate(2), send('*')],
    [send(random.pick([mate(), mate(), '*', '#news']))],
    [ask(mate())],
    [ask(random.pick([mate(), 'analysis']))],
    [['wait_for_mail', { topics: ['news'], timeout_seconds }]],
    [claim],
    [claim, delegate(1)],
    [['decline', { reason: `Reply ${replyId} says no.`, skill: random.pick(['code', 'analysis', 'none']) }]],
  ]);
  return { tools: tools! };
}
