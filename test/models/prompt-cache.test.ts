import { describe, expect, it } from 'vitest';
import { anEndpoint, KEY, modelsWith, refusing, streaming } from './harness.js';

const KEYS = { OPENAI_API_KEY: KEY, AZURE_OPENAI_API_KEY: KEY, OPENROUTER_API_KEY: KEY };
const messages = [
  { role: 'system', content: 'Rules' },
  { role: 'user', content: 'Hello' },
] as const;

const responded = (input_tokens_details?: object) =>
  streaming({
    type: 'response.completed',
    response: {
      status: 'completed',
      output: [{ type: 'message', content: [{ text: 'Hi' }] }],
      usage: { input_tokens: 100, output_tokens: 4, input_tokens_details },
    },
  });

describe("asking for a provider's cache", () => {
  it.each([
    ['azure::gpt', { prompt_cache_key: 't1:code' }],
    ['openrouter::anthropic/claude', { cache_control: { type: 'ephemeral' } }],
    ['openrouter::qwen/qwen', {}],
    ['custom', {}],
  ])('sends %s the fields %j, and does without them if they are refused', async (model, fields) => {
    const hintsIn = (body: object) => Object.entries(body).filter(([name]) => name.includes('cache'));
    const { ask, bodies } = await anEndpoint(
      ({ body }) => (hintsIn(body).length > 0 ? refusing(400, 'Extra inputs are not permitted') : 'Hi'),
      KEYS,
    );

    expect((await ask({ model })).message.content).toBe('Hi');

    expect(Object.fromEntries(hintsIn(bodies()[0]))).toEqual(fields);
    expect(bodies().at(-1).stream_options).toBeDefined();
  });

  it('marks the end of the system text for OpenAI, and keeps the key for a model that takes no mark', async () => {
    const { ask, bodies } = await anEndpoint(
      ({ body }) =>
        Array.isArray(body.input[0].content)
          ? refusing(400, 'prompt_cache_breakpoint is not supported on this model.')
          : responded(),
      KEYS,
    );

    await ask({ model: 'openai::gpt', messages });
    await ask({ model: 'openai::gpt', messages });

    expect(bodies().map(({ input }) => input[0].content)).toEqual([
      [{ type: 'input_text', text: 'Rules', prompt_cache_breakpoint: { mode: 'explicit' } }],
      'Rules',
      'Rules',
    ]);
    expect(bodies()[2].prompt_cache_key).toBe('t1:code');
  });
});

describe('cached tokens', () => {
  it.each([
    [
      { cached_tokens: 60, cache_write_tokens: 30 },
      { cached_input_tokens: 60, cache_write_tokens: 30 },
    ],
    [
      { cached_tokens: 60, cache_write_tokens: 90 },
      { cached_input_tokens: 60, cache_write_tokens: 40 },
    ],
    [{ cached_tokens: 101 }, {}],
    [{ cached_tokens: -1, cache_write_tokens: 'many' }, {}],
  ])('are read from %j', async (details, counted) => {
    const { ask } = await anEndpoint(() => responded(details), KEYS);

    const { tokens } = await ask({ model: 'openai::gpt' });

    expect(tokens).toEqual({ input_tokens: 100, output_tokens: 4, ...counted });
  });

  it.each([
    ['listed rates', 'gpt-6.1-sol', {}, 0.01 * 2 + 0.06 * 0.1 + 0.03 * 2.5],
    ["the user's rates", 'own', { MODEL_PRICES: 'own=2/10/0.5/3' }, 0.01 * 2 + 0.06 * 0.5 + 0.03 * 3],
    ['the plain rate where there is no other', 'own', { MODEL_PRICES: 'own=2/10' }, 0.1 * 2],
    ['the plain rate where a reservation would miss the other', 'own', { MODEL_PRICES: 'own=2/10/9/1' }, 0.2],
  ])('cost %s', async (_, model, settings, usd) => {
    const tokens = { input_tokens: 1e5, cached_input_tokens: 6e4, cache_write_tokens: 3e4, output_tokens: 0 };

    expect(await modelsWith(settings).costUsd(model, tokens)).toBeCloseTo(usd, 6);
  });
});
