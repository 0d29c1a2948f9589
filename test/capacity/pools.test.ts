import { describe, expect, it } from 'vitest';
import { keys } from '../../shared/core/keys.js';
import { poolsOf } from '../../shared/core/pools.js';
import { createSweeper } from '../../shared/core/sweeper.js';
import { TaskStore } from '../../shared/core/task-store.js';
import type { Ports } from '../../shared/ports/index.js';
import { deferred, planned, startMuster, step } from '../support/muster.js';
import { SWEEP_CALLS_A_TASK } from './quotas.js';

const TASKS = 24;
const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);

/** Tasks that each hold one place, under a cap of four pools. */
async function startBusy() {
  const hold = deferred<string>();
  const muster = await startMuster(() => hold.promise, { MUSTER_MAX_RUNNING: '4000' });
  const ids: string[] = [];
  while (ids.length < TASKS) ids.push((await muster.post('/tasks', planned([step('a')]))).id);
  for (const id of ids) await muster.until(id, ({ subtasks }: any) => subtasks[0].status === 'running');
  return {
    muster,
    held: () =>
      Promise.all(
        [0, 1, 2, 3].map(async (pool) => (await muster.ports.records.counters(keys.places(pool))).held ?? 0),
      ),
    /** As another process would. */
    sweep(change: Partial<Ports> = {}) {
      const ports = { ...muster.ports, clock: { ...muster.ports.clock, sleep: async () => {} }, ...change };
      return createSweeper(new TaskStore(ports), ports)();
    },
    async finish() {
      hold.resolve('ok');
      return (await Promise.all(ids.map(muster.settled))).map(({ status }) => status);
    },
  };
}

describe('a large cap on running executions', () => {
  it.each([
    [1, 1],
    [1_999, 1],
    [2_001, 2],
    [100_003, 64],
  ])('of %i is shared out whole between %i pools', (cap, count) => {
    const limits = poolsOf(cap).map(({ limit }) => limit);

    expect(limits).toHaveLength(count);
    expect(sum(limits)).toBe(cap);
    expect(Math.min(...limits)).toBeGreaterThanOrEqual(Math.min(cap, 1_000));
  });

  it("counts each task in one pool, and the sweeper mends each pool's counter", async () => {
    const { muster, held, sweep, finish } = await startBusy();
    const before = await held();
    await muster.ports.records.add(keys.places(1), { held: 7 });
    await muster.ports.records.add(keys.places(3), { held: -7 });

    await sweep();

    expect(sum(before)).toBe(TASKS);
    expect(before.filter(Boolean).length).toBeGreaterThan(1);
    expect(await held()).toEqual(before);
    expect(await finish()).toEqual(Array(TASKS).fill('completed'));
    await expect.poll(held).toEqual([0, 0, 0, 0]);
  });

  it('is counted afresh once it has fewer pools', async () => {
    const { held, sweep, finish } = await startBusy();

    await sweep({ capacity: { maxRunning: async () => 100 } });

    expect((await held())[0]).toBe(TASKS);
    await finish();
  });
});

it('sweeps a live task in no more calls than the model of capacity assumes', async () => {
  const { muster, sweep, finish } = await startBusy();
  let calls = 0;
  const counted = <Port extends object>(port: Port) =>
    new Proxy(port, {
      get:
        (_, name) =>
        (...args: unknown[]) => ((calls += 1), (port as any)[name](...args)),
    });

  await sweep({ records: counted(muster.ports.records), ledger: counted(muster.ports.ledger) });

  const [fixed, leases] = [40, TASKS];
  expect(calls).toBeGreaterThan(TASKS);
  expect(calls).toBeLessThanOrEqual(fixed + leases + TASKS * SWEEP_CALLS_A_TASK);
  await finish();
});
