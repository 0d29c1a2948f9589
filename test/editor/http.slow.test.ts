import { describe, expect, it } from 'vitest';
import { RateLimited } from '../../shared/access/rate-limit.js';
import { textPage } from '../../shared/editor/text-page.js';
import { watchTask } from '../../shared/editor/tools/watch.js';
import { hang, planned, startMuster, step } from '../support/muster.js';
import { BROKEN, CHECKS, TEST } from '../support/sum-project.js';
import { byHttp, summing } from './support.js';

async function start(script: Parameters<typeof startMuster>[0]) {
  const muster = await startMuster(script);
  return { muster, editor: await byHttp(muster.url, muster.key) };
}

describe('/mcp', () => {
  it("holds each tool to the key's role, project, rate limit and revocation", async () => {
    const { muster } = await start(() => 'Text.');
    const { id: task_id } = await muster.run(planned([step('a')]));
    const key = await muster.post('/keys', { name: 'viewer', role: 'viewer' });
    const slow = await muster.post('/keys', { name: 'slow', role: 'viewer', requests_per_minute: 5 });
    const other = (await muster.post('/projects', { name: 'other' })).key;
    const [viewer, stranger] = [await byHttp(muster.url, key.secret), await byHttp(muster.url, other.secret)];

    expect(await viewer.use('get_task', { task_id })).toMatchObject({ subtasks: [{ subtask_id: 'a' }] });
    expect(await viewer.refusal('submit_task', { goal: 'Spend' })).toMatch(/^forbidden: .*role operator/);
    expect((await muster.get('/audit')).items[0]).toMatchObject({ action: 'createTask', status: 403 });
    expect(await stranger.refusal('read_output', { task_id })).toMatch(/^not_found/);
    expect((await stranger.use('list_tasks')).items).toEqual([]);

    // Connecting and listing take two of the five.
    const limited = await byHttp(muster.url, slow.secret);
    for (let call = 0; call < 3; call++) await limited.use('list_tasks');
    expect(await limited.refusal('list_tasks')).toMatch(/^rate_limited: .*Try again in \d+ s/);

    await muster.delete(`/keys/${key.id}`);
    await expect(viewer.use('list_tasks')).rejects.toThrow(/401|unauthorized/i);
  });

  it('refuses other origins, streams, batches and bad JSON', async () => {
    const muster = await startMuster(() => '');
    const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
    const statusOf = async (body: string | undefined, headers = {}) => {
      const init = {
        method: body ? 'POST' : 'GET',
        body,
        headers: { authorization: `Bearer ${muster.key}`, ...headers },
      };
      return (await fetch(`${muster.url}/mcp`, init)).status;
    };

    expect(await statusOf(ping, { origin: muster.url })).toBe(200);
    expect(await statusOf(ping, { origin: 'https://pages.example' })).toBe(403);
    expect(await statusOf(ping, { origin: 'null' })).toBe(403);
    expect(await statusOf(undefined)).toBe(405);
    for (const body of [`[${ping}]`, '{', '{}', 'null']) expect(await statusOf(body), body).toBe(400);
  });
});

describe("an editor's agent", () => {
  it('cannot approve, override or weaken the gate, and is never told that such work is proven', async () => {
    const { muster, editor } = await start(summing({ source: BROKEN }));
    const request = { goal: 'Write sum.mjs', files: [TEST], checks: CHECKS, approvals: ['plan'] };
    for (const weaker of [{ parameters: { waive: true } }, { checks: [{ ...CHECKS[0], protected: [] }] }])
      expect(await editor.refusal('submit_task', { ...request, ...weaker })).toMatch(/parameters|protected/);
    const { task_id } = await editor.use('submit_task', request);

    const asked = await editor.follow(task_id);
    const approval = { escalation_id: asked.escalations[0].escalation_id, answer: 'approve' };
    expect(await editor.refusal('answer_escalation', approval)).toContain('Only a person may settle this');
    expect((await editor.use('list_escalations')).items).toMatchObject([{ you_may_answer: false }]);
    await muster.post(`/escalations/${approval.escalation_id}/resolve`, { answer: 'approve' });

    const shut = await editor.follow(task_id, asked.cursor);
    const { escalation_id, kind } = shut.escalations[0];
    expect(kind).toBe('gate');
    const override = { answer: 'Ship it.', override: true };
    expect(await editor.refusal('answer_escalation', { escalation_id, ...override })).toContain('override');
    expect(await editor.refusal('download_package', { task_id })).toContain('it is blocked');
    expect(await editor.use('list_changes', { task_id })).toMatchObject({
      verdict: expect.stringMatching(/^NOT DONE/),
      changes: [{ path: 'sum.mjs', change: 'added' }],
    });
    expect(await editor.use('read_evidence', { task_id, round: 1 })).toMatchObject({
      checks: [{ passed: false }],
      untrusted_text: expect.stringContaining('adds two numbers'),
    });

    await muster.post(`/escalations/${escalation_id}/resolve`, override);
    const released = { status: 'completed', proven: false, verdict: expect.stringContaining('NOT PROVEN') };
    expect(await editor.follow(task_id, shut.cursor)).toMatchObject(released);
    expect(await editor.use('download_package', { task_id })).toMatchObject(released);
  });

  it.each(['plan', 'package'])("cannot get round a person's no to the %s by retrying", async (what) => {
    const { muster, editor } = await start(summing());
    const request = { goal: 'Write sum.mjs', files: [TEST], checks: CHECKS, approvals: [what] };
    const { task_id } = await editor.use('submit_task', request);
    const [{ escalation_id }] = (await editor.follow(task_id)).escalations;
    await muster.post(`/escalations/${escalation_id}/resolve`, { answer: 'reject' });

    for (const { subtask_id } of (await editor.use('get_task', { task_id })).subtasks)
      await editor.client.callTool({ name: 'retry_subtask', arguments: { task_id, subtask_id } });

    expect((await editor.follow(task_id)).status).toMatch(/failed|blocked/);
    expect(await editor.refusal('download_package', { task_id })).toContain('no package');
  });

  it('runs a workflow, raises its budget, retries, reads a long answer by pages, and asks for changes', async () => {
    const long = 'Résumé 😀. '.repeat(2_000);
    let isDown = true;
    const { muster, editor } = await start((request) => {
      if (request.agent === 'planner') return JSON.stringify({ subtasks: [step('b')] });
      return isDown ? { status: 400, json: { error: { message: 'No.' } } } : long;
    });
    await muster.put('/workflows/note', {
      subtasks: [step('a', [], { instructions: 'On {{ inputs.topic }}', max_attempts: 1 })],
    });
    expect((await editor.use('list_workflows')).items.map(({ name }: any) => name)).toContain('note');
    expect((await editor.use('list_workflows', { name: 'note' })).items[0].inputs).toMatchObject([
      { name: 'topic' },
    ]);
    expect(await editor.refusal('submit_task', { workflow: 'note' })).toContain('topic');

    const request = {
      workflow: 'note',
      inputs: { topic: 'bees' },
      budget: { max_tokens: 1 },
      request_id: 'one',
    };
    const { task_id } = await editor.use('submit_task', request);
    expect(await editor.refusal('submit_task', { ...request, goal: 'Else' })).toContain('a new request_id');
    expect((await editor.follow(task_id)).escalations[0].how_to_settle).toContain('change_budget');
    await editor.use('change_budget', { task_id, max_tokens: 1_000_000 });
    expect(await editor.follow(task_id)).toMatchObject({ status: 'failed', proven: false });
    isDown = false;
    await editor.use('retry_subtask', { task_id, subtask_id: 'a', hint: 'Again.' });
    expect(await editor.follow(task_id)).toMatchObject({ status: 'completed', proven: false });

    const first = await editor.use('read_output', { task_id });
    const second = await editor.use('read_output', { task_id, offset: first.next_offset });
    expect((first.untrusted_text + second.untrusted_text).trim()).toBe(long.trim());
    expect(second.next_offset).toBeNull();
    const revision = await editor.use('revise_task', { task_id, feedback: 'Shorter.' });
    expect(revision.task_id).not.toBe(task_id);
    expect((await editor.use('revise_task', { task_id, feedback: 'Shorter.' })).task_id).toBe(
      revision.task_id,
    );
  });

  it('waits no longer than it asked to, or than the API allows, and can cancel', async () => {
    const { muster, editor } = await start(hang);
    const { task_id } = await editor.use('submit_task', { goal: 'Think' });

    const seen = await editor.use('watch_task', { task_id, wait_seconds: 0.1 });
    expect(seen).toMatchObject({ status: 'planning', next: 'Call watch_task.' });
    expect(await editor.refusal('watch_task', { task_id, wait_seconds: 30 })).toContain('20');
    expect(await editor.refusal('watch_task', { task_id, cursor: 9_999 })).toContain('Leave it out');
    expect(await editor.refusal('get_task', { task_id: '../keys' })).toContain('is not an id');

    const crowded: any = {
      getTask: () => muster.get(`/tasks/${task_id}`),
      listEvents: () => Promise.reject(new RateLimited('Too many are waiting.', 1)),
    };
    const call = { api: crowded, signal: new AbortController().signal, report: async () => {} };
    expect(await watchTask(20).run({ task_id, cursor: 1, wait_seconds: 20 }, call)).toMatchObject({
      cursor: 1,
      next: expect.stringContaining('again in a few seconds'),
    });

    await editor.use('cancel_task', { task_id });
    const after = await editor.use('watch_task', { task_id, cursor: seen.cursor });
    expect(after.status).toBe('cancelled');
    expect(after.events.every(({ seq }: any) => seq > seen.cursor)).toBe(true);
    expect(after.events.map(({ type }: any) => type)).toContain('task.cancelled');
  });

  it('is never given half a character', () => {
    expect(textPage(`${'a'.repeat(15_999)}😀`, 0).next_offset).toBe(15_999);
  });
});
