import { describe, expect, it } from 'vitest';
import { call, deferred, planned, startMuster, step, turnOf } from '../support/muster.js';

const many = (count: number) => Array.from({ length: count }, (_, index) => step(`s${index}`));
const completedIn = (task: any) => task.subtasks.filter(({ status }: any) => status === 'completed').length;

/** A model that counts what it bills, and writes as much as it is allowed, up to `output` tokens. */
function meter(input: number, output: number) {
  const billed = { input: 0, output: 0 };
  const script = ({ body }: any) => {
    const usage = { input, output: Math.min(output, body.max_tokens ?? body.max_completion_tokens) };
    billed.input += usage.input;
    billed.output += usage.output;
    return { text: 'ok', usage };
  };
  return { billed, script };
}

describe('a budget in tokens', () => {
  it('holds against 200 parallel subtasks when it covers a tenth, and is mostly used', async () => {
    const { billed, script } = meter(300, 2_700);
    const muster = await startMuster(script);

    const task = await muster.run(planned(many(200), { max_parallel: 200, budget: { max_tokens: 60_000 } }));

    expect(task).toMatchObject({
      status: 'blocked',
      open_escalations: [{ kind: 'budget', question: expect.stringContaining('Raise max_tokens') }],
    });
    expect(billed.input + billed.output).toBeLessThanOrEqual(60_000);
    expect(billed.input + billed.output).toBeGreaterThanOrEqual(0.8 * 60_000);
    expect(task.usage).toMatchObject({ input_tokens: billed.input, output_tokens: billed.output });
    expect(
      (await muster.events(task.id))
        .concat((await muster.get(`/tasks/${task.id}/events?after=1000`)).items)
        .filter(({ type }) => type === 'budget.warning'),
    ).toHaveLength(1);

    await muster.post(`/tasks/${task.id}/budget`, { max_tokens: 10_000_000 });

    expect(completedIn(await muster.settled(task.id))).toBe(200);
    expect(muster.model.requests).toHaveLength(200);
  });

  it('is not declared spent while reservations that will shrink are open', async () => {
    const muster = await startMuster(meter(10, 10).script);

    const task = await muster.run(planned(many(10), { budget: { max_tokens: 8_000 } }));

    expect(task).toMatchObject({ status: 'completed', usage: { calls: 10 } });
  });

  it('makes no call at all when not even a small one fits', async () => {
    const muster = await startMuster(() => 'unused');

    expect((await muster.run(planned(many(3), { budget: { max_tokens: 100 } }))).status).toBe('blocked');
    expect(muster.model.requests).toEqual([]);
  });

  it('binds a running agent once it is lowered', async () => {
    const [asked, lowered] = [deferred<void>(), deferred<void>()];
    const muster = await startMuster(async (request) => {
      asked.resolve();
      await lowered.promise;
      return call('search_files', { text: `turn ${turnOf(request)}` });
    });
    const { id } = await muster.post('/tasks', planned(many(1)));
    await asked.promise;

    await muster.post(`/tasks/${id}/budget`, { max_tokens: 500 });
    lowered.resolve();

    expect((await muster.settled(id)).open_escalations).toMatchObject([{ kind: 'budget' }]);
    expect(muster.model.requests).toHaveLength(1);
  });
});

describe('a budget in dollars', () => {
  it('holds at the prices that the user gives', async () => {
    const { billed, script } = meter(300, 1_000);
    const muster = await startMuster(script, { MODEL_PRICES: 'test-model=2/10' });

    const task = await muster.run(planned(many(30), { budget: { max_usd: 0.1 } }));

    const dollars = (billed.input * 2 + billed.output * 10) / 1e6;
    expect(task.open_escalations).toMatchObject([{ question: expect.stringContaining('Raise max_usd') }]);
    expect(task.usage.cost_usd).toBeCloseTo(dollars, 9);
    expect(dollars).toBeLessThanOrEqual(0.1);
    expect(dollars).toBeGreaterThanOrEqual(0.08);
  });
});
