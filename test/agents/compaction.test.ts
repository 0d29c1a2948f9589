import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Phrasebook } from '../../shared/agents/catalog.js';
import { digestOf, startOfNewest } from '../../shared/agents/compaction.js';
import { markUntrusted, UNTRUSTED } from '../../shared/agents/tools/untrusted.js';
import type { Message } from '../../shared/ports/models.js';

const phrase: Phrasebook = (name, values = {}) => [name, ...Object.values(values)].join(' ');

/** Each turn has the sizes of its calls' results, and perhaps a person's word after them. */
const conversations = fc
  .array(fc.tuple(fc.array(fc.nat(3_000), { maxLength: 4 }), fc.boolean()), { minLength: 1, maxLength: 30 })
  .map((turns): Message[] => [
    { role: 'system', content: 'Rules' },
    { role: 'user', content: 'Brief' },
    ...turns.flatMap(([sizes, isTold], turn): Message[] => {
      const calls = sizes.map((_, index) => ({
        id: `${turn}.${index}`,
        name: `tool${turn}.${index}`,
        arguments: '{}',
      }));
      const results = calls.map(({ id }, index): Message => {
        const content = markUntrusted(`result${id} ${'é'.repeat(sizes[index]!)}`);
        return { role: 'tool', tool_call_id: id, content };
      });
      const told: Message[] = isTold ? [{ role: 'user', content: `word${turn}!` }] : [];
      return [{ role: 'assistant', content: '', tool_calls: calls }, ...results, ...told];
    }),
  ]);

it("cuts only between turns, keeps every person's word, and leaves every result untrusted and beside its own call", () => {
  const holds = (messages: Message[], maxBytes: number): void => {
    const start = startOfNewest(messages, maxBytes);
    const older = messages.slice(2, start);

    const { told, log } = digestOf(older, {
      phrase,
      changed: ['a.txt'],
      maxLogBytes: 1_000,
      maxReplyBytes: 0,
    });

    expect(messages[start]?.role).toBe('assistant');
    for (const { role, content } of older) if (role === 'user') expect(told).toContain(content);
    expect(told).not.toContain('result');
    expect(log.startsWith(UNTRUSTED) && log.endsWith('a.txt')).toBe(true);
    expect(Buffer.byteLength(log)).toBeLessThan(1_200);
    const pairs = [...log.matchAll(/^tool(\S+) {} -> result(\S+)/gm)];
    expect(pairs.map(([, call]) => call)).toEqual(pairs.map(([, , result]) => result));
    const lost = Number(/compacted_lost (\d+)/.exec(log)?.[1] ?? 0);
    expect(pairs.length + lost).toBe(older.filter(({ role }) => role === 'tool').length);
  };

  fc.assert(fc.property(conversations, fc.nat(20_000), holds), { seed: 1, numRuns: 50 });
});

it("keeps other agents' replies whole while they fit, and then cuts only the longest", () => {
  const replies = {
    ask: 'Yes, '.repeat(100),
    delegate: `Start ${'é'.repeat(5_000)} end`,
    wait_for_mail: 'News',
  };
  const older = Object.entries(replies).flatMap(([name, reply]): Message[] => [
    { role: 'assistant', content: '', tool_calls: [{ id: name, name, arguments: '{}' }] },
    { role: 'tool', tool_call_id: name, content: markUntrusted(reply) },
  ]);
  const logWithin = (maxReplyBytes: number) =>
    digestOf(older, { phrase, changed: [], maxLogBytes: 0, maxReplyBytes }).log;

  const [roomy, tight] = [logWithin(11_000), logWithin(3_000)];

  for (const reply of Object.values(replies)) expect(roomy).toContain(reply);
  expect(tight).toContain(replies.ask);
  expect(tight).toMatch(/Start é{500,}…\n\[\d+ characters left out\]\né{500,} end/);
  expect(Buffer.byteLength(tight)).toBeLessThan(3_100);
});
