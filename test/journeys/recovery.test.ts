import { describe, expect, it, vi } from 'vitest';
import { ROLES } from '../../shared/domain/roles.js';
import {
  call,
  deferred,
  hang,
  lastMessage,
  planned,
  statuses,
  step,
  subtask,
  turnOf,
} from '../support/muster.js';
import { RECOVERY, startJourney } from './support/journey.js';

/** Too long for a message, so that whoever handles a dispatch must also reach its blob. */
const LONG_GOAL = 'Go on. '.repeat(10_000);

describe('a task goes on', () => {
  it('after its worker is killed, and buys only the call that was in flight again', async () => {
    const muster = await startJourney((request) => {
      if (turnOf(request) === 0) return call('list_files');
      return muster.model.requests.length === 2 ? hang(request) : 'Done.';
    });
    muster.expectFaults(/failed: It was killed/);
    const { id } = await muster.post('/tasks', planned([step('a')], { goal: LONG_GOAL }));
    await expect.poll(() => muster.model.requests).toHaveLength(2);

    await muster.host.killWorkers('analysis');

    await vi.waitUntil(() => muster.host.sweep().then(() => muster.model.requests.length > 2), RECOVERY);
    const task = await muster.settled(id);
    expect(task).toMatchObject({
      status: 'completed',
      usage: { estimated_calls: 1 },
      subtasks: [{ retry_count: 0 }],
    });
    expect(muster.model.requests.map(turnOf)).toEqual([0, 1, 1]);
  });

  it('after a manual retry inside the deduplication window', async () => {
    const muster = await startJourney((request) =>
      request.subtask === 'b' && muster.callsOf('b').length < 3 ? { status: 401, json: {} } : 'ok',
    );
    let task = await muster.run(planned([step('a'), step('b', ['a']), step('c', ['b'])]));

    for (let retry = 1; retry <= 2; retry++) {
      expect(statuses(task)).toEqual({ a: 'completed', b: 'failed', c: 'skipped' });
      await muster.post(`/tasks/${task.id}/subtasks/b/retry`);
      task = await muster.settled(task.id);
    }

    expect([task.status, subtask(task, 'b')]).toMatchObject(['completed', { retry_count: 2, manual: true }]);
    expect(muster.model.requests.map((request) => request.subtask)).toEqual(['a', 'b', 'b', 'b', 'c']);
  });

  it.each([
    ['its commit', 'subtask.completed'],
    ['its row in the listing', 'Be listed'],
  ])('after the store has refused %s for a while', async (_, text) => {
    const reply = deferred<string>();
    const muster = await startJourney(() => reply.promise);
    muster.expectFaults(
      /The store refused the write/,
      /could not be relayed/,
      /gave up on \d+ stream records/,
    );
    await muster.post('/tasks', planned([step('a')], { goal: 'Be listed' }));
    await expect.poll(() => muster.model.requests).toHaveLength(1);
    await muster.host.refuseWritesWith(text);

    reply.resolve('ok');
    await expect.poll(() => muster.logged(/The store refused the write/)).not.toEqual([]);
    await muster.host.refuseWritesWith('');

    await muster.host.sweep();
    await expect.poll(async () => (await muster.get('/tasks?status=completed')).items).toHaveLength(1);
    expect(muster.model.requests).toHaveLength(1);
  });

  it('after a failed attempt, once its timer is due', async () => {
    const muster = await startJourney(({ execution }) =>
      execution === muster.model.requests[0]?.execution ? { status: 500, json: {} } : 'ok',
    );

    const task = await muster.run(planned([step('a')]));

    expect(task).toMatchObject({ status: 'completed', subtasks: [{ retry_count: 1, manual: false }] });
  });
});

describe('a poison message', () => {
  it('that no worker can read is set aside, and holds up nothing', async () => {
    const muster = await startJourney(() => 'ok');
    muster.expectFaults(/A delivery failed/, /Dropped a malformed/);
    await muster.host.hurry();

    for (const role of ROLES) await muster.host.enqueue(role, 'not a dispatch');

    await expect.poll(() => muster.logged(/Dropped a malformed/)).toHaveLength(ROLES.length);
    expect((await muster.run(planned([step('a')]))).status).toBe('completed');
  });

  it('that fails at every delivery fails its subtask with the cause, and can be redriven', async () => {
    const muster = await startJourney((request) =>
      lastMessage(request).includes('Do bad') ? 'Hemlock' : 'ok',
    );
    muster.expectFaults(/The store refused the write/, /A dispatch could not be run/);
    await muster.host.hurry();
    await muster.host.refuseWritesWith('Hemlock');

    const task = await muster.run(planned([step('bad'), step('good')], { goal: LONG_GOAL }));

    expect([task.status, statuses(task)]).toEqual(['failed', { bad: 'failed', good: 'completed' }]);
    expect(subtask(task, 'bad').last_error).toContain('The store refused the write.');
    await muster.host.refuseWritesWith('');
    await muster.post(`/tasks/${task.id}/redrive`);
    expect((await muster.settled(task.id)).status).toBe('completed');
  });
});
