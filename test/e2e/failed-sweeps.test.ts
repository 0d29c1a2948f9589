import { describe, expect, it } from 'vitest';
import { keys } from '../../shared/core/keys.js';
import { createSweeper } from '../../shared/core/sweeper.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { encodeRecord } from '../../shared/core/versions.js';
import type { Ports } from '../../shared/ports/index.js';
import { planned, startMuster, step } from '../support/muster.js';

const DAY_MS = 86_400_000;

/** A live task that has spent something, and a sweeper in another process. */
async function startPaused(environment = {}) {
  const muster = await startMuster(() => 'ok', environment);
  const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])], { stop_before: ['b'] }));
  await muster.until(id, ({ status }: any) => status === 'paused');
  const { records } = muster.ports;
  const startMs = Date.now();

  /** Gives the day up to which the janitor may then sum. Writes to the `refused` partitions fail. */
  async function sweepOn(day: number, refused = /^$/) {
    const ports: Ports = {
      ...muster.ports,
      logger: { info() {}, error() {} },
      clock: { ...muster.ports.clock, now: () => startMs + day * DAY_MS, sleep: async () => {} },
      records: {
        ...records,
        put: (record) =>
          refused.test(record.partition) ? Promise.reject(new Error('Refused.')) : records.put(record),
      },
    };
    await createSweeper(new TaskStore(ports), ports)();
    return Math.abs(Math.round(((await records.get(keys.lastSweep))!.version - startMs) / DAY_MS));
  }
  const diagnosis = async () =>
    JSON.stringify((await muster.get('/status')).checks.find(({ name }: any) => name === 'sweeper'));
  return { records, sweepOn, diagnosis };
}

describe('a task that cannot be swept', () => {
  it('keeps days from being summed until its spend is written, however long the last sweep is past', async () => {
    const { sweepOn } = await startPaused();

    expect(await sweepOn(30, /#spend$/)).toBe(0);
    expect(await sweepOn(31)).toBe(31);
    expect(await sweepOn(60, /#spend$/)).toBe(31);
  });

  it('delays the sums by a week at most, if it fails for ever', async () => {
    const { sweepOn } = await startPaused();
    const days = [];

    for (const day of [1, 5, 10, 20]) days.push(await sweepOn(day, /#spend$/));

    expect(days).toEqual([0, 0, 3, 13]);
  });

  it('delays no sum if its spend was written, but is named by the doctor', async () => {
    const { sweepOn, diagnosis } = await startPaused();

    expect(await sweepOn(1, /#tasks/)).toBe(1);
    expect(await diagnosis()).toMatch(/warning.*could not sweep 1 task/);
    await sweepOn(2);
    expect(await diagnosis()).not.toContain('warning');
  });

  it('does not keep the places from being counted, if a later release wrote its marker', async () => {
    const { records, sweepOn } = await startPaused({ MUSTER_MAX_RUNNING: '2' });
    const key = keys.liveMarker({ project: 'default', task_id: 'later' }, 1);
    await records.put({ ...key, version: 1, body: encodeRecord({ v: 2 }) });
    await records.add(keys.places(0), { held: 2 });

    await sweepOn(1);

    expect((await records.counters(keys.places(0))).held).toBe(0);
  });
});
