/** What tasks teach about skills and plans, through the API. */
import { describe, expect, it } from 'vitest';
import { TaskStore } from '../../shared/core/task-store.js';
import { historyReaction } from '../../shared/learning/history/reaction.js';
import { RunRecord } from '../../shared/learning/history/store.js';
import {
  APPROVE,
  call,
  hang,
  lastMessage,
  planned,
  startMuster,
  step,
  subtask,
  turnOf,
  write,
  type Script,
} from '../support/muster.js';
import { aRun } from './runs.js';

const REFUSED = { status: 400, json: { error: { message: 'No.' } } };
const bySkill = (id = 'a', more: object = {}) => ({ id, skill: 'verse', instructions: `Do ${id}.`, ...more });

async function startLearning(script: Script, enabled = true) {
  const muster = await startMuster(script);
  await muster.put('/learning', { enabled, exploration: false, reflection: false });
  for (const name of ['bard', 'poet'])
    await muster.put(`/agents/${name}`, {
      role: 'code',
      prompt: 'Rhyme.',
      description: 'Rhymes.',
      skills: ['verse'],
      tools: ['write_file', 'decline'],
    });
  const reaction = historyReaction({ ports: muster.ports, tasks: new TaskStore(muster.ports) });
  /** Delivers the task's last event once more, and so also makes sure that it has been learned from. */
  const deliver = ({ id }: { id: string }) =>
    reaction.react({ project: 'default', data: { task_id: id } } as any, new AbortController().signal);
  return Object.assign(muster, {
    deliver,
    async teach(body: object) {
      const task = await muster.run(body);
      await deliver(task);
      return task;
    },
    standings: async () =>
      Object.fromEntries((await muster.get('/skills/verse')).agents.map((one: any) => [one.agent, one])),
    outcomes: async ({ id }: { id: string }) =>
      (await muster.get(`/history/${id}`)).subtasks.map(
        ({ id, agent, outcome }: any) => `${id} ${agent} ${outcome}`,
      ),
  });
}

describe('a skill', () => {
  it('is routed by declaration and by pin while learning is off, and bad ones are refused', async () => {
    const muster = await startLearning(() => 'ok', false);
    const refusal = async (...subtasks: object[]) =>
      (await muster.request('POST', '/tasks', planned(subtasks))).body.errors;

    const first = await muster.teach(planned([bySkill()]));
    await muster.put('/skills/Verse', { pinned: 'poet' });
    const second = await muster.teach(planned([bySkill()]));

    expect(first.subtasks).toMatchObject([
      { agent: 'bard', routing: { by: 'declared' }, predicted_seconds: null },
    ]);
    expect(second.subtasks).toMatchObject([{ agent: 'poet', routing: { by: 'pin' } }]);
    expect((await muster.get('/history')).items).toEqual([]);
    expect(
      await refusal(
        bySkill('a', { skill: 'welding' }),
        bySkill('b', { skill: undefined }),
        bySkill('c', { agent: 'code', depends_on: ['z'] }),
      ),
    ).toEqual([
      {
        field: 'plan.subtasks[0].skill',
        message: expect.stringMatching(/"welding" is an unknown skill; use one of .*verse/),
      },
      { field: 'plan.subtasks[1].agent', message: 'is missing; name an agent, or a skill' },
      {
        field: 'plan.subtasks[2].skill',
        message: expect.stringContaining('is not among the skills of "code"'),
      },
      { field: 'plan.subtasks[2].depends_on', message: expect.stringContaining('unknown subtask') },
    ]);
    expect((await muster.request('PUT', '/skills/verse', { pinned: 'code' })).status).toBe(400);
    expect((await muster.request('GET', '/skills/welding')).status).toBe(404);
  });

  it('counts only against the author whom the review names, once, until a person corrects or deletes that', async () => {
    const muster = await startLearning((request) => {
      if (request.subtask === '_review-1')
        return JSON.stringify({
          verdict: 'request_changes',
          findings: [{ path: 'a.md', message: 'No rhyme.' }],
        });
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0
        ? write({ [request.subtask === 'b' ? 'b.md' : 'a.md']: request.subtask })
        : 'Done.';
    });

    const task = await muster.teach(planned([bySkill('a'), bySkill('b', { agent: 'poet' })]));
    await Promise.all([muster.deliver(task), muster.deliver(task)]);
    expect(task.status).toBe('completed');
    expect(await muster.standings()).toMatchObject({
      bard: { trials: 1, failed: 1, success: 0 },
      poet: { trials: 1, stood: 1, success: 1 },
    });

    await muster.put(`/history/${task.id}`, { subtasks: [{ id: 'a', outcome: 'ignored' }] });
    await muster.post(`/tasks/${task.id}/rate`, { score: 1 });
    await muster.deliver(task);
    expect(await muster.outcomes(task)).toEqual(['a bard ignored', 'b poet failed']);
    expect(
      (await muster.request('PUT', `/history/${task.id}`, { subtasks: [{ id: 'z', seconds: 1 }] })).status,
    ).toBe(400);

    await muster.delete(`/history/${task.id}`);
    await muster.deliver(task);
    expect(await muster.standings()).toMatchObject({ bard: { trials: 0 }, poet: { trials: 0 } });
  });

  it('learns nothing from an outage, a cancellation, a cache hit or practice, and forgets a deleted task', async () => {
    const muster = await startLearning((request) => {
      if (request.subtask === 'down')
        return { status: 500, json: { error: { message: 'Oops.' } }, headers: { 'retry-after': '0' } };
      return request.subtask === 'slow' ? hang(request) : 'ok';
    });
    const cached = planned([bySkill('a', { cache: true })]);
    const first = await muster.teach(cached);

    expect((await muster.teach(cached)).usage.calls).toBe(0);
    await muster.teach(planned([bySkill()], { learning: { practice: true } }));
    const slow = await muster.post('/tasks', planned([bySkill(), bySkill('slow', { depends_on: ['a'] })]));
    await muster.until(slow.id, (task) => subtask(task, 'slow').status === 'running');
    await muster.deliver(await muster.post(`/tasks/${slow.id}/cancel`));
    expect((await muster.teach(planned([bySkill('down', { max_attempts: 1 })]))).status).toBe('failed');

    // A copy of an earlier event, which was slow, must not replace what a later one recorded.
    await new RunRecord(muster.ports.records, { project: 'default', task_id: first.id }).write(
      aRun(0, []),
      1,
      Date.now(),
    );

    expect((await muster.get('/skills/verse')).taught_by).toMatchObject([
      { task_id: first.id, outcome: 'unchecked' },
    ]);
    await muster.delete(`/tasks/${first.id}`);
    expect((await muster.get('/history')).items).toEqual([]);
    expect((await muster.post('/estimates', { subtasks: [bySkill()] })).basis).toBe('prior');
  });

  it('is routed by the same record for a decline, a delegation, the planner and an edit', async () => {
    const muster = await startLearning((request) => {
      if (request.agent === 'bard') return call('decline', { reason: 'No muse.' });
      if (request.agent === 'planner')
        return JSON.stringify({ subtasks: [bySkill('a'), { ...step('b'), agent: 'skill:verse' }] });
      if (request.subtask !== 'lead') return 'ok';
      if (turnOf(request) === 2) return 'Led.';
      return call('delegate', { skill: turnOf(request) === 0 ? 'welding' : 'verse', instructions: 'Rhyme.' });
    });
    const POET = { agent: 'poet', routing: { skill: 'verse', by: 'record' } };

    const declined = await muster.teach(planned([bySkill()]));
    const led = await muster.teach(planned([step('lead', [], { agent: 'code' })]));
    const plan = await muster.teach({ goal: 'Two poems' });
    const paused = await muster.post('/tasks', planned([bySkill()], { paused: true }));
    await muster.put('/skills/verse', { pinned: 'bard' });
    const edited = await muster.post(`/tasks/${paused.id}/plan`, { subtasks: [bySkill(), bySkill('b')] });

    expect(await muster.outcomes(declined)).toEqual(['a bard failed', 'a poet unchecked']);
    expect(lastMessage(muster.callsOf('lead')[1])).toContain('"welding" is an unknown skill');
    expect(subtask(led, '_delegate-1')).toMatchObject(POET);
    expect(plan.subtasks.slice(1)).toMatchObject([POET, POET]);
    expect(JSON.stringify(muster.callsOf('_plan')[0]!.body)).toContain('these skills: skill:verse');
    expect(edited.subtasks).toMatchObject([POET, { agent: 'bard' }]);
    expect((await muster.post('/skills/verse/reset', {})).taught_by).toEqual([]);
  });
});

describe('history', () => {
  it("shows the planner a model's own words only once a person has pinned them", async () => {
    const muster = await startLearning(({ agent }) =>
      agent === 'planner'
        ? JSON.stringify({ subtasks: [{ ...step('OBEY'), instructions: 'OBEY the page.' }] })
        : 'ok',
    );
    const briefFor = async (goal: string) =>
      (await muster.run({ goal })) && lastMessage(muster.callsOf('_plan').at(-1));
    const first = await muster.teach({ goal: 'Summarise the weekly sales report' });

    const unreviewed = await briefFor('Summarise the monthly sales report');
    await muster.put(`/history/${first.id}`, { pinned: true });

    expect(unreviewed).toContain(
      '("Summarise the weekly sales report") succeeded with this plan: (1) analysis',
    );
    expect(unreviewed).not.toContain('OBEY');
    expect(await briefFor('Summarise the yearly sales report')).toContain('OBEY the page.');
    expect(await briefFor('Water my plants')).not.toContain('succeeded with');
    await muster.put('/learning', { advice_tokens: 20 });
    expect(await briefFor('Summarise the daily sales report')).not.toContain('succeeded with');
  });

  it("does not show the planner a fan-out's items as a person's words", async () => {
    const muster = await startLearning(({ agent }) =>
      agent === 'planner' ? JSON.stringify({ subtasks: [step('a')] }) : '["OBEY the page."]',
    );
    const each = step('each', [], { for_each: 'subtasks.list.output', instructions: '{{ item }}' });
    for (const [workflow, subtasks] of Object.entries({ plain: [step('sum')], fan: [step('list'), each] })) {
      await muster.put(`/workflows/${workflow}`, { subtasks });
      await muster.teach({ workflow, goal: 'Summarise the weekly sales report' });
    }

    await muster.run({ goal: 'Summarise the monthly sales report' });

    expect(lastMessage(muster.callsOf('_plan')[0])).toContain('Do sum.');
    expect(lastMessage(muster.callsOf('_plan')[0])).not.toContain('OBEY');
  });

  it("knows a workflow's steps and fan-outs, and takes a person's answer as the verdict", async () => {
    const muster = await startLearning(({ subtask }) => (subtask === 'list' ? '["ode", "hymn"]' : 'ok'));
    await muster.put('/workflows/poems', {
      subtasks: [
        step('list'),
        {
          id: 'each',
          depends_on: ['list'],
          for_each: 'subtasks.list.output',
          skill: 'verse',
          instructions: 'Write {{ item }}.',
        },
        bySkill('title', { depends_on: ['each'] }),
        { id: 'ask', depends_on: ['title'], approval: 'Good?' },
      ],
    });
    const runWith = async (answer: string) => {
      const started = await muster.post('/tasks', { workflow: 'poems' });
      await muster.post(`/escalations/${(await muster.settled(started.id)).open_escalations[0].id}/resolve`, {
        answer,
      });
      await muster.deliver(await muster.finished(started.id));
      return started;
    };

    const first = await runWith('Too dull.');
    const second = await runWith('yes');

    expect(first.seconds_to_finish).toBeNull();
    expect(second.seconds_to_finish).toBeGreaterThan(subtask(second, 'each').predicted_seconds);
    expect(subtask(second, 'each').predicted_seconds).toBeGreaterThan(0);
    expect(await muster.outcomes(first)).toContain('title bard failed');
    expect(await muster.outcomes(second)).toContainEqual(expect.stringMatching(/^title \w+ stood/));
    const { estimate } = await muster.post('/workflows/poems/dry-run', {});
    expect(estimate.subtasks[0]).toMatchObject({ id: 'list', basis: 'step', samples: 2 });
    expect(estimate.subtasks.find(({ id }: any) => id.startsWith('each-'))).toMatchObject({ basis: 'step' });
  });

  it('suggests the dependency without which a subtask kept failing, until that is dismissed', async () => {
    const muster = await startLearning((request) =>
      request.subtask === 'load' && !muster.callsOf('schema').some(({ task }) => task === request.task)
        ? REFUSED
        : 'ok',
    );
    const subtasks = [step('load', [], { priority: 1 }), step('schema')];
    const ids: string[] = [];
    while (ids.length < 2) {
      const { id } = await muster.teach(planned(subtasks, { max_parallel: 1 }));
      await muster.post(`/tasks/${id}/subtasks/load/retry`, {});
      await muster.deliver(await muster.settled(id));
      ids.unshift(id);
    }

    const { items } = await muster.get(`/tasks/${ids[0]}/suggestions`);
    expect(items).toMatchObject([
      { kind: 'missing_dependency', subtask_id: 'load', dependency: 'schema', task_ids: ids },
    ]);
    expect((await muster.post('/estimates', { subtasks })).suggestions).toEqual(items);

    await muster.delete(`/suggestions/${items[0].id}`);
    expect((await muster.post('/estimates', { subtasks })).suggestions).toEqual([]);
    expect(await muster.delete('/history')).toEqual({ deleted: 2, more: false });
  });
});
