import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { MAX_REPLY_LENGTH } from '../../shared/models/read-reply.js';
import { sse } from '../support/model-server.js';
import { anEndpoint, delta, failureOf, streaming } from './harness.js';

const HALF = sse(delta({ content: 'Half' }));

describe('reading a reply', () => {
  it('accepts plain JSON from a server that ignores `stream`, however it is labelled', async () => {
    const tool_calls = ['a', 'b'].map((id) => ({ id, function: { name: 'list', arguments: '{}' } }));
    const body = JSON.stringify({ choices: [{ message: { content: 'Hi', tool_calls } }] });
    const { ask } = await anEndpoint(() => ({ status: 200, chunks: ['\n', body] }));

    expect((await ask()).message).toMatchObject({ content: 'Hi', tool_calls: [{ id: 'a' }, { id: 'b' }] });
  });

  it('keeps characters that are split between packets', async () => {
    const bytes = Buffer.from(`: ping\r\n\r\n${sse(delta({ content: '日本😀' }, 'stop')).trimEnd()}`);
    const { ask } = await anEndpoint(() => ({
      status: 200,
      chunks: [...bytes].map((byte) => Buffer.of(byte)),
    }));

    expect((await ask()).message.content).toBe('日本😀');
  });

  it('takes megabytes of multibyte text, in one event or in many', async () => {
    const piece = '日本語😀'.repeat(20);
    const events = Array.from({ length: 20_000 }, () => delta({ content: piece }));
    const one = await anEndpoint(() => piece.repeat(events.length));
    const many = await anEndpoint(() => streaming(...events, '[DONE]'));

    for (const { ask } of [one, many]) {
      expect((await ask()).message.content === piece.repeat(events.length)).toBe(true);
    }
  });

  it('hangs up on a reply that never ends', async () => {
    const event = sse(delta({ content: 'x'.repeat(MAX_REPLY_LENGTH / 16) }));
    function* endless() {
      for (;;) yield event;
    }
    const { ask, server } = await anEndpoint(() => ({ status: 200, chunks: endless() }));

    expect((await failureOf(ask())).message).toContain(`more than ${MAX_REPLY_LENGTH} characters`);
    await vi.waitFor(() => expect(server.requests[0]?.signal.aborted).toBe(true), 10_000);
  });

  it('does not wait for a server to close a finished stream', async () => {
    const { ask } = await anEndpoint(({ signal }) => {
      async function* chunks() {
        yield sse(delta({ content: 'Hi' }, 'stop'), '[DONE]');
        await once(signal, 'abort');
      }
      return { status: 200, chunks: chunks() };
    });

    expect((await ask()).message.content).toBe('Hi');
  });

  function* cut() {
    yield HALF;
    throw new Error('Cut the connection');
  }

  it.each([
    ['closes', [HALF]],
    ['stops inside an event', [HALF, 'data: {"choi']],
    ['is cut', cut()],
    ['is half a JSON body', ['{"choices": [{"message": {"content": "Ha']],
  ])('never gives a result from a stream that %s', async (_, chunks) => {
    const { ask } = await anEndpoint(() => ({ status: 200, chunks }));

    expect(await failureOf(ask())).toMatchObject({ fault: 'transient', rejected: false });
  });

  it('keeps many calls at once apart', async () => {
    const { ask } = await anEndpoint(({ body }) => body.messages[0].content);
    const texts = Array.from({ length: 100 }, (_, index) => `call ${index}`);

    const replies = await Promise.all(texts.map((content) => ask({ messages: [{ role: 'user', content }] })));

    expect(replies.map(({ message }) => message.content)).toEqual(texts);
  });
});

describe('silence', () => {
  const IDLE = { MODEL_IDLE_TIMEOUT_SECONDS: '0.05' };

  it('ends a call whose model stops writing, though keep-alive comments go on', async () => {
    async function* chunks() {
      yield HALF;
      for (;;) yield await sleep(5, ': ping\n\n');
    }
    const { ask } = await anEndpoint(() => ({ status: 200, chunks: chunks() }), IDLE);

    const error = await failureOf(ask());

    expect(error).toMatchObject({ fault: 'transient', rejected: false });
    expect(error.message).toContain('raise MODEL_IDLE_TIMEOUT_SECONDS');
  });

  it('is allowed for longer before the first token', async () => {
    async function* chunks() {
      yield sse(delta({ role: 'assistant', content: '' }));
      yield await sleep(150, sse(delta({ content: 'Hi' }, 'stop'), '[DONE]'));
    }
    const { ask } = await anEndpoint(() => ({ status: 200, chunks: chunks() }), IDLE);

    expect((await ask()).message.content).toBe('Hi');
  });

  it('ends a call that is never answered', async () => {
    const { ask } = await anEndpoint(() => new Promise(() => {}), {
      MODEL_FIRST_TOKEN_TIMEOUT_SECONDS: '0.05',
    });

    expect((await failureOf(ask())).message).toContain('raise MODEL_FIRST_TOKEN_TIMEOUT_SECONDS');
  });
});

describe('cancelling', () => {
  it('hangs up on a live call, which may have been billed', async () => {
    const caller = new AbortController();
    const { ask, server } = await anEndpoint(async ({ signal }) => {
      caller.abort();
      await once(signal, 'abort');
      return 'too late';
    });

    expect(await failureOf(ask({}, caller.signal))).toMatchObject({ rejected: false });
    await vi.waitFor(() => expect(server.requests[0]?.signal.aborted).toBe(true), 10_000);
  });

  it('costs nothing before the call is sent', async () => {
    const { ask, server } = await anEndpoint(() => 'ok');

    expect(await failureOf(ask({}, AbortSignal.abort()))).toMatchObject({ rejected: true });
    expect(server.requests).toEqual([]);
  });
});
