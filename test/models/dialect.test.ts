import { expect, it } from 'vitest';
import type { AssistantMessage } from '../../shared/ports/models.js';
import { A_FORMAT, A_TOOL, anEndpoint, failureOf, refusing } from './harness.js';

const RENAME = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.";

it('renames the cap, and remembers that for this model only', async () => {
  const { ask, bodies } = await anEndpoint(({ body }) =>
    body.model === 'fake' && body.max_tokens ? refusing(400, RENAME) : 'ok',
  );

  await ask();
  await ask();
  await ask({ model: 'other' });

  expect(bodies().map((body) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [1000, undefined],
    [undefined, 1000],
    [undefined, 1000],
    [1000, undefined],
  ]);
});

it('fails rather than drop the cap', async () => {
  const { ask, bodies } = await anEndpoint(({ body }) =>
    refusing(400, `Unknown parameter: ${body.max_tokens ? 'max_tokens' : 'max_completion_tokens'}`),
  );

  expect(await failureOf(ask())).toMatchObject({ fault: 'permanent', rejected: true });
  expect(bodies().every((body) => (body.max_tokens ?? body.max_completion_tokens) === 1000)).toBe(true);
});

it.each([
  'max_tokens is too large: 16000. This model supports at most 4096 completion tokens.',
  'max_tokens: 16000 > 4096, which is the maximum allowed number of output tokens for claude-3-20240307',
  "This model's maximum context length is 8192 tokens. You requested 16010 (16000 in the completion).",
])('lowers the cap when told: %s', async (complaint) => {
  const { ask, bodies } = await anEndpoint(({ body }) =>
    body.max_tokens > 4096 ? refusing(400, complaint) : 'ok',
  );

  await ask({ maxOutputTokens: 16_000 });
  await ask({ maxOutputTokens: 500 });

  expect(bodies().map((body) => body.max_tokens)).toEqual([16_000, 4096, 500]);
});

it.each([
  ['by name', refusing(400, 'Unrecognized request argument supplied: stream_options')],
  ['in a list', { status: 422, json: { detail: [{ loc: ['body', 'stream_options'], msg: 'Forbidden' }] } }],
  ['without naming it', refusing(400, 'Extra inputs are not permitted')],
])('drops an optional field that is refused %s', async (_, refusal) => {
  const { ask } = await anEndpoint(({ body }) => (body.stream_options ? refusal : 'ok'));

  expect(await ask()).toMatchObject({ message: { content: 'ok' }, estimated: true });
});

it('meets a server that names one unknown field at a time, from many calls at once', async () => {
  const { ask, server } = await anEndpoint(({ body }) => {
    const unknown = Object.keys(body).find(
      (key) => !['model', 'messages', 'max_completion_tokens'].includes(key),
    );
    return unknown ? refusing(400, `Unknown field: ${unknown}`) : 'ok';
  });

  await Promise.all([1, 2, 3].map(() => ask({ format: A_FORMAT })));
  const sent = server.requests.length;

  expect(await ask({ format: A_FORMAT })).toMatchObject({ finish: 'complete', estimated: false });
  expect(server.requests).toHaveLength(sent + 1);
});

it('falls back from a schema to JSON mode to the prompt alone', async () => {
  const { ask, bodies } = await anEndpoint(({ body }) =>
    body.response_format ? refusing(400, `${body.response_format.type} is not supported`) : '{}',
  );
  const request = { format: A_FORMAT, messages: [{ role: 'system', content: 'Review.' }] } as const;

  await ask(request);
  await ask(request);

  expect(bodies().map((body) => body.response_format?.type)).toEqual([
    'json_schema',
    'json_object',
    undefined,
    undefined,
  ]);
  expect(bodies()[3].messages).toEqual([
    { role: 'system', content: expect.stringContaining(JSON.stringify(A_FORMAT.schema)) },
  ]);
});

it('forgets a change that did not help', async () => {
  let broken = true;
  const { ask, bodies } = await anEndpoint(() => (broken ? refusing(400, 'Bad schema somewhere') : '{}'));
  await failureOf(ask({ format: A_FORMAT }));

  broken = false;
  await ask({ format: A_FORMAT });

  expect(bodies().at(-1).response_format.type).toBe('json_schema');
});

it('turns reasoning off for a model that takes tools no other way', async () => {
  const { ask, bodies } = await anEndpoint(({ body }) =>
    body.tools && body.reasoning_effort !== 'none'
      ? refusing(400, 'Function tools with reasoning_effort are not supported')
      : 'ok',
  );

  await ask({ tools: [A_TOOL] });
  await ask();

  expect(bodies().map((body) => body.reasoning_effort)).toEqual([undefined, 'none', undefined]);
});

it('changes a past message only for a server that cannot read its own output', async () => {
  const message: AssistantMessage = {
    role: 'assistant',
    content: '',
    tool_calls: [{ id: 'a', name: 'read', arguments: '{"pa' }],
    provider_data: { protocol: 'chat', prefix: '', fields: { reasoning: 'Hmm' }, call_fields: [{}] },
  };
  const { ask, bodies } = await anEndpoint(({ body: { messages } }) => {
    if (messages[0].reasoning) return refusing(400, "'messages.0': property 'reasoning' is unsupported");
    const readable = messages[0].tool_calls[0].function.arguments === '{}';
    return readable ? 'ok' : refusing(500, 'Failed to parse tool call arguments as JSON');
  });

  await ask({ messages: [message] });

  expect(
    bodies().map(({ messages: [sent] }) => [sent.reasoning, sent.tool_calls[0].function.arguments]),
  ).toEqual([
    ['Hmm', '{"pa'],
    [undefined, '{"pa'],
    [undefined, '{}'],
  ]);
});
