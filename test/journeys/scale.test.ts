import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { deferred, hang, lastMessage, planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';
import { controls, isRehearsal } from './support/rehearsed-host.js';

const idsOf = (count: number) => Array.from({ length: count }, (_, index) => `s${index}`);

describe('a plan', () => {
  it('40 deep runs in order, each subtask seeing the one before', async () => {
    const muster = await startJourney(({ subtask }) => `The output of ${subtask}.`);
    const ids = idsOf(40);

    const task = await muster.run(planned(ids.map((id, index) => step(id, ids.slice(0, index).slice(-1)))));

    expect(task).toMatchObject({ status: 'completed', result: { output: 'The output of s39.' } });
    expect(muster.model.requests.map(({ subtask }) => subtask)).toEqual(ids);
    expect(lastMessage(muster.callsOf('s39')[0])).toContain('The output of s38.');
  });

  it('200 wide stays under the cap, calls the model once for each, and leaves the API answering', async () => {
    const calls = { open: 0, most: 0 };
    const muster = await startJourney(async () => {
      calls.most = Math.max(calls.most, ++calls.open);
      await sleep(150);
      calls.open--;
      return 'ok';
    });
    const ids = idsOf(200);
    const { id } = await muster.post(
      '/tasks',
      planned([...ids.map((part) => step(part)), step('join', ids)], { max_parallel: 200 }),
    );

    // Each of these reads fails the journey unless it is answered at the first try.
    while ((await muster.get('/tasks?status=running')).items.length > 0) await sleep(500);

    expect(await muster.settled(id)).toMatchObject({ status: 'completed', usage: { calls: 201 } });
    expect(muster.model.requests.map(({ subtask }) => subtask).sort()).toEqual([...ids, 'join'].sort());
    expect(calls.most).toBe(3);
  });
});

describe('tasks that share the cap', () => {
  it('take the places that are freed, whether by a cancel or by finishing', async () => {
    const muster = await startJourney((request) => (request.subtask.startsWith('s') ? hang(request) : 'ok'));
    const hog = await muster.post('/tasks', planned(idsOf(3).map((id) => step(id))));
    await expect.poll(() => muster.model.requests).toHaveLength(3);
    const waiting = [];
    for (let count = 0; count < 2; count++) {
      waiting.push(await muster.post('/tasks', planned([step('a'), step('b'), step('c')])));
    }

    await muster.post(`/tasks/${hog.id}/cancel`);

    for (const { id, subtasks } of waiting) {
      expect(subtasks[0].status).toBe('pending');
      expect((await muster.settled(id)).status).toBe('completed');
    }
  });

  it('leave another project its turn, though they came first and are more urgent', async () => {
    const muster = await startJourney((request) => (request.subtask === 'small' ? 'ok' : hang(request)));
    const neighbour = muster.as(
      (await muster.owner.post('/projects', { name: `n${muster.project}` })).key.secret,
    );
    const crowd = [];
    for (const id of idsOf(8))
      crowd.push((await muster.post('/tasks', planned([step(id)], { priority: 9 }))).id);
    await expect.poll(() => muster.model.requests).toHaveLength(3);
    const small = await neighbour.post('/tasks', planned([step('small')]));

    // The crowd never gives a place back, and may take one of these two.
    for (const id of crowd.slice(0, 2)) await muster.post(`/tasks/${id}/cancel`);

    expect(await neighbour.settled(small.id)).toMatchObject({ status: 'completed' });
    for (const id of crowd.slice(2).reverse()) await muster.post(`/tasks/${id}/cancel`);
  });
});

describe.runIf(isRehearsal)('watchers in a new account', () => {
  it('wait one at a time, and the others are told to come back', async () => {
    const muster = await startJourney(() => 'unused');
    const { id } = await muster.post('/tasks', planned([step('a')], { paused: true }));
    const { items: events } = await muster.get(`/tasks/${id}/events`);
    const watch = () => muster.request('GET', `/tasks/${id}/events?after=${events.length}&wait=8`);

    const responses = await Promise.all([watch(), watch(), watch()]);

    expect(responses.map(({ status }) => status).sort()).toEqual([200, 429, 429]);
    expect(responses.find(({ status }) => status === 429).headers.get('retry-after')).toBe('1');
    await muster.post(`/tasks/${id}/cancel`);
  });
});

describe.runIf(isRehearsal)("when other applications hold all of the account's functions", () => {
  it('the API is unavailable, and a throttled report is delivered once there is room', async () => {
    const reply = deferred<string>();
    const muster = await startJourney(() => reply.promise);
    const { id } = await muster.post('/tasks', planned([step('a')]));
    await expect.poll(() => muster.model.requests).toHaveLength(1);
    await controls.holdFunctions(10);

    expect((await muster.request('GET', `/tasks/${id}`)).status).toBe(503);
    const throttlesBefore = await controls.throttles();
    reply.resolve('ok');
    await expect.poll(controls.throttles).toBeGreaterThan(throttlesBefore + 1);
    await controls.holdFunctions(0);

    expect(await muster.settled(id)).toMatchObject({ status: 'completed', usage: { calls: 1 } });
  });
});

describe.runIf(isRehearsal)('watchers', () => {
  it("beyond their share of the account's functions are told to come back", async () => {
    const muster = await startJourney(() => 'unused');
    const { id } = await muster.post('/tasks', planned([step('a')], { paused: true }));
    const { items: events } = await muster.get(`/tasks/${id}/events`);
    const watch = () => muster.request('GET', `/tasks/${id}/events?after=${events.length}&wait=20`);

    const watchers = [watch(), watch()];
    const first = await Promise.race(watchers);
    await muster.post(`/tasks/${id}/cancel`);

    expect(first.status).toBe(429);
    expect((await Promise.all(watchers)).map(({ status }) => status).sort()).toEqual([200, 429]);
  });
});
