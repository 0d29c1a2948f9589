import { describe, expect, it } from 'vitest';
import { call, deferred, planned, startMuster, step, turnOf } from '../support/muster.js';

const many = (count: number) => Array.from({ length: count }, (_, index) => step(`s${index}`));
const tokensOf = (usage: any) => usage.input_tokens + usage.output_tokens;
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

  it.each([
    ['short prompts with many tools', 10_000, 'A goal', false],
    ['prompts of 100 KB', 200_000, 'Read this. '.repeat(9_000), false],
    ['a chain of prompts of 42 KB', 100_000, 'Read this. '.repeat(3_800), true],
  ])('is mostly used though it is small beside its calls: %s', async (_, max_tokens, goal, isChain) => {
    let billed = 0;
    const muster = await startMuster(({ body }) => {
      const input = Math.ceil(JSON.stringify([body.messages, body.tools]).length / 4);
      billed += input + 20;
      return { text: 'ok', usage: { input, output: 20 } };
    });
    const subtasks = many(30).map((subtask, index) => ({
      ...subtask,
      agent: 'code',
      depends_on: isChain && index > 0 ? [`s${index - 1}`] : [],
    }));

    const task = await muster.run(planned(subtasks, { goal, budget: { max_tokens } }));

    expect(task).toMatchObject({ status: 'blocked', usage: { over_cap_calls: 0 } });
    expect(billed).toBeLessThanOrEqual(max_tokens);
    expect(billed).toBeGreaterThanOrEqual(0.8 * max_tokens);
  });

  it('holds although the provider left part of an earlier prompt out of its count', async () => {
    // These budgets are near the size of one prompt, which must not grow with the list of tools.
    const toolless = many(9).map((subtask) => ({ ...subtask, agent: 'coordinator' }));
    for (const max_tokens of [5_500, 5_900, 6_300]) {
      const billed: number[] = [];
      const muster = await startMuster(({ body }) => {
        const input = Math.ceil((JSON.stringify(body.messages).length / 4) * (billed.length < 4 ? 0.6 : 1));
        const output = billed.length < 4 ? 20 : body.max_tokens;
        billed.push(input + output);
        return { text: 'ok', usage: { input, output } };
      });

      await muster.run(
        planned(toolless, { goal: 'Read this. '.repeat(350), max_parallel: 1, budget: { max_tokens } }),
      );

      expect(billed.length).toBeGreaterThan(4);
      expect(billed.reduce((sum, tokens) => sum + tokens)).toBeLessThanOrEqual(max_tokens);
    }
  });

  it('is not declared spent while reservations that will shrink are open', async () => {
    const muster = await startMuster(meter(10, 10).script);

    const task = await muster.run(planned(many(10), { budget: { max_tokens: 8_000 } }));

    expect(task).toMatchObject({ status: 'completed', usage: { calls: 10 } });
  });

  it('runs smaller work before it asks about a prompt that is too large', async () => {
    const muster = await startMuster(meter(10, 10).script);
    const big = step('big', [], { instructions: 'x'.repeat(60_000), priority: 1 });

    const task = await muster.run(
      planned([big, ...many(3)], { max_parallel: 1, budget: { max_tokens: 50_000 } }),
    );

    expect([completedIn(task), task.open_escalations]).toMatchObject([3, [{ subtask_id: 'big' }]]);
  });

  it('goes back to running many at once after a tight moment', async () => {
    const muster = await startMuster(meter(10, 10).script);
    const big = ['a', 'b'].map((id) => step(id, [], { instructions: 'x'.repeat(105_000) }));
    const small = many(16).map((subtask) => ({ ...subtask, depends_on: ['a', 'b'] }));
    const { id } = await muster.run(planned([...big, ...small], { budget: { max_tokens: 200_000 } }));

    let [active, most] = [0, 0];
    for (const { type, data } of await muster.events(id)) {
      if (data.subtask_id?.startsWith('s'))
        most = Math.max(
          most,
          (active += Number(type === 'subtask.queued') - Number(type === 'subtask.completed')),
        );
    }

    expect(most).toBeGreaterThan(4);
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
  it("is refused up front if the gate's model has no price", async () => {
    const muster = await startMuster(() => 'unused', { MODEL_CODE: 'priced', MODEL_PRICES: 'priced=1/1' });

    const { body } = await muster.request(
      'POST',
      '/tasks',
      planned([step('a', [], { agent: 'code' })], { budget: { max_usd: 2 } }),
    );

    expect(body).toMatchObject({
      status: 400,
      detail: expect.stringContaining('"test-model" has no known price'),
    });
  });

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

describe('a budget that is set to abort', () => {
  it('fails the task instead of asking', async () => {
    const muster = await startMuster(meter(300, 2_700).script);

    const task = await muster.run(
      planned(many(10), { budget: { max_tokens: 10_000, on_exhausted: 'abort' } }),
    );

    expect(task).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/^The budget is spent/),
      open_escalations: [],
    });
  });
});

describe("an agent's share of a budget", () => {
  it('holds that agent, and no other', async () => {
    const muster = await startMuster(meter(300, 2_700).script);
    const others = [step('r1', [], { agent: 'research' }), step('r2', ['r1'], { agent: 'research' })];

    const task = await muster.run(
      planned([...many(20), ...others], { budget: { agents: { analysis: { max_tokens: 20_000 } } } }),
    );

    expect(task.open_escalations).toMatchObject([
      { scope: 'agent', question: expect.stringContaining('"analysis"') },
    ]);
    const { items } = await muster.get('/spend?by=agent');
    expect(items).toMatchObject([{ key: 'analysis' }, { key: 'research', usage: { calls: 2 } }]);
    expect(tokensOf(items[0].usage)).toBeLessThanOrEqual(20_000);
    expect(tokensOf(items[0].usage)).toBeGreaterThanOrEqual(16_000);
    await muster.post(`/tasks/${task.id}/budget`, { agents: {} });
    expect(completedIn(await muster.settled(task.id))).toBe(22);
  });

  it('is refused for an agent that does not exist', async () => {
    const muster = await startMuster(() => 'unused');

    const { body } = await muster.request('POST', '/tasks', {
      goal: 'x',
      budget: { agents: { constructor: { max_tokens: 1 } } },
    });

    expect(body).toMatchObject({ status: 400, errors: [{ field: 'budget.agents' }] });
  });
});

describe("a project's budget", () => {
  it('holds all tasks together, counts what was spent before it was set, warns once, and resumes them when raised', async () => {
    const { billed, script } = meter(300, 2_700);
    const muster = await startMuster(script);
    await muster.run(planned(many(2)));
    await muster.request('PUT', '/budget', { period: 'month', max_tokens: 40_000 });

    const tasks = await Promise.all([1, 2].map(() => muster.run(planned(many(15)))));

    expect(tasks.map(({ open_escalations }) => open_escalations)).toMatchObject(
      [1, 2].map(() => [{ scope: 'project', deadline: expect.stringMatching(/-01T00:00:00/) }]),
    );
    expect(billed.input + billed.output).toBeLessThanOrEqual(40_000);
    expect(billed.input + billed.output).toBeGreaterThanOrEqual(32_000);
    expect((await muster.get('/budget')).spent.tokens).toBe(billed.input + billed.output);
    const events = (await Promise.all(tasks.map(({ id }) => muster.events(id)))).flat();
    expect(events.filter(({ type }) => type === 'budget.warning')).toMatchObject([
      { data: { scope: 'project' } },
    ]);

    expect((await muster.request('PUT', '/budget', { period: 'month' })).body.budget).toBeNull();
    for (const { id } of tasks) expect(completedIn(await muster.settled(id))).toBe(15);
  });
});

describe('spend', () => {
  it('is reported by task, agent, model and day', async () => {
    const muster = await startMuster(meter(100, 10).script, {
      MODEL_RESEARCH: 'small',
      MODEL_PRICES: 'small=1/1,test-model=10/10',
    });
    const first = await muster.run(planned([step('a'), step('b', [], { agent: 'research' })]));
    const second = await muster.run(planned([step('a')]));
    const dollarsBy = async (by: string) =>
      Object.fromEntries(
        (await muster.get(`/spend?by=${by}&from=2020-01-01`)).items.map(({ key, usage }: any) => [
          key,
          usage.cost_usd,
        ]),
      );

    expect(await dollarsBy('task')).toEqual({ [first.id]: 0.00121, [second.id]: 0.0011 });
    expect(await dollarsBy('agent')).toEqual({ analysis: 0.0022, research: 0.00011 });
    expect(await dollarsBy('model')).toEqual({ 'test-model': 0.0022, small: 0.00011 });
    expect(await dollarsBy('day')).toHaveProperty(second.finished_at.slice(0, 10));
    expect((await muster.get('/spend?from=2020-01-01&to=2020-12-31')).items).toEqual([]);
  });
});
