import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  download,
  hang,
  lastMessage,
  planned,
  startMuster,
  statuses,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';

const REJECTED = { status: 400, json: { error: { message: 'That will not do.' } } };
const orderOf = (muster: any) => muster.model.requests.map((request: any) => request.subtask);
const plan = (...subtasks: object[]) => JSON.stringify({ subtasks });

describe('stopping before a subtask', () => {
  it('pauses the task there, once', async () => {
    const muster = await startMuster(() => 'ok');
    const { id } = await muster.post(
      '/tasks',
      planned([step('a'), step('b', ['a']), step('c', ['b'])], { stop_before: ['b'] }),
    );

    expect(statuses(await muster.until(id, ({ status }) => status === 'paused'))).toEqual({
      a: 'completed',
      b: 'pending',
      c: 'pending',
    });
    await muster.post(`/tasks/${id}/stop-before`, { subtask_ids: ['c'] });
    await muster.post(`/tasks/${id}/resume`);
    expect(statuses(await muster.until(id, ({ status }) => status === 'paused'))).toMatchObject({
      b: 'completed',
      c: 'pending',
    });
    await muster.post(`/tasks/${id}/resume`);

    expect((await muster.settled(id)).status).toBe('completed');
  });

  it('refuses an id that the plan lacks', async () => {
    const muster = await startMuster(() => 'unused');

    const { body } = await muster.request('POST', '/tasks', planned([step('a')], { stop_before: ['b'] }));

    expect(body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^stop_before: "b" is an unknown subtask/),
    });
    expect((await muster.get('/tasks')).items).toEqual([]);
  });
});

describe('editing a running plan', () => {
  it('adds, changes, rewires and removes what has not started, and a repeat changes nothing', async () => {
    const muster = await startMuster((request) => `${request.subtask} done`);
    const { id } = await muster.post(
      '/tasks',
      planned([step('a'), step('b', ['a']), step('c', ['b'])], { stop_before: ['b'] }),
    );
    await muster.until(id, ({ status }) => status === 'paused');
    const edit = {
      subtasks: [step('d', ['a']), step('c', ['d'], { instructions: 'Changed.' })],
      remove: ['b'],
    };

    await muster.post(`/tasks/${id}/plan`, edit);
    const events = await muster.events(id);
    await muster.post(`/tasks/${id}/plan`, edit);
    expect(await muster.events(id)).toEqual(events);
    await muster.post(`/tasks/${id}/resume`);

    expect((await muster.settled(id)).result.output).toBe('c done');
    expect(orderOf(muster)).toEqual(['a', 'd', 'c']);
    expect(lastMessage(muster.callsOf('c')[0])).toMatch(/d done[^]*Changed\./);
  });

  it('is checked as a new plan is, and leaves started work alone', async () => {
    const muster = await startMuster(hang);
    const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a']), step('c', ['b'])]));
    const refusal = async (edit: object) => (await muster.request('POST', `/tasks/${id}/plan`, edit)).body;

    expect(await refusal({ subtasks: [step('b', ['c'])] })).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^subtasks\[0\].depends_on: makes a cycle/),
    });
    expect(await refusal({ remove: ['b'] })).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^subtask "c".depends_on: "b" is an unknown/),
    });
    expect(await refusal({ subtasks: [step('d', [], { agent: 'wizard' })] })).toMatchObject({ status: 400 });
    expect(await refusal({ subtasks: [step('a', [], { instructions: 'Other.' })] })).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/has started and is (queued|running)/),
    });
    expect(Object.keys(statuses(await muster.post(`/tasks/${id}/cancel`)))).toEqual(['a', 'b', 'c']);
  });

  it('reopens a failed task when the failed subtask is taken out', async () => {
    const muster = await startMuster((request) => (request.subtask === 'bad' ? REJECTED : 'ok'));
    const { id } = await muster.run(planned([step('bad'), step('last', ['bad'])]));

    await muster.post(`/tasks/${id}/plan`, { remove: ['bad'], subtasks: [step('last')] });

    const task = await muster.settled(id);
    expect([task.status, task.result.output, statuses(task)]).toEqual([
      'completed',
      'ok',
      { bad: 'skipped', last: 'completed' },
    ]);
  });
});

describe('the planner', () => {
  it('revises its own plan when an agent finds it wrong, and keeps what is done', async () => {
    const muster = await startMuster((request) => {
      if (request.subtask === '_plan') return plan(step('a'), step('wrong', ['a']), step('last', ['wrong']));
      if (request.subtask === '_replan-1')
        return plan(step('a'), step('right', ['a']), step('last', ['right']));
      return request.subtask === 'wrong' ? call('reject_plan', { reason: 'There is no such table.' }) : 'ok';
    });

    const task = await muster.run({ goal: 'Anything' });

    expect(task.status).toBe('completed');
    expect(orderOf(muster)).toEqual(['_plan', 'a', 'wrong', '_replan-1', 'right', 'last']);
    expect(lastMessage(muster.callsOf('_replan-1')[0])).toMatch(
      /"id":"a".*"completed"[^]*There is no such table\./,
    );
  });

  it('gives up after two revisions, and the task says what failed', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'planner' ? plan(step('a', [], { instructions: request.subtask })) : REJECTED,
    );

    const task = await muster.run({ goal: 'Anything' });

    expect(task).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/"a" failed.*That will not do/),
    });
    expect(orderOf(muster)).toEqual(['_plan', 'a', '_replan-1', 'a', '_replan-2', 'a']);
  });

  it("touches a user's plan only when asked to", async () => {
    const muster = await startMuster((request) =>
      request.agent === 'planner' ? plan(step('good')) : request.subtask === 'bad' ? REJECTED : 'ok',
    );

    expect((await muster.run(planned([step('bad')]))).status).toBe('failed');
    expect(JSON.stringify(muster.model.requests.map(({ body }) => body.tools))).not.toContain('reject_plan');
    expect((await muster.run(planned([step('bad')], { parameters: { revise_plan: true } }))).status).toBe(
      'completed',
    );
    expect(orderOf(muster)).toEqual(['bad', 'bad', '_replan-1', 'good']);
  });
});

describe('going back', () => {
  const WRITERS = planned([step('a', [], { agent: 'code' }), step('b', ['a'], { agent: 'code' })]);
  const writer = (request: any) => {
    if (request.agent === 'reviewer') return APPROVE;
    return turnOf(request)
      ? 'Done.'
      : write({ [`${request.subtask}.md`]: lastMessage(request).split('\n').at(-1)! });
  };
  const REDO_B = { subtasks: [step('b', ['a'], { agent: 'code', instructions: 'Better.' })] };

  it('rolls a released task back, reuses what came before, and gates the new files afresh', async () => {
    const muster = await startMuster(writer);
    const first = await muster.run(WRITERS);

    const rolled = await muster.post(`/tasks/${first.id}/subtasks/a/rollback`);
    expect(rolled).toMatchObject({ status: 'paused', result: null, usage: first.usage });
    expect(statuses(rolled)).toMatchObject({ a: 'completed', b: 'pending', _package: 'skipped' });
    expect(await muster.post(`/tasks/${first.id}/subtasks/a/rollback`)).toEqual(rolled);
    await muster.post(`/tasks/${first.id}/plan`, REDO_B);
    await muster.restart();
    await muster.post(`/tasks/${first.id}/resume`);

    expect((await download(await muster.settled(first.id))).files).toEqual({
      'a.md': 'Do a.',
      'b.md': 'Better.',
    });
    expect(orderOf(muster).slice(5)).toEqual(['b', 'b', '_review-2']);
  });

  it('stops running work when it rolls back', async () => {
    const muster = await startMuster((request) =>
      request.subtask === 'b' && muster.callsOf('b').length === 1 ? hang(request) : 'ok',
    );
    const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])]));
    await expect.poll(() => muster.callsOf('b'), { timeout: 20_000 }).toHaveLength(1);
    expect((await muster.request('POST', `/tasks/${id}/subtasks/b/rollback`)).body).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/running|queued/),
    });

    await muster.post(`/tasks/${id}/subtasks/a/rollback`);

    await muster.until(id, ({ usage }) => usage.estimated_calls === 1);
    await muster.post(`/tasks/${id}/resume`);
    expect((await muster.settled(id)).status).toBe('completed');
  });

  it('forks a new task that pays only for its own work, and leaves the source as it was', async () => {
    const muster = await startMuster(writer);
    const source = await muster.run(WRITERS);

    const fork = await muster.post(`/tasks/${source.id}/subtasks/a/fork`, { paused: true });
    await muster.post(`/tasks/${fork.id}/plan`, REDO_B);
    await muster.post(`/tasks/${fork.id}/resume`);

    const task = await muster.settled(fork.id);
    expect(task).toMatchObject({ forked_from: { task_id: source.id, subtask_id: 'a' }, usage: { calls: 3 } });
    expect((await download(task)).files).toEqual({ 'a.md': 'Do a.', 'b.md': 'Better.' });
    expect((await muster.get(`/tasks/${source.id}`)).result.package_sha256).toBe(
      source.result.package_sha256,
    );
  });

  it('forks after the review with no call at all', async () => {
    const muster = await startMuster(writer);
    const source = await muster.run(WRITERS);

    const task = await muster.settled((await muster.post(`/tasks/${source.id}/subtasks/_review-1/fork`)).id);

    expect(task.usage.calls).toBe(0);
    expect((await download(task)).manifest).toMatchObject({
      models: ['test-model'],
      review: { verdict: 'approve' },
    });
  });

  it('shows the files as each subtask left them', async () => {
    const muster = await startMuster(writer);
    const { id } = await muster.run(WRITERS);

    expect((await muster.get(`/tasks/${id}/subtasks/a/files`)).items).toMatchObject([
      { path: 'a.md', bytes: 5 },
    ]);
    expect((await muster.get(`/tasks/${id}/subtasks/b/file?path=b.md`)).content).toBe('Do b.');
    expect((await muster.request('GET', `/tasks/${id}/subtasks/a/file?path=b.md`)).status).toBe(404);
  });
});

describe('a retry with another model', () => {
  it('runs on it, and refuses one that leads nowhere', async () => {
    const muster = await startMuster(({ body }) => (body.model === 'bigger' ? 'ok' : REJECTED));
    const { id } = await muster.run(planned([step('a')]));
    expect(
      (await muster.request('POST', `/tasks/${id}/subtasks/a/retry`, { model: 'nowhere::x' })).body,
    ).toMatchObject({ status: 400, errors: [{ field: 'model' }] });

    await muster.post(`/tasks/${id}/subtasks/a/retry`, { model: 'bigger' });

    expect(subtask(await muster.settled(id), 'a')).toMatchObject({ status: 'completed', model: 'bigger' });
  });
});
