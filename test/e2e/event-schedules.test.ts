import { describe, expect, it } from 'vitest';
import { startClocked } from '../support/clocked.js';
import { planned, step } from '../support/muster.js';

const doing = (goal: string, more: object) => ({ ...planned([step('a')]), goal, ...more });

describe('schedules that fire on events', () => {
  const after = (match: object) =>
    doing('After {{ task.output }}.', { on: { types: ['task.completed'], match } });

  it('cannot fire each other without end', async () => {
    const { muster, firing, firingsOf, taskCount } = await startClocked();
    await muster.put('/schedules/ping', after({ 'task.schedule': ['', 'pong'] }));
    await muster.put('/schedules/pong', after({ 'task.schedule': 'ping' }));

    await muster.run(planned([step('a')]));

    expect(await firing('ping', 2)).toMatchObject({ status: 'skipped', causes: ['ping', 'pong'] });
    expect((await muster.get(`/tasks/${(await firingsOf('pong'))[0].task_id}`)).goal).toBe('After ok.');
    expect(await taskCount()).toBe(3);
  });

  it('stop at five in a row', async () => {
    const { muster, firing, taskCount } = await startClocked();
    for (let link = 1; link <= 6; link++)
      await muster.put(`/schedules/s${link}`, after({ 'task.schedule': link > 1 ? `s${link - 1}` : '' }));

    await muster.run(planned([step('a')]));

    expect(await firing('s6', 1)).toMatchObject({
      status: 'skipped',
      reason: expect.stringContaining('5 schedules in a row'),
    });
    expect(await taskCount()).toBe(6);
  });

  it('start no more than max_per_hour, in a burst too', async () => {
    const { muster, goTo, aScheduler, taskCount } = await startClocked();
    await muster.put('/schedules/few', doing('Go.', { on: { types: ['outside.ping'] }, max_per_hour: 3 }));

    await Promise.all(Array.from({ length: 30 }, (_, id) => aScheduler()('outside.ping', `${id}`, {})));
    expect(await taskCount()).toBe(3);
    goTo('2030-01-06T01:01:00Z');
    await aScheduler()('outside.ping', 'later', {});
    expect(await taskCount()).toBe(4);
  });

  it('cost a project that has none no delivery', async () => {
    const { muster } = await startClocked();
    await muster.run(planned([step('a')]));

    await expect
      .poll(() => muster.published.find(({ type }) => type === 'task.completed'))
      .toMatchObject({ subscribers: [] });
  });
});
