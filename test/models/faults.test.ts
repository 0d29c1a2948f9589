import { inspect } from 'node:util';
import { expect, it } from 'vitest';
import { startModelServer, type RawReply } from '../support/model-server.js';
import { anEndpoint, aRequest, delta, failureOf, KEY, modelsWith, refusing, streaming } from './harness.js';

async function faultFor(reply: RawReply) {
  const { ask, server } = await anEndpoint(() => reply, { OPENAI_API_KEY: KEY });
  const error = await failureOf(ask());
  expect(server.requests).toHaveLength(1);
  return error;
}

it.each<[string, RawReply]>([
  ['no choices', { status: 200, json: { choices: [] } }],
  ['an error object', { status: 200, json: { error: { message: 'Upstream refused max_tokens' } } }],
  ['an error after some text', streaming(delta({ content: 'Ha' }), { error: 'overloaded' }, '[DONE]')],
  ['an error as its finish reason', streaming(delta({ content: 'Ha' }, 'error'), '[DONE]')],
  ['an empty stream', streaming('[DONE]')],
  ['no body', { status: 200 }],
  ['a web page', { status: 200, chunks: ['<html>Sign in</html>'] }],
  ['the wrong shape', { status: 200, json: { choices: 'none' } }],
])('treats a 200 with %s as transient, and as perhaps billed', async (_, reply) => {
  expect(await faultFor(reply)).toMatchObject({ fault: 'transient', rejected: false });
});

it('quotes the cause of a server error', async () => {
  expect(await faultFor(refusing(503, 'Loading model'))).toMatchObject({
    fault: 'transient',
    rejected: true,
    message: expect.stringContaining('503: Loading model'),
  });
});

it.each<[Record<string, string>, number | undefined]>([
  [{ 'retry-after': '120' }, 120_000],
  [{ 'retry-after-ms': '250', 'retry-after': '1' }, 250],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, 0],
  [{}, undefined],
])('passes on the wait of a rate limit with %j', async (headers, retryAfterMs) => {
  const error = await faultFor({ ...refusing(429, 'Too many tokens per minute'), headers });

  expect(error).toMatchObject({ fault: 'rate_limited', rejected: true, retryAfterMs });
});

it.each<[string, RawReply]>([
  ['Add credit', refusing(429, 'You exceeded your quota', { type: 'insufficient_quota' })],
  ['Add credit', refusing(429, 'No', { code: 'project_spend_limit_exceeded' })],
  ['Add credit', refusing(400, 'Your credit balance is too low')],
  ['Set OPENAI_API_KEY', refusing(401, 'Incorrect API key')],
  ['Set OPENAI_API_KEY', { status: 400, json: [{ error: { message: 'API key not valid' } }] }],
  ['Set MODEL_DEFAULT', refusing(404, 'model "fake" not found, try pulling it first')],
  ['Check OPENAI_BASE_URL', { status: 404, chunks: ['404 page\nnot found'] }],
  ['Check OPENAI_BASE_URL', { status: 308, headers: { location: '/elsewhere' } }],
])('names the remedy "%s" for a fault that no retry mends', async (remedy, reply) => {
  const error = await faultFor(reply);

  expect(error).toMatchObject({ fault: 'permanent', rejected: true, retryable: false });
  expect(error.message).toMatch(new RegExp(`^.*${remedy}.*$`));
});

it('never repeats the key, even when the server does', async () => {
  const error = await faultFor(refusing(401, `Incorrect API key provided: ${KEY}`));

  expect(inspect(error, { depth: null })).not.toContain(KEY);
});

it.each<RawReply>([
  refusing(400, 'Too much', { code: 'context_length_exceeded' }),
  refusing(400, 'prompt is too long: 210000 tokens > 200000 maximum'),
  refusing(400, 'The input token count (1200000) exceeds the maximum number of tokens allowed'),
  refusing(400, 'Input is too long for requested model.'),
  refusing(500, 'the request exceeds the available context size, try increasing it'),
  refusing(413, 'Payload too large'),
  { status: 400, json: { message: "This model's maximum context length is 4096 tokens. Lower max_tokens." } },
])('recognises an overflowing context in %j', async (reply) => {
  expect(await faultFor(reply)).toMatchObject({ fault: 'context_overflow', rejected: true });
});

it('stops reading an endless error page', async () => {
  function* page() {
    for (;;) yield 'Bad gateway. '.repeat(1000);
  }

  expect((await faultFor({ status: 502, chunks: page() })).message.length).toBeLessThan(600);
});

it('names the URL that it cannot reach, in one line', async () => {
  const server = await startModelServer(() => 'ok');
  await server.close();
  const models = modelsWith({ OPENAI_BASE_URL: server.url });

  const error = await failureOf(models.complete(aRequest(), new AbortController().signal));

  expect(error).toMatchObject({ fault: 'transient', rejected: true });
  expect(error.message).toMatch(new RegExp(`^Cannot reach ${server.url} .*OPENAI_BASE_URL\\.$`));
});
