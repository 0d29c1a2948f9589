import { describe, expect, it } from 'vitest';
import { hang, lastMessage, planned, startMuster, step, subtask, turnOf } from '../support/muster.js';

const ONE = planned([step('a')]);
const capOf = ({ body }: any) => body.max_tokens ?? body.max_completion_tokens;

/** Gives these replies in turn, and fails the test's task if it is asked for more. */
const inTurn =
  (...replies: any[]) =>
  () =>
    replies.shift() ?? { status: 400, json: { error: { message: 'The script has ended.' } } };

describe('an endpoint', () => {
  it.each([[{ choices: [] }], [{ error: { message: 'Upstream broke' } }]])(
    'that answers 200 with %j is tried again',
    async (json) => {
      const muster = await startMuster(inTurn({ status: 200, json }, 'ok'));

      expect((await muster.run(ONE)).result.output).toBe('ok');
    },
  );

  it('that keeps failing uses up the attempts, and each is told of the last', async () => {
    const muster = await startMuster(() => ({
      status: 500,
      json: { error: { message: 'The disk is on fire' } },
    }));

    const task = await muster.run(planned([step('a', [], { max_attempts: 2 })]));

    expect(subtask(task, 'a')).toMatchObject({
      status: 'failed',
      retry_count: 1,
      manual: false,
      last_error: expect.stringContaining('The disk is on fire'),
    });
    expect(new Set(muster.model.requests.map(({ execution }) => execution)).size).toBe(2);
    expect(lastMessage(muster.model.requests.at(-1))).toMatch(/attempt 2[^]*The disk is on fire/);
    expect(task.usage.input_tokens).toBe(0);
  });

  it('that says when to retry is left alone until then, and no attempt is used', async () => {
    const times: number[] = [];
    const muster = await startMuster(() =>
      times.push(Date.now()) > 1
        ? 'ok'
        : { status: 429, headers: { 'retry-after': '3' }, json: { error: { message: 'Slow down' } } },
    );

    const task = await muster.run(ONE);

    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(3_000);
    expect(subtask(task, 'a')).toMatchObject({ status: 'completed', retry_count: 0 });
  });

  it.each([
    [401, { message: 'Incorrect API key' }, /OPENAI_API_KEY/],
    [429, { message: 'No credit', type: 'insufficient_quota' }, /credit|billing/i],
  ])('that answers %i for the account is not asked again', async (status, error, remedy) => {
    const muster = await startMuster(() => ({ status, json: { error } }));

    const task = await muster.run(ONE);

    expect(subtask(task, 'a')).toMatchObject({ status: 'failed', last_error: expect.stringMatching(remedy) });
    expect(muster.model.requests).toHaveLength(1);
  });

  it('that sends no usage is charged an estimate, marked as one', async () => {
    const muster = await startMuster(() => ({ text: 'ok', usage: null }));

    const { usage, result } = await muster.run(ONE);

    expect(result.output).toBe('ok');
    expect(usage.estimated_calls).toBe(1);
    expect(usage.input_tokens).toBeGreaterThan(0);
  });

  it('that ignores the output cap is charged in full, and flagged', async () => {
    const muster = await startMuster(() => ({ text: 'ok', usage: { input: 10, output: 50_000 } }));

    expect((await muster.run(ONE)).usage).toMatchObject({ output_tokens: 50_000, over_cap_calls: 1 });
  });

  it('gets its own fields back on a tool call, also after a wait and a restart', async () => {
    const extra = { extra_content: { google: { thought_signature: 'c2ln' } } };
    const muster = await startMuster((request) =>
      turnOf(request)
        ? 'ok'
        : { toolCalls: [{ name: 'escalate', arguments: { question: 'Which?' }, extra }] },
    );
    const blocked = await muster.run(ONE);
    await muster.restart();

    await muster.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, { answer: 'This one.' });
    await muster.settled(blocked.id);

    expect(muster.model.requests[1]!.body.messages.at(-2).tool_calls[0]).toMatchObject(extra);
  });

  it('that never answers is cut off by the timeout, and charged the reservation', async () => {
    const muster = await startMuster(hang);

    const task = await muster.run(planned([step('a', [], { max_attempts: 1, timeout_seconds: 2 })]));

    expect(subtask(task, 'a')).toMatchObject({ status: 'failed', last_error: 'Timed out after 2 seconds.' });
    expect(task.usage).toMatchObject({ output_tokens: capOf(muster.model.requests[0]), estimated_calls: 1 });
  });
});

describe('a context that overflows', () => {
  const overflow = {
    status: 400,
    json: {
      error: {
        message: "This model's maximum context length is 8192 tokens.",
        code: 'context_length_exceeded',
      },
    },
  };
  const CHAIN = planned([step('big'), step('a', ['big'])]);

  it('is retried smaller each time, keeping the instructions, and the cut is recorded', async () => {
    const muster = await startMuster((request) =>
      request.subtask === 'big'
        ? 'x'.repeat(100_000)
        : lastMessage(request).length > 30_000
          ? overflow
          : 'ok',
    );

    const task = await muster.run(CHAIN);

    const sizes = muster.callsOf('a').map((request) => lastMessage(request).length);
    expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));
    expect(lastMessage(muster.callsOf('a').at(-1))).toMatch(/characters left out[^]*Do a\.$/);
    const { steps } = await muster.get(`/tasks/${task.id}/executions/${subtask(task, 'a').execution_id}`);
    expect(steps.at(-1)).toMatchObject({ text: 'ok' });
    expect(steps.at(-1).cut_bytes).toBeGreaterThan(69_000);
  });

  it('fails the subtask when nothing more can go', async () => {
    const muster = await startMuster(() => overflow);

    const task = await muster.run(ONE);

    expect(subtask(task, 'a')).toMatchObject({
      status: 'failed',
      last_error: expect.stringContaining('context'),
    });
    expect(muster.model.requests.length).toBeLessThanOrEqual(7);
  });
});
