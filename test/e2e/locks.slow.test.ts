import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  deferred,
  delegate,
  download,
  hang,
  lastMessage,
  planned,
  startMuster,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';

describe('a claim on paths', () => {
  it('is held through a wait and a restart, covers children, and the next holder builds on its work', async () => {
    const childMayEnd = deferred<string>();
    const muster = await startMuster((request) => {
      const turn = turnOf(request);
      if (request.agent === 'reviewer') return APPROVE;
      const turns: Record<string, any[]> = {
        a: [write({ 'docs/a.md': 'From a.' }), { toolCalls: [delegate('code', 'Check it.')] }],
        '_delegate-1': [call('claim_paths', { patterns: ['src'] }), childMayEnd.promise],
        b: [
          call('claim_paths', { patterns: ['docs/*.md'] }),
          call('edit_file', { path: 'docs/a.md', old_text: 'a.', new_text: 'a and b.' }),
        ],
      };
      return turns[request.subtask]![turn] ?? 'Done.';
    });
    const { id } = await muster.post(
      '/tasks',
      planned([step('a', [], { agent: 'code', claims: ['docs'] }), step('b', [], { agent: 'code' })]),
    );
    await expect.poll(() => muster.callsOf('_delegate-1')).toHaveLength(2);
    await muster.until(id, (task) => subtask(task, 'b').claims.length > 0);
    expect(lastMessage(muster.callsOf('_delegate-1')[1])).toContain('You hold docs already');

    await muster.restart();
    await expect.poll(() => muster.callsOf('_delegate-1')).toHaveLength(3);
    expect(muster.callsOf('b')).toHaveLength(1);
    childMayEnd.resolve('Checked.');

    expect((await download(await muster.settled(id))).files).toEqual({ 'docs/a.md': 'From a and b.' });
  });

  it('that an agent made still hands its work to the next holder in a fork', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      const turns =
        request.subtask === 'a'
          ? [call('claim_paths', { patterns: ['docs'] }), write({ 'docs/a.md': 'From a.' })]
          : [call('edit_file', { path: 'docs/a.md', old_text: 'a.', new_text: 'a and b.' })];
      return turns[turnOf(request)] ?? 'Done.';
    });
    const subtasks = [step('a', [], { agent: 'code' }), step('b', [], { agent: 'code', claims: ['docs'] })];
    const { id } = await muster.post('/tasks', planned(subtasks, { paused: true }));
    await muster.post(`/tasks/${id}/step`);
    await muster.until(id, (task) => subtask(task, 'a').status === 'completed');

    const fork = await muster.settled((await muster.post(`/tasks/${id}/subtasks/a/fork`, {})).id);

    expect((await download(fork)).files).toEqual({ 'docs/a.md': 'From a and b.' });
  });

  it('that is made in the same turn as a delegation holds the child back until it is granted', async () => {
    const holderMayEnd = deferred<string>();
    const claim = { name: 'claim_paths', arguments: { patterns: ['src/a.ts'] } };
    const muster = await startMuster((request) => {
      if (request.subtask === 'a') return holderMayEnd.promise;
      return request.subtask === 'b' && turnOf(request) === 0
        ? { toolCalls: [claim, delegate('code', 'Go.')] }
        : 'Done.';
    });
    const { id } = await muster.post(
      '/tasks',
      planned([step('a', [], { claims: ['src'] }), step('b', [], { agent: 'code' })]),
    );

    const waiting = await muster.until(id, (task) => subtask(task, '_delegate-1'));
    holderMayEnd.resolve('Done.');

    expect(subtask(waiting, '_delegate-1').status).toBe('pending');
    expect((await muster.settled(id)).status).toBe('completed');
  });

  it("is not written again by a sweep that finds the repository's table sound", async () => {
    const muster = await startMuster(hang);
    const parameters = { repository: 'shop' };
    await muster.post('/tasks', planned([step('a', [], { claims: ['src'] })], { parameters }));
    await expect.poll(() => muster.model.requests).toHaveLength(1);
    const writes: string[] = [];
    await muster.restart();
    await expect.poll(() => muster.model.requests).toHaveLength(2);
    muster.failWrites(({ partition }) => writes.push(partition) < 0);

    await muster.restart();

    await expect.poll(() => writes).toContain('#schedules');
    expect(writes.filter((partition) => partition.endsWith('#locks'))).toEqual([]);
  });

  it('is refused if it leaves the project', async () => {
    const muster = await startMuster(() => 'Never asked.');

    const { status, body } = await muster.request(
      'POST',
      '/tasks',
      planned([step('a', [], { claims: ['../other'] })]),
    );

    expect([status, body.errors]).toMatchObject([400, [{ field: 'plan.subtasks[0].claims[0]' }]]);
  });
});
