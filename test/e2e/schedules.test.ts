import { describe, expect, it } from 'vitest';
import { MusterError } from '../../shared/errors.js';
import type { Records } from '../../shared/ports/storage.js';
import { ScheduleStore } from '../../shared/triggers/store.js';
import { apiOf } from '../support/api.js';
import { startClocked } from '../support/clocked.js';
import { hang, planned, startMuster, step } from '../support/muster.js';

const REFUSED = { status: 400, body: { error: { message: 'No.' } } };
const doing = (goal: string, more: object) => ({ ...planned([step('a')]), goal, ...more });
const MONDAYS = { cron: '0 9 * * MON', time_zone: 'Europe/Paris' };

describe('a cron schedule', () => {
  it('gives each firing its range and the previous output, and leaves no gap for a failure or for downtime', async () => {
    let replies = 0;
    const { muster, fireAt } = await startClocked(() =>
      ++replies === 2 ? REFUSED : `{{ firing.to }} ${replies}`,
    );
    await muster.put(
      '/schedules/weekly',
      doing('{{ firing.from_date }} to {{ firing.to_date }}: {{ previous.output }}', MONDAYS),
    );
    const goalAt = async (time: string) =>
      (await muster.finished((await fireAt('weekly', time)).task_id)).goal;

    expect(await goalAt('2030-01-07T08:00:00Z')).toBe('2029-12-31 to 2030-01-07: ');
    expect(await goalAt('2030-01-14T08:00:30Z')).toBe('2030-01-07 to 2030-01-14: {{ firing.to }} 1');
    await muster.finished((await muster.post('/schedules/weekly/fire')).task_id);
    expect(await goalAt('2030-01-21T08:00:00Z')).toBe('2030-01-07 to 2030-01-21: {{ firing.to }} 1');
    expect(await goalAt('2030-02-13T12:00:00Z')).toBe('2030-01-21 to 2030-02-11: {{ firing.to }} 4');
    expect((await muster.get('/schedules/weekly')).next_firings[0]).toBe('2030-02-18T08:00:00.000Z');
  });

  it('fires once on the days when the clocks change', async () => {
    const { muster, goTo, fireAt } = await startClocked();
    const nightly = doing('Go.', { cron: '30 2 * * *', time_zone: 'Europe/Paris', overlap: 'allow' });
    const timesOf = ({ next_firings }: any) =>
      next_firings.slice(0, 3).map((time: string) => time.slice(5, 16));

    goTo('2030-03-30T00:00:00Z');
    expect(timesOf(await muster.put('/schedules/spring', nightly))).toEqual([
      '03-30T01:30',
      '03-31T01:00',
      '04-01T00:30',
    ]);
    await muster.delete('/schedules/spring');
    goTo('2030-10-27T00:00:00Z');
    await muster.put('/schedules/autumn', nightly);

    expect(await fireAt('autumn', '2030-10-27T01:10:00Z')).toMatchObject({ to: '2030-10-27T00:30:00.000Z' });
    expect(timesOf(await muster.get('/schedules/autumn'))[0]).toBe('10-28T01:30');
  });

  it('skips while its last task runs, however long, and when told not to catch up', async () => {
    const { muster, fireAt, taskCount } = await startClocked(hang);
    await muster.put('/schedules/hourly', doing('Go.', { cron: '@hourly', catch_up: 'none' }));
    expect(await fireAt('hourly', '2030-01-06T01:30:00Z')).toMatchObject({
      status: 'skipped',
      reason: expect.stringContaining('missed'),
    });
    const { task_id } = await fireAt('hourly', '2030-01-06T02:00:00Z');

    for (let hour = 3; hour < 24; hour++) {
      const { reason } = await fireAt('hourly', `2030-01-06T${String(hour).padStart(2, '0')}:00:00Z`);
      expect(reason).toContain(task_id);
    }
    await muster.post(`/tasks/${task_id}/cancel`);

    expect(await fireAt('hourly', '2030-01-07T00:00:00Z')).toMatchObject({
      status: 'started',
      from: '2030-01-06T00:00:00.000Z',
    });
    expect(await taskCount()).toBe(2);
  });

  it('makes up for neither a pause nor a deletion, and leaves no reminder behind', async () => {
    const { muster, goTo, firingsOf, taskCount } = await startClocked();
    for (const name of ['paused', 'deleted']) await muster.put(`/schedules/${name}`, doing('Go.', MONDAYS));
    expect(await muster.post('/schedules/paused/pause')).toMatchObject({ paused: true, next_firings: [] });
    await muster.delete('/schedules/deleted');

    goTo('2030-01-08T00:00:00Z');
    await muster.restart();
    await expect.poll(() => muster.ports.records.query('#timetable')).toEqual([]);

    expect((await muster.post('/schedules/paused/resume')).next_firings[0]).toBe('2030-01-14T08:00:00.000Z');
    expect([await firingsOf('paused'), await taskCount()]).toEqual([[], 0]);
    expect((await muster.get('/schedules')).items.map(({ name }: any) => name)).toEqual(['paused']);
  });

  it('leaves no record once the janitor has come, and no new one of its name is lost to that', async () => {
    const muster = await startMuster(() => 'ok');
    const { records } = muster.ports;
    const save = (name: string) => muster.request('PUT', `/schedules/${name}`, doing('Report.', MONDAYS));
    const stored = async () => (await records.query('default#schedules')).map(({ sort }) => sort);
    for (const name of ['kept', 'old', 'recent']) await save(name);
    await muster.delete('/schedules/old');
    muster.skip(3_600_000);
    await muster.delete('/schedules/recent');

    const rival = new ScheduleStore(muster.ports, 'default');
    const kept = await rival.require('kept');
    const racing: Records = {
      ...records,
      async delete(key) {
        await expect(rival.change(key.sort, () => kept)).rejects.toMatchObject({ retryable: true });
        return records.delete(key);
      },
    };
    const clock = { ...muster.ports.clock, now: () => Date.now() + 3_600_000 };
    await new ScheduleStore({ clock, records: racing }, 'default').dropRemains();
    expect(await stored()).toEqual(['kept', 'recent']);
    expect((await save('old')).status).toBe(200);

    muster.skip(86_400_000);
    await muster.tidy();
    expect(await stored()).toEqual(['kept', 'old']);
  });

  it("fails once its maker's key is revoked, which is an event that another can fire on", async () => {
    const { muster, fireAt, firing } = await startClocked();
    const key = await muster.post('/keys', { name: 'Ann', role: 'operator' });
    await apiOf(muster, key.secret).put('/schedules/weekly', doing('Go.', MONDAYS));
    await muster.put(
      '/schedules/tell',
      doing('{{ event.data.schedule }} failed.', { on: { types: ['schedule.failed'] } }),
    );
    const { task_id } = await fireAt('weekly', '2030-01-07T08:00:00Z');
    await muster.finished(task_id);
    expect((await muster.get('/audit')).items[0]).toMatchObject({
      action: 'createTask',
      key: { id: key.id },
      result_id: task_id,
    });

    await muster.delete(`/keys/${key.id}`);

    expect(await fireAt('weekly', '2030-01-14T08:00:00Z')).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('revoked'),
    });
    const told = await firing('tell', 1);
    expect([told.causes, (await muster.finished(told.task_id)).goal]).toEqual([['weekly'], 'weekly failed.']);
    expect((await muster.request('POST', '/schedules/weekly/fire')).status).toBe(409);
  });
});

describe('a firing', () => {
  it.each(['cron', 'event'])(
    'by %s makes one task, wherever its scheduler dies, and with two more at once',
    async (cause) => {
      const { muster, goTo, aScheduler, firingsOf, taskCount } = await startClocked();
      const timing = cause === 'cron' ? { cron: '@hourly' } : { on: { types: ['outside.ping'] } };
      await muster.put('/schedules/job', doing('Go.', { ...timing, overlap: 'allow' }));

      let round = 0;
      for (let hasDied = true; hasDied;) {
        const due_at = new Date(Date.UTC(2030, 0, 6, ++round)).toISOString();
        goTo(due_at);
        const event =
          cause === 'cron'
            ? (['schedule.due', `${round}`, { schedule: 'job', due_at, revision: 1 }] as const)
            : (['outside.ping', `${round}`, {}] as const);
        let writesLeft = round - 1;
        const dying =
          <Item, Result>(write: (item: Item) => Promise<Result>) =>
          (item: Item) =>
            writesLeft-- > 0 ? write(item) : Promise.reject(new Error('Dead.'));
        const doomed = aScheduler((real) => ({
          ...real,
          logger: { info() {}, error() {} },
          records: { ...real.records, put: dying(real.records.put), delete: dying(real.records.delete) },
          ledger: { ...real.ledger, append: dying(real.ledger.append) },
          bus: { publish: dying(real.bus.publish) },
        }));

        hasDied = await doomed(...event).then(
          () => false,
          () => true,
        );
        await Promise.all([aScheduler()(...event), aScheduler()(...event)]);

        const [{ status, task_id }] = await firingsOf('job');
        await muster.finished(task_id);
        expect([status, await taskCount()], `Dead at write ${round}`).toEqual(['started', round]);
        expect(
          muster.published.some(({ type, detail }) => type === 'schedule.fired' && detail.includes(task_id)),
        ).toBe(true);
      }
      expect(round).toBeGreaterThan(6);
    },
  );

  it('is tried again through a fault that may pass, and recorded as failed once that has lasted', async () => {
    const { muster, goTo, aScheduler, firingsOf } = await startClocked();
    await muster.put('/schedules/job', doing('Go.', { on: { types: ['outside.ping'] } }));
    const read = () => Promise.reject(new MusterError('unavailable', 'It is down.', { retryable: true }));
    const deliver = () =>
      aScheduler((real) => ({ ...real, ledger: { ...real.ledger, read } }))('outside.ping', '1', {});

    await expect(deliver()).rejects.toThrow('It is down.');
    expect(await firingsOf('job')).toMatchObject([{ status: 'starting' }]);
    goTo('2030-01-06T00:06:00Z');
    await deliver();

    expect(await firingsOf('job')).toMatchObject([
      { status: 'failed', reason: 'It is down.', task_id: null },
    ]);
  });

  it('by a person makes one task for one idempotency key, even of a paused schedule', async () => {
    const { muster, taskCount } = await startClocked();
    await muster.put(
      '/schedules/ticket',
      doing('See {{ event.data.ticket.title }}.', { on: { types: ['outside.ticket'] } }),
    );
    await muster.post('/schedules/ticket/pause');
    const body = { event: { data: { ticket: { title: 'this' } } } };

    const answers = await Promise.all(
      [1, 2, 3].map(() =>
        muster.request('POST', '/schedules/ticket/fire', body, { 'idempotency-key': 'once' }),
      ),
    );

    expect(await muster.finished(answers[0]!.body.task_id)).toMatchObject({
      goal: 'See this.',
      schedule: 'ticket',
    });
    expect([answers.map(({ status }) => status), await taskCount()]).toEqual([[202, 202, 202], 1]);
  });
});

describe('a schedule that could not fire', () => {
  it('is refused, with its line, its column and a remedy', async () => {
    const { muster } = await startClocked();
    const daily = 'cron: "@daily"\n';
    const refusals = {
      'goal: Go.': 'cron: is missing',
      'goal: Go.\ncron: 61 * * * *': 'line 2, column 7: cron: "61 * * * *" cannot be read',
      'goal: Go.\ncron: 0 9 * *': 'give minute, hour, day, month and weekday',
      'goal: Go.\ncron: 0 0 30 2 *': 'never comes',
      'goal: Go.\ncron: "2031-01-01T00:00:00"': 'is not a cron pattern',
      'goal: Go.\ncron: */5 * * * *': 'in quotes',
      [`${daily}goal: Go.\ntime_zone: Europe/Pariss`]: 'such as Europe/Paris',
      [`${daily}goal: Go.\ntimezone: UTC`]: 'did you mean "time_zone"?',
      [`${daily}goal: Go.\non: {types: [task.failed]}`]: 'cron: is not for a schedule that fires on events',
      [`${daily}goal: Since {{ firing.form }}`]:
        'line 2, column 13: goal: "firing.form" is not a variable here; did you mean "firing.from"?',
      [`${daily}goal: See {{ event.data.error }}`]: 'is not a variable here',
      [`${daily}goal: "{{ previous.output }}"`]: 'goal: is empty',
      [`${daily}goal: Go ${'{{ previous.output }}'.repeat(6)}`]: 'line 2, column 7: goal',
      [`${daily}goal: ${'x'.repeat(16_000)}`]: 'may have 16000 bytes',
      [`${daily}goal: Go.\nplan:\n  subtasks:\n    - {id: a, agent: nobody, instructions: Go.}`]:
        'line 5, column 22: plan.subtasks[0].agent',
      [`${daily}goal: Go.\nbudget: {max_usd: 1}`]: 'price',
      'goal: Go.\non: {types: [task.faild]}': 'did you mean "task.failed"?',
      'goal: Go.\non: {types: [subtask.queued]}': 'cannot fire a schedule',
      'goal: Go.\non: {types: [task.failed], match: {event.data.eror: x}}':
        'did you mean "event.data.error"?',
    };

    for (const [source, words] of Object.entries(refusals)) {
      const { status, body } = await muster.request('PUT', '/schedules/bad', source);
      expect([status, body.detail]).toEqual([400, expect.stringContaining(words)]);
    }
    expect((await muster.get('/schedules')).items).toEqual([]);
  });
});
