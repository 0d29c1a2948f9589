import { describe, expect, it } from 'vitest';
import { planned, step, subtask } from '../support/muster.js';
import { runnerByHand, SMALL, startWithAgent } from './support/by-hand.js';

describe('the budget of runs', () => {
  it('holds a reservation while a run is out, and gives the next run only what is left', async () => {
    const muster = await startWithAgent(SMALL);
    const runner = await runnerByHand(muster);
    const both = ['a', 'b'].map((name) => step(name, [], { agent: 'outside' }));
    const { id } = await muster.post('/tasks', planned(both, { budget: { max_tokens: 60_000 } }));

    const first = await runner.begin();
    const waiting = await muster.until(id, ({ subtasks }) =>
      subtasks.some(({ waiting_for }: any) => waiting_for === 'Waiting for budget.'),
    );
    expect([waiting.status, await runner.poll()]).toEqual(['running', null]);
    await first.finish({}, { input_tokens: 29_900 });
    await muster.until(id, (task) => subtask(task, first.subtask_id).status === 'completed');
    muster.skip(11_000);
    await muster.post(`/tasks/${id}/resume`);
    const second = await runner.begin();
    await second.finish({}, { input_tokens: 39_900 });

    expect([first.order.max_tokens, second.order.max_tokens]).toEqual([50_000, 30_000]);
    expect((await muster.finished(id)).usage).toMatchObject({ input_tokens: 69_800, over_cap_calls: 1 });
  });

  it.each([
    [{ max_usd: 3 }, { cost_usd: 1, estimated_calls: 1 }],
    [{ max_tokens: 100_000 }, { cost_usd: 0, unpriced_calls: 1 }],
  ])('charges a run with no price its reservation only under a cap in dollars: %j', async (budget, usage) => {
    const muster = await startWithAgent(SMALL, undefined, { MODEL_DEFAULT: 'gpt-4o-mini' });
    const runner = await runnerByHand(muster);
    const id = await muster.start({ budget });

    await (await runner.begin()).finish({}, { cost_usd: null, model: null });

    expect((await muster.finished(id)).usage).toMatchObject({ input_tokens: 900, ...usage });
  });

  it('asks for more when the rest of it could not finish a run', async () => {
    const muster = await startWithAgent();
    const runner = await runnerByHand(muster);
    const id = await muster.start({ budget: { max_tokens: 30_000 } }, { max_attempts: 1 });

    await (
      await runner.begin()
    ).end({ error: { code: 'over_budget', message: 'Passed.' } }, { input_tokens: 30_000 });

    expect((await muster.settled(id)).open_escalations).toMatchObject([{ kind: 'budget' }]);
  });

  it("charges a cancelled run what it reports, and gives the rest back to the project's budget", async () => {
    const muster = await startWithAgent(SMALL);
    await muster.put('/budget', { period: 'month', max_tokens: 51_000 });
    const runner = await runnerByHand(muster);
    const id = await muster.start();
    const run = await runner.begin();
    await muster.until(id, ({ subtasks }) => subtasks[0].status === 'blocked');

    await muster.post(`/tasks/${id}/cancel`);
    expect(await run.beat()).toBe(true);
    await run.finish({});
    await muster.start();

    expect(await muster.get(`/tasks/${id}`)).toMatchObject({
      status: 'cancelled',
      usage: { input_tokens: 900 },
    });
    expect((await runner.begin()).order.max_tokens).toBe(50_000);
  });

  it('charges a cancelled run that is never heard of again its reservation, and one not begun nothing', async () => {
    const muster = await startWithAgent(SMALL);
    const runner = await runnerByHand(muster);
    const ids = [await muster.start()];
    await runner.begin();
    ids.push(await muster.start());

    for (const id of ids) {
      await muster.until(id, ({ subtasks }) => subtasks[0].status === 'blocked');
      await muster.post(`/tasks/${id}/cancel`);
    }
    await muster.restart();

    const charged = () =>
      Promise.all(ids.map(async (id) => (await muster.get(`/tasks/${id}`)).usage.input_tokens));
    await expect.poll(charged).toEqual([50_000, 0]);
    expect(await runner.poll()).toBeNull();
  });
});
