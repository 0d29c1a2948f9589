import fc from 'fast-check';
import { expect, it } from 'vitest';
import { KEY, modelsWith } from './harness.js';

const TOKENS = { input_tokens: 100_000, output_tokens: 10_000 };
const CUSTOM = { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };

it('prices a listed model, also behind a gateway', async () => {
  expect(await modelsWith({}).costUsd('gpt-4o', TOKENS)).toBeCloseTo(0.35);
  expect(await modelsWith(CUSTOM).costUsd('gpt-4o', TOKENS)).toBeCloseTo(0.35);
});

it.each(['OPENAI_API_KEY', 'GEMINI_API_KEY', 'ANTHROPIC_API_KEY'])(
  'has a price for the default under %s',
  async (setting) => {
    const models = modelsWith({ [setting]: KEY });

    expect(await models.costUsd(models.resolve({ role: 'code' }), TOKENS)).toBeGreaterThan(0);
  },
);

it('tells an unknown price from a free model', async () => {
  const models = modelsWith(CUSTOM);

  expect(await models.costUsd('fake-code', TOKENS)).toBeUndefined();
  expect(await models.costUsd('ollama::gpt-4o', TOKENS)).toBe(0);
});

it("prefers the user's prices", async () => {
  const models = modelsWith({ MODEL_PRICES: 'gpt-4o=1/5, org/qwen:3b=0/.5' });

  expect(await models.costUsd('gpt-4o', TOKENS)).toBeCloseTo(0.15);
  expect(await models.costUsd('ollama::org/qwen:3b', TOKENS)).toBeCloseTo(0.005);
});

it('charges the whole of a long prompt at its higher tier', async () => {
  const tokens = { input_tokens: 1e6, output_tokens: 1e6 };

  expect(await modelsWith({}).costUsd('claude-sonnet-4-5', tokens)).toBeCloseTo(28.5);
});

it('never charges less for more tokens', async () => {
  const models = modelsWith({});
  const cost = async (input_tokens: number, output_tokens: number) =>
    (await models.costUsd('gpt-6.1-sol', { input_tokens, output_tokens })) ?? NaN;
  const count = fc.nat(400_000);

  await fc.assert(
    fc.asyncProperty(count, count, count, count, async (input, output, moreIn, moreOut) => {
      expect(await cost(input + moreIn, output + moreOut)).toBeGreaterThanOrEqual(await cost(input, output));
    }),
  );
});
