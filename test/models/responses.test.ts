import { expect, it } from 'vitest';
import type { ModelRequest } from '../../shared/ports/models.js';
import type { ModelScript } from '../support/model-server.js';
import { A_FORMAT, A_TOOL, anEndpoint, failureOf, KEY, refusing, streaming } from './harness.js';

const usage = { input_tokens: 9, output_tokens: 4 };

const said = (text: string, more: object = {}) => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations: [] }],
  ...more,
});

const completed = (...output: object[]) =>
  streaming(
    { type: 'response.created', response: { status: 'in_progress', output: [], error: null } },
    { type: 'response.output_text.delta', delta: 'H' },
    { type: 'response.completed', response: { status: 'completed', output, usage } },
  );

const incomplete = (reason: string) =>
  streaming({
    type: 'response.incomplete',
    response: { status: 'incomplete', incomplete_details: { reason }, output: [said('Ha')], usage },
  });

async function openai(script: ModelScript) {
  const endpoint = await anEndpoint(script, { OPENAI_API_KEY: KEY });
  const ask = (changes?: Partial<ModelRequest>) => endpoint.ask({ model: 'openai::gpt', ...changes });
  return { ...endpoint, ask };
}

it('asks OpenAI to store nothing, and reads text and usage', async () => {
  const { ask, server, bodies } = await openai(() => completed(said('Hi')));

  const reply = await ask({ format: A_FORMAT });

  expect(reply).toMatchObject({
    message: { content: 'Hi' },
    finish: 'complete',
    tokens: usage,
    estimated: false,
  });
  expect(server.requests).toMatchObject([{ path: '/v1/responses', task: 't1' }]);
  expect(bodies()[0]).toEqual({
    model: 'gpt',
    input: [{ role: 'user', content: 'Hello' }],
    max_output_tokens: 1000,
    text: { format: { type: 'json_schema', ...A_FORMAT, strict: true } },
    store: false,
    include: ['reasoning.encrypted_content'],
    stream: true,
    prompt_cache_key: 't1:code',
  });
});

it('sends every output item back as it came, having stored each text once', async () => {
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'opaque' },
    said('First é', { id: 'msg_1', phase: 'commentary' }),
    said('Second', { id: 'msg_2' }),
    { type: 'function_call', id: 'fc_1', call_id: 'c1', name: 'read_file', arguments: '{"path":"notes"}' },
  ];
  const { ask, bodies } = await openai(() => completed(...output));

  const { message } = await ask({ tools: [A_TOOL] });
  await ask({
    messages: [JSON.parse(JSON.stringify(message)), { role: 'tool', tool_call_id: 'c1', content: 'x' }],
  });

  expect(bodies()[0].tools).toEqual([{ type: 'function', ...A_TOOL, strict: false }]);
  expect(message.tool_calls).toEqual([{ id: 'c1', name: 'read_file', arguments: '{"path":"notes"}' }]);
  expect(JSON.stringify(message.provider_data)).not.toMatch(/First|Second|notes/);
  expect(bodies()[1].input).toEqual([
    ...output,
    { type: 'function_call_output', call_id: 'c1', output: 'x' },
  ]);
});

it('continues a history that another provider began', async () => {
  const { ask, bodies } = await openai(() => completed(said('ok')));
  const tool_calls = [{ id: 'c1', name: 'list', arguments: '{}' }];

  await ask({
    messages: [{ role: 'assistant', content: 'Hi', tool_calls, provider_data: { protocol: 'chat' } }],
  });

  expect(bodies()[0].input).toEqual([
    { role: 'assistant', content: 'Hi' },
    { type: 'function_call', call_id: 'c1', name: 'list', arguments: '{}' },
  ]);
});

it.each([
  ['the cap', incomplete('max_output_tokens'), 'length', 'Ha'],
  ['a filter', incomplete('content_filter'), 'refusal', 'content filter'],
  ['a refusal', completed({ type: 'message', content: [{ refusal: 'No.' }] }), 'refusal', 'No.'],
])('counts the tokens of a reply stopped by %s', async (_, reply, finish, content) => {
  const { ask } = await openai(() => reply);

  expect(await ask()).toMatchObject({
    finish,
    tokens: usage,
    message: { content: expect.stringContaining(content) },
  });
});

it.each([
  ['transient', { type: 'response.output_text.delta', delta: 'Half' }],
  ['transient', { type: 'response.failed', response: { error: { code: 'server_error', message: 'Oops' } } }],
  ['rate_limited', { type: 'error', code: 'rate_limit_exceeded', message: 'Slow down' }],
  ['context_overflow', { type: 'error', error: { code: 'context_length_exceeded', message: 'Too much' } }],
])('reports a %s fault for a stream that ends with %j', async (fault, event) => {
  const { ask } = await openai(() => streaming(event));

  expect(await failureOf(ask())).toMatchObject({ fault, rejected: false });
});

it('does without streaming, encrypted reasoning and schemas where a model refuses them', async () => {
  const { ask, bodies } = await openai(({ body }) => {
    if (body.stream) return refusing(400, 'Your organization must be verified to stream this model.');
    if (body.include) return refusing(400, 'Encrypted content is not supported with this model.');
    if (body.text.format.type === 'json_schema')
      return refusing(400, 'Unsupported.', { param: 'text.format' });
    return { status: 200, json: { status: 'completed', output: [said('{}')], usage: null, error: null } };
  });

  const reply = await ask({ format: A_FORMAT });

  expect(reply).toMatchObject({ message: { content: '{}' }, estimated: true });
  expect(bodies().at(-1)).toMatchObject({ max_output_tokens: 1000, store: false });
});
