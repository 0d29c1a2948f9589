import { describe, expect, it, vi } from 'vitest';
import { keys } from '../../shared/core/keys.js';
import { spanPartitions } from '../../shared/core/spans.js';
import { readSeries } from '../../shared/statistics/series.js';
import { deferred, planned, startMuster, step, subtask } from '../support/muster.js';

const MINUTE_MS = 60_000;
const DAY_MS = 1_440 * MINUTE_MS;

describe('statistics', () => {
  it('have no gaps, widen with the range, and refuse one that is out of bounds', async () => {
    const muster = await startMuster(() => 'unused');

    for (const [hours, seconds, count] of [
      [1, 60, 60],
      [12, 300, 144],
      [24, 3_600, 24],
      [720, 21_600, 120],
    ]) {
      const { from, to, bucket_seconds, buckets, total } = await muster.get(`/statistics?hours=${hours}`);
      const offsets = buckets.map(({ at }: any) => (Date.parse(at) - Date.parse(from)) / 1_000 / seconds!);
      expect([bucket_seconds, offsets]).toEqual([seconds, [...Array(count).keys()]]);
      expect(Date.parse(to) - Date.parse(buckets.at(-1).at)).toBeLessThan(seconds! * 1_000);
      expect(total).toMatchObject({ tasks_started: 0, latency_p50_ms: null });
    }
    for (const hours of ['0', '721', '1.5', 'day'])
      expect((await muster.request('GET', `/statistics?hours=${hours}`)).status).toBe(400);
  });

  it('put each thing in its own minute, once, whether it is under way, settled or already summed', async () => {
    const slow = deferred<string>();
    const muster = await startMuster(({ subtask }) => {
      if (subtask === 'broken') return { status: 400 };
      return subtask === 'slow' ? slow.promise : 'ok';
    });
    const read = () => muster.get('/statistics?hours=1');
    await muster.run(planned([step('broken')]));
    const { id } = await muster.post('/tasks', planned([step('a'), step('b'), step('slow', ['a', 'b'])]));
    await muster.until(id, (task) => subtask(task, 'slow').status === 'running');
    expect((await read()).total).toMatchObject({
      tasks_started: 2,
      subtasks_completed: 2,
      subtasks_failed: 1,
    });

    muster.skip(20_000);
    slow.resolve('ok');
    const { finished_at } = await muster.settled(id);
    const { total, buckets } = await read();

    expect(total).toMatchObject({ tasks_completed: 1, tasks_failed: 1, subtasks_completed: 3 });
    expect(buckets.find(({ tasks_completed }: any) => tasks_completed).at).toBe(
      `${finished_at.slice(0, 17)}00.000Z`,
    );
    expect(total.latency_p50_ms).toBeLessThan(5_000);
    expect(total.latency_p95_ms).toBeGreaterThan(18_000);
    expect(total.latency_p95_ms).toBeLessThan(28_000);
    for (let minutes = 0; minutes < 5; minutes++) {
      muster.skip(MINUTE_MS);
      for (const again of await Promise.all([read(), read()])) expect(again.total).toEqual(total);
    }
  });

  it('count the spans that were never sealed, and not the work that a fork inherits', async () => {
    const muster = await startMuster(() => 'ok');
    muster.failWrites(({ partition, body }) => partition.includes('#spans#') && body.includes('tally'));
    const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])], { paused: true }));
    await muster.post(`/tasks/${id}/resume`);
    await muster.settled(id);
    await muster.settled((await muster.post(`/tasks/${id}/subtasks/a/fork`)).id);

    expect((await muster.get('/statistics')).total).toMatchObject({
      tasks_started: 2,
      subtasks_completed: 3,
    });
    expect(muster.errors.splice(0)).not.toEqual([]);
  });

  it('are read a second time from their sums, with a look at only the latest spans', async () => {
    const muster = await startMuster(() => 'ok');
    await muster.run(planned([step('a')]));
    const laterMs = new Date().setUTCHours(36);
    const query = vi.fn(muster.ports.records.query);
    const sources = {
      records: { ...muster.ports.records, query },
      log: undefined as never,
      project: 'default',
    };
    const first = await readSeries(sources, 720, laterMs);
    query.mockClear();

    expect(await readSeries(sources, 720, laterMs)).toEqual(first);
    expect(query.mock.calls.map(([partition]) => partition)).toEqual(spanPartitions('default'));
    expect(first.buckets.filter(({ tally }) => tally.tasks_completed)).toHaveLength(1);
  });

  it('outlast the tasks that retention deletes, belong to one project, and go after 32 days', async () => {
    const muster = await startMuster(() => 'ok');
    const stranger = {
      authorization: `Bearer ${(await muster.post('/projects', { name: 'b' })).key.secret}`,
    };
    await muster.put('/project/retention', { delete_after_days: 0 });
    await muster.run(planned([step('a')]));
    for (const waitMs of [DAY_MS, DAY_MS]) {
      muster.skip(waitMs);
      await muster.tidy();
    }

    expect((await muster.get('/tasks')).items).toEqual([]);
    expect((await muster.get('/statistics?hours=72')).total.tasks_completed).toBe(1);
    const other = await muster.request('GET', '/statistics?hours=72', undefined, stranger);
    expect(other.body.total.tasks_completed).toBe(0);
    muster.skip(33 * DAY_MS);
    await muster.tidy();
    expect(await muster.ports.records.query(keys.statistics('default', 'hours'))).toEqual([]);
  });
});

describe('the status', () => {
  it.each([
    [503, { state: 'open', reason: expect.stringContaining('503') }],
    [429, { state: 'throttled', slots: expect.any(Number) }],
  ])('shows the breaker of a model that answers %i', async (status, breaker) => {
    const muster = await startMuster(() => ({ status }));
    const { id } = await muster.post('/tasks', planned([step('a')]));

    await vi.waitFor(
      async () =>
        expect((await muster.get('/status')).breakers).toMatchObject([
          { ...breaker, since: expect.any(String) },
        ]),
      { timeout: 20_000 },
    );

    expect((await muster.get('/status')).checks).toContainEqual(
      expect.objectContaining({ name: 'code: model', status: 'ok' }),
    );
    await muster.post(`/tasks/${id}/cancel`);
  });
});
