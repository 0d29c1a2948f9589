import { describe, expect, it } from 'vitest';
import { MusterClient, type Activity, type ActivityQuery } from '../../clients/sdk/index.js';
import { spanPartitions, WINDOW_MS } from '../../shared/core/spans.js';
import { call, deferred, hang, planned, startMuster, step, turnOf } from '../support/muster.js';

type Muster = Awaited<ReturnType<typeof startMuster>>;

async function feedOf({ url, key }: Muster, query: ActivityQuery = {}) {
  const items: Activity[] = [];
  for await (const item of new MusterClient({ url, apiKey: key }).iterateActivity(query)) items.push(item);
  return items;
}

/** What the feed must be: every event of the tasks, newest first. */
async function mergedEvents(muster: Muster, ids: string[]): Promise<Activity[]> {
  const lists = ids.map(async (task_id) =>
    (await muster.events(task_id)).map((event) => ({ ...event, task_id })),
  );
  const order = ({ at, task_id, seq }: Activity) => `${at}${task_id}${String(seq).padStart(5, '0')}`;
  return (await Promise.all(lists)).flat().sort((a, b) => (order(a) < order(b) ? 1 : -1));
}

const indexOf = async ({ ports }: Muster) =>
  (await Promise.all(spanPartitions('default').map((name) => ports.records.query(name)))).flat();

describe('the activity feed', () => {
  it('merges tasks that overlap, run long, or lose their index to a crash, at any size of page', async () => {
    const reply = deferred<string>();
    const muster = await startMuster((request) => {
      if (request.subtask === 'slow') return reply.promise;
      return request.subtask === 'stuck' ? hang(request) : 'ok';
    });
    const start = async (subtasks: object[]) => (await muster.post('/tasks', planned(subtasks))).id as string;
    const chain = Array.from({ length: 55 }, (_, n) => step(`s${n}`, n ? [`s${n - 1}`] : []));
    const [slow, stuck] = [
      await start([step('slow', [], { agent: 'research' })]),
      await start([step('stuck')]),
    ];
    const quick = await Promise.all([start(chain), start([step('a'), step('b')])]);
    await Promise.all(quick.map(muster.finished));
    muster.skip(WINDOW_MS);
    muster.failWrites(({ body }) => body.includes('has_ended'));
    const unsealed = await muster.run(planned([step('a')]));
    await expect.poll(() => muster.errors).not.toEqual([]);
    muster.failWrites(() => false);
    muster.errors.length = 0;
    reply.resolve('ok');
    await muster.finished(slow);

    const all = await mergedEvents(muster, [slow, stuck, unsealed.id, ...quick]);
    for (const limit of [13, 1_000]) expect(await feedOf(muster, { limit })).toEqual(all);
    expect(await feedOf(muster, { agent: 'research', limit: 1 })).toEqual(
      all.filter(({ agent }) => agent === 'research'),
    );
    expect(await feedOf(muster, { task_id: quick[0], type: 'subtask.started', limit: 20 })).toEqual(
      all.filter(({ task_id, type }) => task_id === quick[0] && type === 'subtask.started'),
    );
    const since = unsealed.created_at;
    expect(await feedOf(muster, { since })).toEqual(all.filter(({ at }) => at >= since));
    expect((await indexOf(muster)).length).toBeLessThan(all.length / 15);
    await muster.post(`/tasks/${stuck}/cancel`);
  });

  it('keeps an event under the agent that had the subtask then', async () => {
    const muster = await startMuster((request) => {
      if (request.subtask === 'ask' && turnOf(request) === 0) return call('escalate', { question: 'Well?' });
      return request.subtask === 'a' && request.agent === 'research' ? { status: 401, json: {} } : 'ok';
    });
    const { id } = await muster.run(planned([step('a', [], { agent: 'research' }), step('ask')]));
    await muster.post(`/tasks/${id}/plan`, { subtasks: [step('a')] });
    await muster.until(id, ({ subtasks }) => subtasks[0].status === 'completed');

    const items = await feedOf(muster, { type: 'subtask.failed,subtask.completed,task.created' });

    expect(items.map(({ type, agent }) => `${type} ${agent}`)).toEqual([
      'subtask.completed analysis',
      'subtask.failed research',
      'task.created null',
    ]);
  });

  it('ends a page early rather than search a long index, and goes on from there', async () => {
    const muster = await startMuster(() => 'ok');
    const wanted = await muster.run(planned([step('a', [], { agent: 'research' })]));
    const { id } = await muster.run(planned([step('a')]));
    const row = (await indexOf(muster)).findLast(
      ({ body }) => body.includes(id) && body.includes('has_ended'),
    )!;
    for (let n = 1; n <= 2_500; n++) {
      const to_ms = JSON.parse(row.body).to_ms + n;
      const body = JSON.stringify({ ...JSON.parse(row.body), to_ms });
      await muster.ports.records.put({ ...row, sort: `${new Date(to_ms).toISOString()}#copy`, body });
    }
    muster.skip(WINDOW_MS);

    expect(await muster.get('/activity?agent=research')).toEqual({
      items: [],
      next_cursor: expect.any(String),
    });
    expect(await feedOf(muster, { agent: 'research', type: 'subtask.completed' })).toMatchObject([
      { task_id: wanted.id },
    ]);
    for (const query of ['cursor=e30', 'cursor=AAAA', 'type=*', 'since=yesterday', 'task=x'])
      expect((await muster.request('GET', `/activity?${query}`)).status, query).toBe(400);
  });

  it('keeps an archived task, drops a deleted one at once, and erases its index', async () => {
    const muster = await startMuster(() => 'ok');
    const [kept, deleted] = [await muster.run(planned([step('a')])), await muster.run(planned([step('a')]))];
    const events = await mergedEvents(muster, [kept.id]);
    await muster.put('/project/retention', { archive_after_days: 0 });

    await muster.delete(`/tasks/${deleted.id}`);
    expect(await feedOf(muster)).toEqual(events);
    muster.skip(3_600_000);
    await muster.tidy();

    expect(await muster.ports.ledger.read({ project: 'default', task_id: kept.id }, 0)).toHaveLength(1);
    expect(await feedOf(muster)).toEqual(events);
    expect(JSON.stringify(await indexOf(muster))).not.toContain(deleted.id);
  });
});
