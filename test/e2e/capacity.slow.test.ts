import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { apiOf } from '../support/api.js';
import { deferred, hang, planned, startMuster, statuses, step } from '../support/muster.js';

const many = (count: number, prefix = 's') =>
  Array.from({ length: count }, (_, index) => step(`${prefix}${index}`));
const running = (task: any) => task.subtasks.some(({ status }: any) => status === 'running');

/** One place, held by the subtask `first` until it is let go. */
async function startFull() {
  const hold = deferred<string>();
  const muster = await startMuster(({ subtask }) => (subtask === 'first' ? hold.promise : 'ok'), {
    MUSTER_MAX_RUNNING: '1',
  });
  const submit = async (subtasks: object[], more = {}) =>
    (await muster.post('/tasks', planned(subtasks, more))).id as string;
  const holder = await submit([step('first'), ...many(3, 'big')]);
  await muster.until(holder, running);

  async function orderOnceFreed(...ids: string[]) {
    hold.resolve('ok');
    await Promise.all([holder, ...ids].map(muster.settled));
    return muster.model.requests.map(({ subtask }) => subtask).slice(1);
  }
  return { muster, submit, orderOnceFreed };
}

describe('the cap on running executions', () => {
  it('holds across tasks and projects, and is used in full', async () => {
    const calls = { now: 0, most: 0 };
    const full = deferred<void>();
    const muster = await startMuster(
      async () => {
        calls.most = Math.max(calls.most, ++calls.now);
        if (calls.now === 3) full.resolve();
        await full.promise;
        await sleep(10);
        calls.now--;
        return 'ok';
      },
      { MUSTER_MAX_RUNNING: '3' },
    );
    const { key } = await muster.post('/projects', { name: 'other' });
    const asOther = { authorization: `Bearer ${key.secret}` };

    const theirs = await muster.request('POST', '/tasks', planned(many(20)), asOther);
    const ours = await Promise.all(Array.from({ length: 60 }, () => muster.run(planned(many(2)))));

    expect(ours.map(({ status }) => status)).toEqual(Array(60).fill('completed'));
    await expect
      .poll(
        async () => (await muster.request('GET', `/tasks/${theirs.body.id}`, undefined, asOther)).body.status,
        { timeout: 20_000 },
      )
      .toBe('completed');
    expect(calls.most).toBe(3);
    expect(muster.model.requests).toHaveLength(140);
  });

  it('leaves work without a place pending, and lets a small task take turns with a large one', async () => {
    const { muster, submit, orderOnceFreed } = await startFull();

    const small = await submit([step('a'), step('b')]);

    expect(statuses(await muster.get(`/tasks/${small}`))).toEqual({ a: 'pending', b: 'pending' });
    const order = await orderOnceFreed(small);
    expect(order.indexOf('b')).toBeLessThan(order.indexOf('big2'));
  });

  it('goes to each project in turn, however many tasks one has, and whatever their priority', async () => {
    const { muster, submit, orderOnceFreed } = await startFull();
    const crowd = [];
    for (let index = 0; index < 60; index++) crowd.push(await submit([step('crowd')], { priority: 9 }));
    const others = await Promise.all(
      ['early', 'late'].map(async (name) => {
        const api = apiOf(muster, (await muster.post('/projects', { name })).key.secret);
        const { id } = await api.post('/tasks', planned([step(`${name}1`), step(`${name}2`, [`${name}1`])]));
        return () => api.finished(id);
      }),
    );

    const [order] = await Promise.all([orderOnceFreed(...crowd), ...others.map((finished) => finished())]);

    expect(order.slice(0, 6)).toEqual(['crowd', 'early1', 'late1', 'crowd', 'early2', 'late2']);
  });

  it('goes to the task of highest priority, also if that was raised while it waited', async () => {
    const { muster, submit, orderOnceFreed } = await startFull();
    const low = await submit([step('low')], { priority: -1 });
    const high = await submit([step('high1'), step('high2')], { priority: 5 });
    const raised = await submit([step('raised')], { priority: -2 });

    await muster.post(`/tasks/${raised}/prioritize`, { priority: 9 });

    expect(await orderOnceFreed(low, high, raised)).toEqual([
      'raised',
      'high1',
      'high2',
      'big0',
      'big1',
      'big2',
      'low',
    ]);
  });

  it('is not kept for a task that was paused, cancelled or deleted while it waited', async () => {
    const { muster, submit, orderOnceFreed } = await startFull();
    const [paused, deleted] = [
      await submit(many(5), { priority: 1 }),
      await submit(many(5), { priority: 1 }),
    ];

    await muster.post(`/tasks/${paused}/pause`);
    await muster.post(`/tasks/${deleted}/cancel`);
    await muster.request('DELETE', `/tasks/${deleted}`);

    expect(await orderOnceFreed()).toEqual(['big0', 'big1', 'big2']);
  });

  it('keeps a step until there is a place for it', async () => {
    const { muster, submit, orderOnceFreed } = await startFull();
    const id = await submit([step('a'), step('b')], { paused: true });

    await muster.post(`/tasks/${id}/step`);
    await orderOnceFreed();

    const task = await muster.until(id, (current) => statuses(current).a === 'completed');
    expect([task.status, statuses(task).b]).toEqual(['paused', 'pending']);
  });

  it('frees the place of a cancelled subtask, and keeps the line through a restart', async () => {
    const muster = await startMuster((request) => (request.subtask === 'stuck' ? hang(request) : 'ok'), {
      MUSTER_MAX_RUNNING: '1',
    });
    const stuck = await muster.post('/tasks', planned([step('stuck')]));
    await muster.until(stuck.id, running);
    const waiting = await muster.post('/tasks', planned([step('next')]));
    await muster.restart();

    await muster.post(`/tasks/${stuck.id}/cancel`);

    expect(await muster.settled(waiting.id)).toMatchObject({ status: 'completed' });
  });
});
