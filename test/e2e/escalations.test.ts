import { describe, expect, it } from 'vitest';
import { verifyPackage } from '../../shared/packages/verify.js';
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
  turnOf,
  write,
} from '../support/muster.js';

const ONE = [step('a')];
const WRITE = [step('write', [], { agent: 'code' })];
const asker = (request: any) =>
  turnOf(request)
    ? lastMessage(request)
    : call('escalate', { question: 'Colour?', options: ['Red', 'Blue'], priority: 'high' });
const historyOf = ({ history }: any) => history.map(({ action, by }: any) => `${action} by ${by}`);
const answer = (muster: any, task: any, body: object) =>
  muster.post(`/escalations/${task.open_escalations[0].id}/resolve`, body);
const finished = (muster: any, id: string) =>
  muster.until(id, ({ finished_at }: any) => finished_at !== null);

describe('an escalation', () => {
  it('is published, listed, acknowledged and answered, and keeps its history', async () => {
    const muster = await startMuster(asker);
    const blocked = await muster.run(planned(ONE));
    const [{ id }] = blocked.open_escalations;
    await expect
      .poll(() => muster.published.map(({ type }) => type), { timeout: 10_000 })
      .toContain('escalation.opened');

    await muster.post(`/escalations/${id}/acknowledge`);
    await muster.post(`/escalations/${id}/acknowledge`);
    expect((await muster.get('/escalations?status=open')).items).toMatchObject([
      { id, priority: 'high', options: ['Red', 'Blue'], acknowledged: true },
    ]);
    const resolved = await answer(muster, blocked, { answer: 'Red' });

    expect(historyOf(resolved)).toEqual(['opened by muster', 'acknowledged by person', 'resolved by person']);
    expect((await muster.get('/escalations?status=resolved')).items).toEqual([resolved]);
    expect((await muster.request('POST', `/escalations/${id}/dismiss`)).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('resolved'),
    });
  });

  it('that is dismissed leaves the agent to its own judgement', async () => {
    const muster = await startMuster(asker);
    const blocked = await muster.run(planned(ONE));

    await muster.post(`/escalations/${blocked.open_escalations[0].id}/dismiss`);

    expect((await muster.settled(blocked.id)).result.output).toMatch(/^Nobody will answer/);
  });

  it.each([
    ['dismiss', 'completed'],
    ['cancel_task', 'cancelled'],
  ])('that meets its deadline takes the action %s, across a restart too', async (default_action, status) => {
    const muster = await startMuster(asker);
    const { id } = await muster.post(
      '/tasks',
      planned(ONE, { escalations: { deadline_seconds: 1, default_action } }),
    );
    await muster.until(id, (task) => task.usage.calls > 0);

    await muster.restart();

    expect((await finished(muster, id)).status).toBe(status);
  });

  it("takes the agent's own default after an hour", async () => {
    const muster = await startMuster(() => call('escalate', { question: 'Colour?', default_answer: 'Blue' }));

    const [{ created_at, deadline, default_action }] = (await muster.run(planned(ONE))).open_escalations;

    expect([Date.parse(deadline) - Date.parse(created_at), default_action]).toEqual([
      3_600_000,
      { type: 'answer', answer: 'Blue' },
    ]);
  });
});

describe('the coordinator', () => {
  const COORDINATED = planned(ONE, { escalations: { coordinator: true } });
  const withCoordinator = (reply: (request: any) => any) =>
    startMuster((request) => (request.agent === 'coordinator' ? reply(request) : asker(request)));

  it('settles what it can, with no person', async () => {
    const muster = await withCoordinator(() => '{"decision": "answer", "text": "Blue"}');

    const task = await muster.run(COORDINATED);

    expect(task.result.output).toBe('Blue');
    expect(lastMessage(muster.callsOf('_coordinate-1')[0])).toMatch(/Colour\?\n- Red\n- Blue$/);
    expect(historyOf((await muster.get('/escalations')).items[0])).toEqual([
      'opened by muster',
      'resolved by coordinator',
    ]);
  });

  it.each([
    ['passes', '{"decision": "pass", "text": "A matter of taste."}'],
    ['fails', { status: 400, json: { error: { message: 'No.' } } }],
  ])('leaves it to a person when it %s', async (_, reply) => {
    const muster = await withCoordinator(() => reply);
    const blocked = await muster.run(COORDINATED);
    expect(blocked.open_escalations).toMatchObject([
      { assignee: 'person', history: [{}, { action: 'passed_on', note: expect.any(String) }] },
    ]);

    await answer(muster, blocked, { answer: 'Red' });

    expect((await muster.settled(blocked.id)).result.output).toBe('Red');
  });

  it('is stopped when a person answers first', async () => {
    const muster = await withCoordinator(hang);
    const { id } = await muster.post('/tasks', COORDINATED);

    await answer(muster, await muster.until(id, (task) => task.open_escalations.length > 0), {
      answer: 'Red',
    });

    const task = await muster.settled(id);
    expect([task.result.output, statuses(task)['_coordinate-1']]).toEqual(['Red', 'cancelled']);
  });

  it('is never asked about a budget or a gate', async () => {
    const muster = await startMuster((request) => (turnOf(request) ? 'Done.' : write({ 'a.py': 'pass' })));
    const escalations = { coordinator: true };

    const tasks = [
      await muster.run(planned(ONE, { escalations, budget: { max_tokens: 10 } })),
      await muster.run(planned(WRITE, { escalations })),
    ];

    expect(tasks.map(({ open_escalations: [{ kind, assignee }] }) => [kind, assignee])).toEqual([
      ['budget', 'person'],
      ['gate', 'person'],
    ]);
    expect(muster.model.requests.filter(({ agent }) => agent === 'coordinator')).toEqual([]);
  });
});

describe('a shut gate', () => {
  const unchecked = (request: any) => (turnOf(request) ? 'Done.' : write({ 'a.py': 'pass' }));

  it('can be overridden by a person, and the manifest says so', async () => {
    const muster = await startMuster(unchecked);
    const blocked = await muster.run(planned(WRITE));

    await answer(muster, blocked, { answer: 'I ran it myself.', override: true });

    const task = await muster.settled(blocked.id);
    const { manifest, zip } = await download(task);
    expect(task.result.assurance).toBe('overridden');
    expect(manifest).toMatchObject({
      assurance: 'overridden',
      review: null,
      override: { reason: 'I ran it myself.', findings: [{ message: expect.stringContaining('no tests') }] },
    });
    expect(await verifyPackage(zip)).toMatchObject({ ok: true });
  });

  it('is not overridden by words, by a dismissal, or through another kind of escalation', async () => {
    const muster = await startMuster(unchecked);
    let task = await muster.run(planned(WRITE));
    await answer(muster, task, { answer: 'override' });
    task = await muster.settled(task.id);
    await muster.post(`/escalations/${task.open_escalations[0].id}/dismiss`);
    expect(await muster.settled(task.id)).toMatchObject({ status: 'failed', result: null });

    const [{ id }] = (await muster.run(planned(ONE, { budget: { max_tokens: 10 } }))).open_escalations;

    expect(
      (await muster.request('POST', `/escalations/${id}/resolve`, { answer: 'x', override: true })).status,
    ).toBe(409);
  });
});

describe("a person's approval", () => {
  it('of the plan comes before any work, and again after the planner has changed it', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'planner'
        ? JSON.stringify({ subtasks: [step(request.subtask === '_plan' ? 'first' : 'second')] })
        : 'ok',
    );
    let task = await muster.run({ goal: 'Anything', approvals: ['plan'] });
    expect(task.open_escalations).toMatchObject([{ kind: 'plan_approval', options: ['approve', 'reject'] }]);

    await answer(muster, task, { answer: 'Try another way.' });
    task = await muster.settled(task.id);
    expect([task.open_escalations[0].kind, statuses(task).second]).toEqual(['plan_approval', 'pending']);
    await answer(muster, task, { answer: 'Approve' });

    expect((await muster.settled(task.id)).status).toBe('completed');
    expect(muster.model.requests.map(({ subtask }) => subtask)).toEqual(['_plan', '_replan-1', 'second']);
    expect(lastMessage(muster.model.requests[1])).toContain('Try another way.');
  });

  it('of the plan and of the package is given by a plain yes, as that of a step is', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'reviewer' ? APPROVE : turnOf(request) ? 'Done.' : write({ 'a.md': 'A' }),
    );
    let task = await muster.run(planned(WRITE, { approvals: ['plan', 'package'] }));

    await answer(muster, task, { answer: 'Yes.' });
    task = await muster.settled(task.id);
    expect(task.open_escalations).toMatchObject([{ kind: 'package_approval' }]);
    await answer(muster, task, { answer: 'lgtm' });

    expect((await muster.settled(task.id)).status).toBe('completed');
  });

  it('of the package comes after the gate, and is for those very files', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'reviewer' ? APPROVE : turnOf(request) ? 'Done.' : write({ 'a.md': request.subtask }),
    );
    let task = await muster.run(planned(WRITE, { approvals: ['package'] }));

    await answer(muster, task, { answer: 'Make it longer.' });
    task = await muster.settled(task.id);
    expect(task).toMatchObject({
      result: null,
      open_escalations: [{ kind: 'package_approval', subtask_id: '_review-2' }],
    });
    await answer(muster, task, { answer: 'approve' });

    expect(await download(await muster.settled(task.id))).toMatchObject({
      files: { 'a.md': '_mend-1' },
      manifest: { approved_by_person: true },
    });
    expect(lastMessage(muster.callsOf('_mend-1')[0])).toContain('Make it longer.');
  });

  it('is never given by a rejection or by a deadline', async () => {
    const muster = await startMuster(() => 'unused');
    const rejected = await muster.run(planned(ONE, { approvals: ['plan'] }));
    const expired = await muster.post(
      '/tasks',
      planned(ONE, { approvals: ['plan'], escalations: { deadline_seconds: 0.1 } }),
    );

    await answer(muster, rejected, { answer: 'reject' });

    expect((await finished(muster, rejected.id)).error).toBe('A person rejected the plan.');
    expect((await finished(muster, expired.id)).error).toMatch(/not answered in time/);
    expect(muster.model.requests).toEqual([]);
  });
});
