import { expect, it } from 'vitest';
import { timesAfter } from '../../shared/triggers/cron.js';
import { SHOWN_FIRINGS } from '../../shared/triggers/schedule.js';
import { startClocked } from '../support/clocked.js';
import { planned, step } from '../support/muster.js';

it.each([
  ['0 2,14 * * *', ['27T00:00', '27T13:00', '28T01:00']],
  ['0,30 2 * * *', ['27T00:00', '27T00:30', '28T01:00']],
  ['0 */2 * * *', ['27T00:00', '27T03:00', '27T05:00']],
  ['0 * * * *', ['27T00:00', '27T01:00', '27T02:00']],
  ['@hourly', ['27T00:00', '27T01:00', '27T02:00']],
])('fires in the hour that the clocks repeat only if "%s" is for every hour', (cron, expected) => {
  const times = timesAfter({ cron, time_zone: 'Europe/Paris' }, Date.parse('2030-10-26T23:59:00Z'), 3);

  expect(times.map((time) => time.slice(8, 16))).toEqual(expected);
});

it('takes an event that comes again for no new firing, even once the first has left the list', async () => {
  const { muster, aScheduler, firingsOf } = await startClocked();
  await muster.put('/schedules/few', {
    ...planned([step('a')]),
    on: { types: ['outside.ping'] },
    max_per_hour: 2,
  });
  const deliver = aScheduler();
  for (let id = 0; id < SHOWN_FIRINGS + 2; id++) await deliver('outside.ping', `${id}`, {});
  const before = await firingsOf('few');

  await deliver('outside.ping', '0', {});

  expect(await firingsOf('few')).toEqual(before);
});
