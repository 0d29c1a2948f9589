import { describe, expect, it } from 'vitest';
import type { ModelReply } from '../../shared/ports/models.js';
import { A_FORMAT, A_TOOL, anEndpoint, delta, streaming } from './harness.js';

/** The message as it comes back from a journal. */
const stored = ({ message }: ModelReply) => JSON.parse(JSON.stringify(message));

describe('a request', () => {
  it('holds nothing that a call can do without', async () => {
    const { ask, bodies } = await anEndpoint(() => 'ok');

    await ask();

    expect(bodies()).toEqual([
      {
        model: 'fake',
        messages: [{ role: 'user', content: 'Hello' }],
        max_tokens: 1000,
        stream: true,
        stream_options: { include_usage: true },
      },
    ]);
  });

  it("joins the user's messages that follow each other, which some chat templates refuse", async () => {
    const { ask, bodies } = await anEndpoint(() => 'ok');
    const user = (content: string) => ({ role: 'user', content }) as const;
    const reply = { role: 'assistant', content: 'd' } as const;

    await ask({ messages: [user('a'), user('b'), user('c'), { ...reply, tool_calls: [] }, user('e')] });

    expect(bodies()[0].messages).toEqual([user('a\n\nb\n\nc'), reply, user('e')]);
  });

  it('says whose call it is, whatever the text', async () => {
    const { ask, server } = await anEndpoint(() => 'ok');
    const attribution = { task: 't_1', subtask: '_review', agent: 'écrivain 😀\r\nX: 1', execution: '100%' };

    await ask({ attribution });

    expect(server.requests).toMatchObject([{ ...attribution, headers: { 'x-muster-subtask': '_review' } }]);
  });

  it('leaves the schema out of a turn with tools', async () => {
    const { ask, bodies } = await anEndpoint(() => 'ok');

    await ask({ tools: [A_TOOL], format: A_FORMAT });

    expect(bodies()[0].tools).toEqual([{ type: 'function', function: A_TOOL }]);
    expect(bodies()[0]).not.toHaveProperty('response_format');
  });
});

describe('a reply', () => {
  it('gives its text and usage', async () => {
    const { ask } = await anEndpoint(() => ({ text: 'Hi', usage: { input: 7, output: 2 } }));

    expect(await ask()).toEqual({
      message: { role: 'assistant', content: 'Hi', tool_calls: [] },
      finish: 'complete',
      tokens: { input_tokens: 7, output_tokens: 2 },
      estimated: false,
    });
  });

  it.each([undefined, 'export function half('])('is marked as a fragment when cut at %j', async (text) => {
    const { ask } = await anEndpoint(() => ({ text, finish: 'length', usage: { input: 7, output: 1000 } }));

    expect(await ask()).toMatchObject({ finish: 'length', tokens: { output_tokens: 1000 } });
  });

  it.each([
    [{ refusal: 'I cannot help.' }, 'I cannot help.'],
    [{ text: 'Half', finish: 'content_filter' }, 'content filter'],
    [
      { status: 400, json: { error: { code: 'content_filter', message: 'Prompt filtered' } } },
      'Prompt filtered',
    ],
  ])('gives the reason for the refusal %j', async (reply, reason) => {
    const { ask } = await anEndpoint(() => reply);

    expect(await ask()).toMatchObject({
      finish: 'refusal',
      message: { content: expect.stringContaining(reason) },
    });
  });

  it('is kept when it has no usage, with an estimate within the cap', async () => {
    const { ask } = await anEndpoint(() => ({ text: 'word '.repeat(2000), usage: null }));

    const reply = await ask();

    expect(reply).toMatchObject({ finish: 'complete', estimated: true, tokens: { output_tokens: 1000 } });
    expect(reply.tokens.input_tokens).toBeGreaterThan(0);
  });

  it('reports usage over the cap, with thinking that is counted only in the total', async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 3010 };
    const { ask } = await anEndpoint(() => streaming({ ...delta({ content: 'a' }, 'stop'), usage }));

    expect((await ask()).tokens).toEqual({ input_tokens: 10, output_tokens: 3000 });
  });
});

describe('tool calls', () => {
  const part = (fields: object, name: string | undefined, args: unknown) =>
    delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });

  it('are put together from interleaved pieces, exactly as written', async () => {
    const { ask } = await anEndpoint(() =>
      streaming(
        part({ index: 0, id: 'a' }, 'read', '{"path"'),
        part({ index: 1, id: 'b' }, 'list', '{"half'),
        part({ index: 0 }, undefined, ': "x"}'),
        delta({}, 'tool_calls'),
      ),
    );

    expect((await ask()).message.tool_calls).toEqual([
      { id: 'a', name: 'read', arguments: '{"path": "x"}' },
      { id: 'b', name: 'list', arguments: '{"half' },
    ]);
  });

  it('stay apart when the server neither numbers them nor gives them ids', async () => {
    const { ask } = await anEndpoint(() =>
      streaming(part({ id: '' }, 'read', { path: 'x' }), part({}, 'read', '{}'), delta({}, 'stop')),
    );

    const calls = (await ask()).message.tool_calls;

    expect(calls.map((call) => call.arguments)).toEqual(['{"path":"x"}', '{}']);
    expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
  });

  it('go back with their thought signatures, also from another process', async () => {
    const extra = { extra_content: { google: { thought_signature: 'c2ln' } } };
    const before = await anEndpoint(() => ({ toolCalls: [{ name: 'read', arguments: '{ }', extra }] }));
    const after = await anEndpoint(() => 'ok');
    const message = stored(await before.ask());
    const { id } = message.tool_calls[0];

    await after.ask({ messages: [message, { role: 'tool', tool_call_id: id, content: 'text' }] });

    expect(after.bodies()[0].messages).toEqual([
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id, type: 'function', function: { name: 'read', arguments: '{ }' }, ...extra }],
      },
      { role: 'tool', tool_call_id: id, content: 'text' },
    ]);
  });
});

describe('reasoning', () => {
  it.each([
    ['<think>Hmm.</think>\n\nAnswer', 'Answer'],
    [' <thinking>a</thinking><think>b</think>Answer', 'Answer'],
    ['Close the block with </think>\nand then answer.', 'Close the block with </think>\nand then answer.'],
    ['<reasoning>Why.</reasoning>\nAnswer', '<reasoning>Why.</reasoning>\nAnswer'],
    ['<think>a</think><thought>b</thought>', '<thought>b</thought>'],
    ['<think>Never closed', ''],
    ['Strip <think>these</think>\ntags.', 'Strip <think>these</think>\ntags.'],
    ['Close it with `</think>`.', 'Close it with `</think>`.'],
    ['```\n</think>\n```', '```\n</think>\n```'],
  ])('in %j is kept out of the content, and goes back untouched', async (text, content) => {
    const { ask, bodies } = await anEndpoint(() => text);

    const reply = await ask();
    await ask({ messages: [stored(reply)] });

    expect(reply.message.content).toBe(content);
    expect(bodies()[1].messages).toEqual([{ role: 'assistant', content: text }]);
  });

  it('in fields of its own goes back whole', async () => {
    const { ask, bodies } = await anEndpoint(() =>
      streaming(
        delta({ reasoning_content: 'Let me ', reasoning_details: [{ text: 'a' }] }),
        delta({ reasoning_content: 'see.', reasoning_details: [{ signature: 's' }] }),
        delta({ reasoning_content: null, content: 'Answer' }, 'stop'),
      ),
    );

    await ask({ messages: [stored(await ask())] });

    expect(bodies()[1].messages).toEqual([
      {
        role: 'assistant',
        content: 'Answer',
        reasoning_content: 'Let me see.',
        reasoning_details: [{ text: 'a' }, { signature: 's' }],
      },
    ]);
  });
});
