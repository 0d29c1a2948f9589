import { expect, it } from 'vitest';
import { apiOf } from '../support/api.js';
import { planned, startMuster, step } from '../support/muster.js';

it("replacing the owner's key locks the old one out, stops no schedule, and leaves its doings in the audit log", async () => {
  const environment = { MUSTER_API_KEY: 'old-key' };
  const muster = await startMuster(() => 'ok', environment);
  const [before, after] = [apiOf(muster, 'old-key'), apiOf(muster, 'new-key')];
  await before.put('/schedules/yearly', { cron: '@yearly', ...planned([step('a')]) });
  await before.post('/keys', { name: 'ci', role: 'operator' });

  environment.MUSTER_API_KEY = 'new-key';
  await muster.restart();

  expect((await before.request('GET', '/tasks')).status).toBe(401);
  const { items } = await after.get('/audit');
  expect(items.map(({ action, key }: any) => [action, key.id]).sort()).toEqual([
    ['createKey', 'owner'],
    ['putSchedule', 'owner'],
  ]);
  const { task_id } = await after.post('/schedules/yearly/fire');
  expect((await after.settled(task_id)).status).toBe('completed');
});
