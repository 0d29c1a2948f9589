/** What the deployment makes of a runner's requests, in any order and at any time. */
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import { APPROVE, call, download, hang, lastMessage, subtask, turnOf } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { changes, CLAUDE, CODEX, runnerByHand, SMALL, startWithAgent } from './support/by-hand.js';

describe('a claim', () => {
  it('survives a restart of the server, and its result is taken and charged once', async () => {
    const muster = await startWithAgent();
    const runner = await runnerByHand(muster);
    const id = await muster.start();
    const run = await runner.begin();

    await muster.restart();
    expect(await run.beat()).toBe(false);
    await muster.post(`/tasks/${id}/pause`);
    await run.finish({ answer: 'First.' });
    await run.finish({ answer: 'Second.' }, { input_tokens: 5 });
    await muster.restart();
    await muster.post(`/tasks/${id}/resume`);

    const task = await muster.finished(id);
    expect(task.result.output).toBe('First.');
    expect(task.usage).toMatchObject({ input_tokens: 900, output_tokens: 100, cost_usd: 0.25, calls: 1 });
    expect(await runner.poll()).toBeNull();
    const audited = (await muster.get('/audit')).items.filter(({ key }: any) => key.role === 'runner');
    expect(audited.map(({ action }: any) => action)).toEqual(['finishRun', 'finishRun', 'pollRunner']);
  });

  it('expires after a last chance, is charged its reservation, and then takes no result', async () => {
    const muster = await startWithAgent(SMALL);
    const runner = await runnerByHand(muster);
    const id = await muster.start();
    const stale = await runner.begin();
    const result = await stale.upload('{}');

    await muster.pass(id, 61);
    await muster.pass(id, 0);
    expect(await stale.beat()).toBe(false);
    await muster.pass(id, 61);
    await muster.pass(id, 16);
    const task = await muster.until(id, ({ subtasks }) => subtasks[0].retry_count === 1);

    expect(task.subtasks[0].last_error).toContain('The runner "laptop" failed with claude-code (lost)');
    expect(task.usage).toMatchObject({ input_tokens: 50_000, cost_usd: 1, estimated_calls: 1 });
    expect(await stale.beat()).toBe(true);
    await expect(stale.end({ result })).rejects.toMatchObject({ status: 409 });
  });

  it('is not renewed for ever, for a runner that answers but never hands in', async () => {
    const muster = await startWithAgent({ timeout_seconds: 60 });
    const runner = await runnerByHand(muster);
    const id = await muster.start({}, { max_attempts: 1 });
    const stuck = await runner.begin();

    await muster.pass(id, 1_000);
    await muster.pass(id, 0);
    await stuck.beat();
    await muster.pass(id, 16);

    expect(subtask(await muster.finished(id), 'a').last_error).toContain('handed in nothing in time');
  });

  it('that was never begun expires at no cost, and uses up no attempt', async () => {
    const muster = await startWithAgent();
    const runner = await runnerByHand(muster);
    const id = await muster.start({}, { max_attempts: 1 });
    await runner.claim();

    await muster.pass(id, 61);
    await muster.pass(id, 16);
    await (await runner.begin()).finish({});

    expect(await muster.finished(id)).toMatchObject({ status: 'completed', usage: { input_tokens: 900 } });
  });

  it("opens its own run's blobs, and no others", async () => {
    const muster = await startWithAgent({ permissions: [{ effect: 'deny', read: ['private/**'] }] });
    const runner = await runnerByHand(muster);
    await muster.start({
      files: [
        { path: 'a.md', content: 'Open' },
        { path: 'private/b.md', content: 'Shut' },
      ],
    });

    const run = await runner.begin();

    expect(run.order.files.map(({ path }: any) => path)).toEqual(['a.md']);
    expect(await (await fetch((await run.transfers([sha256('Open')])).downloads[0]!)).text()).toBe('Open');
    await expect(run.transfers([sha256('Shut')])).rejects.toMatchObject({ status: 403 });
    await expect(run.end({ result: sha256('Nothing') })).rejects.toMatchObject({ status: 400 });
    expect((await muster.request('POST', `/runs/${run.run_id}/heartbeat`, { token: 'guess' })).status).toBe(
      404,
    );
  });
});

describe("a runner's result", () => {
  it("is held to the agent's rules, and to the user's protected tests", async () => {
    const muster = await startWithAgent({ may_write: 'all_but_tests' });
    const runner = await runnerByHand(muster);
    const files = [TEST, { path: 'sum.mjs', content: BROKEN }, { path: 'check.cfg', content: 'strict' }];
    const id = await muster.start({ files, checks: [{ ...CHECKS[0], protected: ['*.cfg'] }] });

    const forbidden = { [TEST.path]: null, 'check.cfg': 'lax', '../up.mjs': 'x', '.git/config': 'x' };
    await (await runner.begin()).finish(changes({ 'sum.mjs': SUM, ...forbidden }));
    const again = await runner.begin();
    await again.finish({});

    for (const reason of ['belongs to the tests', 'check.cfg is protected', 'climbs out', 'inside .git'])
      expect(again.order.prompt).toContain(reason);
    const released = await download(await muster.finished(id));
    expect(released.files).toEqual({ [TEST.path]: TEST.content, 'sum.mjs': SUM, 'check.cfg': 'strict' });
  });

  it.each([
    ['<html>', 'is not JSON'],
    ['{"v": 1, "answer": 7}', 'has the wrong shape: answer'],
  ])('that is garbage fails the attempt with a structured error: %s', async (text, words) => {
    const muster = await startWithAgent();
    const runner = await runnerByHand(muster);
    const id = await muster.start({}, { max_attempts: 1 });
    const run = await runner.begin();

    await run.end({ result: await run.upload(text) });

    expect(subtask(await muster.finished(id), 'a').last_error).toContain(`(bad_output): Its result ${words}`);
  });

  it('is asked for again until it fits the output schema, and changes nothing if the tool is denied', async () => {
    const output_schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    const permissions = [{ effect: 'deny', tools: ['write_file', 'run_command'] }];
    const muster = await startWithAgent({ output_schema, permissions });
    const runner = await runnerByHand(muster);
    const id = await muster.start();

    const first = await runner.begin();
    await first.finish({
      answer: 'One.',
      tools: [{ name: 'Read', detail: 'a.md' }],
      ...changes({ 'a.md': 'A' }),
    });
    await (await runner.begin()).finish({ answer: '{"n": 1}' });

    const task = await muster.finished(id);
    const { steps } = await muster.get(`/tasks/${id}/executions/${task.subtasks[0].execution_id}`);
    expect(first.order).toMatchObject({ access: 'read', commands: false });
    expect([JSON.parse(task.result.output), task.result.package_url]).toEqual([{ n: 1 }, null]);
    expect(steps.slice(1)).toMatchObject([
      { model: 'runner:claude-code/m', text: 'One.', tool_calls: [{ name: 'Read', arguments: 'a.md' }] },
      { finish: 'complete', usage: { cost_usd: 0.25 } },
    ]);
  });

  it('reaches an agent that delegated the work, within the permissions of both', async () => {
    const muster = await startWithAgent({}, (request) => {
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0
        ? call('delegate', { agent: 'outside', instructions: 'Write it.' })
        : 'Done.';
    });
    const permissions = [{ effect: 'deny', write: ['b.md'] }];
    await muster.put('/agents/boss', {
      role: 'code',
      prompt: 'Lead.',
      tools: ['delegate', 'write_file'],
      permissions,
    });
    const runner = await runnerByHand(muster);
    const id = await muster.start({}, { agent: 'boss' });

    await (await runner.begin()).finish(changes({ 'a.md': 'A', 'b.md': 'B' }));
    await (await runner.begin()).finish({});

    expect((await download(await muster.finished(id))).files).toEqual({ 'a.md': 'A' });
    expect(await muster.events(id)).toContainEqual(expect.objectContaining({ type: 'execution.denied' }));
  });
});

describe('checks on a runner', () => {
  it("are each run once for an agent's tool call, and do not pass if their own report shows a failure", async () => {
    const muster = await startWithAgent({}, (request) =>
      turnOf(request) === 0 ? call('run_checks') : hang(request),
    );
    const runner = await runnerByHand(muster, { labels: ['db'] });
    const checks = ['one', 'two'].map((name) => ({ name, command: [name], runs_on: 'db' }));
    await muster.start({ checks, files: [TEST] }, { agent: 'code' });
    const claimed = {
      name: 'other',
      command: ['true'],
      passed: true,
      reason: null,
      exit_code: 0,
      output: '',
    };
    const result = { ...claimed, runner: 'node:test', tests: null, isolation: 'none', duration_ms: 1 };

    const orders: string[] = [];
    while (orders.length < 4) {
      const { subtask_id, order, finish } = await runner.begin();
      orders.push(`${subtask_id} ${order.check.name}`);
      await finish({
        result,
        outcomes: { t: order.check.name === 'one' ? 'passed' : 'failed' },
        is_broken: false,
      });
    }

    await expect.poll(() => muster.callsOf('a')).toHaveLength(2);
    expect(orders).toEqual(['_baseline one', '_baseline two', 'a one', 'a two']);
    expect(lastMessage(muster.callsOf('a')[1])).toMatch(/one.*passed.*two.*does not show a pass/s);
  });
});

describe('routing', () => {
  it('asks for a runner with the remedy, and goes on by itself when one that is able comes', async () => {
    const muster = await startWithAgent({ runner: { program: 'codex', needs: ['streaming'] } });
    const other = await runnerByHand(muster, { name: 'other' });
    const id = await muster.start();

    const blocked = await muster.settled(id);
    expect(await other.poll()).toBeNull();
    const run = await (
      await runnerByHand(muster, { programs: [CLAUDE, { ...CODEX, name: 'mine' }] })
    ).begin();
    await run.finish({});

    expect(blocked.open_escalations).toMatchObject([
      { kind: 'runner', question: expect.stringContaining('muster runner --program codex') },
    ]);
    expect(run.profile).toBe('mine');
    expect((await muster.finished(id)).status).toBe('completed');
    expect((await muster.get('/escalations')).items[0].history.at(-1)).toMatchObject({ by: 'muster' });
  });

  it('asks too when the runner leaves before it has taken the work', async () => {
    const muster = await startWithAgent();
    await runnerByHand(muster);
    const id = await muster.start();

    await muster.pass(id, 61);

    expect(await muster.settled(id)).toMatchObject({ status: 'blocked', usage: { calls: 0 } });
    expect((await muster.get('/runners')).items).toMatchObject([{ name: 'laptop', online: false }]);
  });

  it('gives a budget in dollars only to a program that reports its cost, or to a model with a price', async () => {
    const muster = await startWithAgent({}, undefined, { MODEL_PRICES: 'test-model=1/2,small=100/200' });
    const runner = await runnerByHand(muster, { programs: [CODEX] });
    const budget = { max_usd: 2 };

    const unpriced = await muster.settled(await muster.start({ budget }));
    await muster.put('/agents/outside', { role: 'code', prompt: 'Be brief.', runner: { model: 'small' } });
    const id = await muster.start({ budget });
    await (await runner.begin()).finish({}, { cost_usd: null, model: 'small' });

    expect(unpriced.open_escalations[0].question).toContain('lacks a capability');
    expect((await muster.finished(id)).usage.cost_usd).toBeCloseTo(0.11);
  });

  it('takes the more urgent task first, and none that is paused', async () => {
    const muster = await startWithAgent();
    const runner = await runnerByHand(muster);
    const ids = [
      await muster.start(),
      await muster.start({ priority: 5 }),
      await muster.start({ priority: 9 }),
    ];
    for (const id of ids) await muster.until(id, ({ subtasks }) => subtasks[0].status === 'blocked');
    await muster.post(`/tasks/${ids[2]}/pause`);

    const claims = [await runner.poll(), await runner.poll(), await runner.poll()];

    expect(claims.map((claim) => claim?.task_id)).toEqual([ids[1], ids[0], undefined]);
  });
});
