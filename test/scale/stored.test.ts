import { describe, expect, it } from 'vitest';
import { createSeeder, PATTERN, seededId, type Fate } from '../../bench/scale/seed.js';
import { MusterClient } from '../../clients/sdk/index.js';
import { keys } from '../../shared/core/keys.js';
import { eachPage, MAX_PASSED_OVER } from '../../shared/core/pages.js';
import { encodeRecord } from '../../shared/core/versions.js';
import { NO_USAGE } from '../../shared/domain/usage.js';
import { startMuster } from '../support/muster.js';

const DAY_MS = 86_400_000;
const RARE: Fate[] = ['failed', 'cancelled', 'paused', 'blocked', 'dismissed'];

/** A task of each rare kind, under `count` that were answered and completed. They span the last three days. */
async function startFilled(count: number) {
  const muster = await startMuster(() => 'ok');
  const pattern = await muster.post('/tasks', PATTERN);
  const seed = await createSeeder(muster.ports, pattern.id);
  await muster.post(`/tasks/${pattern.id}/cancel`);
  const fates = [...RARE, ...Array<Fate>(count).fill('answered')];
  for (const [index, fate] of fates.entries())
    await seed(index, fate, Date.now() - Math.round(3 * DAY_MS * (1 - index / fates.length)));

  /** The answer, and how many rows of these partitions were queried for it. */
  async function counted(path: string, partitions: RegExp) {
    let rows = 0;
    muster.watchQueries((partition, found) => void (rows += partitions.test(partition) ? found : 0));
    return { ...(await muster.get(path)), rows };
  }
  return { muster, counted, client: new MusterClient({ url: muster.url, apiKey: muster.key }) };
}

describe('among many stored tasks', () => {
  it('a rare status is found without reading the rest', async () => {
    const { counted } = await startFilled(60);

    for (const [index, status] of ['failed', 'cancelled', 'paused', 'blocked'].entries()) {
      const { items, rows } = await counted(`/tasks?status=${status}&search=ticket`, /#tasks/);
      expect(items.map(({ id }: any) => id)).toEqual([seededId(index)]);
      expect(rows).toBeLessThan(4);
    }
    expect(await counted('/tasks?practice=true', /#tasks/)).toMatchObject({ items: [], rows: 0 });
    for (const status of ['open', 'dismissed'])
      expect(await counted(`/escalations?status=${status}`, /#escal/)).toMatchObject({
        items: [{ status }],
        rows: 1,
      });
  });

  it('a task is listed under its new status alone, and under none once it is deleted', async () => {
    const { muster } = await startFilled(0);
    const idsOf = async (status: string) =>
      (await muster.get(`/tasks?status=${status}`)).items.map(({ id }: any) => id);
    const id = seededId(0);

    await muster.post(`/tasks/${id}/subtasks/a/retry`);
    await muster.finished(id);
    expect([await idsOf('failed'), await idsOf('running')]).toEqual([[], []]);
    expect(await idsOf('completed')).toContain(id);

    await muster.delete(`/tasks/${id}`);
    expect(await muster.ports.records.query(keys.taskShelf('default', 'failed'))).toEqual([]);
  });

  it('a search reads a bounded share in each request, and its pages miss nothing', async () => {
    const { muster, counted, client } = await startFilled(0);
    for (let index = 0; index < 2 * MAX_PASSED_OVER; index++) {
      const created_at = new Date(Date.now() - index).toISOString();
      const row = { task_id: `task_${index}`, goal: 'Hay', status: 'completed', usage: NO_USAGE, created_at };
      const key = { partition: keys.tasks('default'), sort: `${created_at}#${row.task_id}` };
      await muster.ports.records.put({ ...key, version: 1, body: encodeRecord(row) });
    }

    const first = await counted('/tasks?search=complaints', /#tasks/);
    const found = [];
    for await (const { id } of client.iterateTasks({ search: 'complaints' })) found.unshift(id);

    expect(first).toMatchObject({ items: [], next_cursor: expect.any(String) });
    expect(first.rows).toBeLessThan(1.3 * MAX_PASSED_OVER);
    expect(found).toEqual(RARE.map((_, index) => seededId(index)));
  });

  it("spend is the same once past days are summed, and reads none of those days' rows", async () => {
    const { muster, counted } = await startFilled(60);
    const from = new Date(Date.now() - 5 * DAY_MS).toISOString().slice(0, 10);
    const reports = () =>
      Promise.all(['day', 'model', 'task'].map((by) => muster.get(`/spend?by=${by}&from=${from}`)));
    const before = await reports();

    muster.skip(2 * DAY_MS);
    await muster.tidy();
    const unswept = await counted(`/spend?from=${from}`, /#spend/);
    await muster.restart();
    await muster.tidy();

    expect(before[0].total.calls).toBe(63);
    expect(unswept.rows).toBeGreaterThan(0);
    expect(await reports()).toEqual(before.map((report) => ({ ...report, to: expect.any(String) })));
    expect(await counted(`/spend?from=${from}`, /#spend/)).toMatchObject({ rows: 0, total: before[0].total });
  });

  it('a read of many rows lets other work in between its pages', async () => {
    const { records } = (await startMuster(() => 'ok')).ports;
    for (let index = 0; index < 1_001; index++)
      await records.put({ partition: 'many', sort: String(index), version: 1, body: '{}' });
    const order = [];

    setImmediate(() => order.push('other work'));
    for await (const rows of eachPage(records, 'many')) order.push(rows.length);

    expect(order).toEqual([1_000, 'other work', 1]);
  });

  it("spend by task comes in pages, each with all of a task's days", async () => {
    const { muster, client } = await startFilled(0);
    const range = { from: '2020-01-01', to: '2020-01-03' };
    const usage = { ...NO_USAGE, calls: 1 };
    const callsOf = (index: number) => 1 + (index % 3);
    for (let index = 0; index < 1_200; index++) {
      for (let count = 1; count <= callsOf(index); count++) {
        const line = {
          day: `2020-01-0${count}`,
          task: seededId(index),
          agent: 'a',
          model: 'm',
          purse: 'project',
          usage,
        };
        const key = { partition: keys.spend('default'), sort: `${line.day}#${line.task}` };
        await muster.ports.records.put({ ...key, version: 1, body: encodeRecord({ lines: [line] }) });
      }
    }

    const page = await muster.get(`/spend?by=task&from=${range.from}&to=${range.to}`);
    const { items, total } = await client.getSpend({ by: 'task', ...range });

    expect(page.items).toHaveLength(200);
    expect(total.calls).toBe(2_400);
    expect(items.map(({ key, usage: { calls } }) => [key, calls])).toEqual(
      Array.from({ length: 1_200 }, (_, index) => [seededId(index), callsOf(index)]).sort(),
    );
  });
});
