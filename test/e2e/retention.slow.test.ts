import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  download,
  hang,
  planned,
  startMuster,
  statuses,
  step,
  turnOf,
  write,
} from '../support/muster.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** Long enough to be a blob of its own, and the second to be a file beside the database. */
const text = (word: string) => `${word} `.repeat(100);
const longText = (word: string) => `${word} `.repeat(40_000);

async function startWriter() {
  const muster = await startMuster((request) => {
    const word = /Say (\w+)/.exec(request.body.messages[1].content)?.[1] ?? 'ok';
    if (request.agent === 'reviewer') return APPROVE;
    if (request.subtask === 'stuck') return hang(request);
    if (request.subtask === 'ask' && turnOf(request) === 0)
      return call('escalate', { question: `Why ${word}?` });
    if (request.subtask !== 'write' || turnOf(request) > 0) return text(word);
    return write({ 'small.md': text(`${word}-small`), 'large.md': longText(word) });
  });
  const request = (word: string, more: object[] = []) =>
    planned([step('write', [], { agent: 'code' }), step('then', ['write']), ...more], {
      goal: `Say ${word}`,
      files: [{ path: 'shared.md', content: text('shared') }],
    });

  /** All that the API shows of a task, from a process that has nothing cached. */
  async function everythingOf(id: string) {
    await muster.restart();
    const task = await muster.get(`/tasks/${id}`);
    const parts = task.subtasks.flatMap((subtask: any) => [
      `/tasks/${id}/subtasks/${subtask.id}`,
      `/tasks/${id}/subtasks/${subtask.id}/file?path=shared.md`,
      `/tasks/${id}/executions/${subtask.execution_id}`,
    ]);
    return {
      task: {
        ...task,
        result: { ...task.result, package_url: null },
        package: { ...task.package, url: null },
      },
      files: (await download(task)).files,
      parts: await Promise.all(
        [...parts, `/tasks/${id}/events`, `/tasks/${id}/events?after=9&limit=3`].map(muster.get),
      ),
    };
  }

  async function rowCounts() {
    await muster.restart();
    const database = new DatabaseSync(join(muster.dataDir, 'muster.db'), { readOnly: true });
    const count = (from: string) =>
      (database.prepare(`SELECT count(*) AS n FROM ${from}`).get() as { n: number }).n;
    const counts = {
      commits: count('ledger'),
      steps: count("records WHERE partition LIKE '%#j'"),
      blobs: count('blobs'),
      others:
        count(
          "records WHERE partition NOT LIKE '#%' AND partition NOT IN ('default#audit', 'default#spend', 'default#endpoints', 'default#janitor')",
        ) + count('counters'),
    };
    database.close();
    return counts;
  }

  function diskHas(word: string) {
    const forms = [word, ...[word, `${word}-small`].map((each) => deflateRawSync(text(each), { level: 1 }))];
    const files = readdirSync(muster.dataDir, { recursive: true, withFileTypes: true });
    return files.some(
      (file) =>
        file.isFile() &&
        file.name !== 'muster.lock' &&
        forms.some((form) => readFileSync(join(file.parentPath, file.name)).includes(form)),
    );
  }

  const tidyAfter = (ms: number) => (muster.skip(ms), muster.tidy());
  const retain = (retention: object) => muster.request('PUT', '/project/retention', retention);
  return { muster, request, everythingOf, rowCounts, diskHas, tidyAfter, retain };
}

describe('archiving', () => {
  it('waits for its time, empties the ledger and journals, and leaves everything readable', async () => {
    const { muster, request, everythingOf, rowCounts, tidyAfter, retain } = await startWriter();
    const { id } = await muster.run(request('apple'));
    const before = await everythingOf(id);
    await retain({ archive_after_days: 30 });

    await tidyAfter(29 * DAY_MS);
    expect((await rowCounts()).commits).toBeGreaterThan(5);
    await tidyAfter(2 * DAY_MS);

    expect(await rowCounts()).toMatchObject({ commits: 1, steps: 0 });
    expect(await everythingOf(id)).toEqual(before);
    await tidyAfter(20 * DAY_MS);
    expect(await everythingOf(id)).toEqual(before);
  });

  it('lets the task be repeated by its key, forked, rolled back and archived again, at no new cost', async () => {
    const { muster, request, rowCounts, tidyAfter, retain } = await startWriter();
    const submit = async () =>
      (await muster.request('POST', '/tasks', request('apple'), { 'idempotency-key': 'k' })).body;
    const { id } = await muster.settled((await submit()).id);
    await retain({ archive_after_days: 1 });
    await tidyAfter(2 * DAY_MS);
    await muster.restart();

    expect(await submit()).toMatchObject({ id, status: 'completed' });
    const fork = await muster.post(`/tasks/${id}/subtasks/write/fork`);
    await muster.post(`/tasks/${id}/subtasks/write/rollback`);
    await muster.post(`/tasks/${id}/resume`);

    for (const task of [id, fork.id])
      expect(await muster.settled(task)).toMatchObject({ status: 'completed' });
    expect(muster.callsOf('write')).toHaveLength(2);
    const { executions } = await muster.get(`/tasks/${id}/subtasks/then`);
    const events = await muster.events(id);
    await tidyAfter(2 * DAY_MS);
    expect(await rowCounts()).toMatchObject({ commits: 2, steps: 0 });
    expect(await muster.events(id)).toEqual(events);
    expect((await muster.get(`/tasks/${id}/executions/${executions[0].id}`)).steps).toHaveLength(2);
    expect((await download(await muster.get(`/tasks/${fork.id}`))).files['large.md']).toBe(longText('apple'));
  });
});

describe('collecting blobs', () => {
  it('keeps an archive that a janitor wrote just before it was cut off', async () => {
    const { muster, request, everythingOf, tidyAfter, retain } = await startWriter();
    const { id } = await muster.run(request('apple'));
    const before = await everythingOf(id);
    await tidyAfter(2 * DAY_MS);
    await retain({ archive_after_days: 1 });

    muster.failWrites(({ partition }) => partition.endsWith('#inventories'));
    await expect(tidyAfter(HOUR_MS)).rejects.toThrow('failed');
    muster.errors.length = 0;
    muster.failWrites(() => false);
    await retain({});
    await tidyAfter(2 * DAY_MS);

    expect(await everythingOf(id)).toEqual(before);
  });
});

describe('deleting a task', () => {
  it('hides it at once, and in the end leaves nothing of it but its spend and the audit log', async () => {
    const { muster, request, rowCounts, diskHas, tidyAfter } = await startWriter();
    const { id, open_escalations } = await muster.run(request('apple', [step('ask')]));
    await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'Because of apple.' });
    const { usage } = await muster.settled(id);
    expect(diskHas('apple')).toBe(true);

    expect((await muster.request('DELETE', `/tasks/${id}`)).body).toEqual({ id, deleted: true });

    for (const path of [`/tasks/${id}`, `/tasks/${id}/events`, `/escalations/${open_escalations[0].id}`])
      expect((await muster.request('GET', path)).status).toBe(404);
    expect([(await muster.get('/tasks')).items, (await muster.get('/escalations')).items]).toEqual([[], []]);
    expect((await muster.get('/spend')).total).toEqual(usage);
    await expect.poll(() => muster.published.at(-1)?.type).toBe('task.deleted');
    await tidyAfter(2 * DAY_MS);
    expect(diskHas('apple')).toBe(false);
    expect((await muster.request('GET', `/tasks/${id}`)).status).toBe(404);
    await tidyAfter(16 * DAY_MS);
    expect(await rowCounts()).toEqual({ commits: 0, steps: 0, blobs: 0, others: 0 });
  });

  it('keeps what a fork, a finished task and a waiting one share with it', async () => {
    const { muster, request, everythingOf, diskHas, tidyAfter } = await startWriter();
    const [source, other] = [await muster.run(request('apple')), await muster.run(request('pear'))];
    const doomed = await muster.run(request('plum'));
    const fork = await muster.post(`/tasks/${source.id}/subtasks/write/fork`, { paused: true });
    const before = await everythingOf(other.id);

    for (const { id } of [source, doomed]) await muster.request('DELETE', `/tasks/${id}`);
    await tidyAfter(2 * DAY_MS);
    await tidyAfter(2 * DAY_MS);

    expect(diskHas('plum')).toBe(false);
    expect(await everythingOf(other.id)).toEqual(before);
    await muster.post(`/tasks/${fork.id}/resume`);
    expect((await download(await muster.settled(fork.id))).files).toEqual({
      'shared.md': text('shared'),
      'small.md': text('apple-small'),
      'large.md': longText('apple'),
    });
  });

  it('is refused while it runs, and its idempotency key starts nothing afterwards', async () => {
    const { muster, tidyAfter } = await startWriter();
    const submit = () =>
      muster.request('POST', '/tasks', planned([step('stuck')]), { 'idempotency-key': 'k' });
    const { id } = (await submit()).body;
    await muster.until(id, (task) => statuses(task).stuck === 'running');
    const remove = async () => (await muster.request('DELETE', `/tasks/${id}`)).body;

    expect(await remove()).toMatchObject({ status: 409, detail: expect.stringContaining('is running') });
    await muster.post(`/tasks/${id}/cancel`);
    await expect.poll(remove, { timeout: 10_000 }).toMatchObject({ deleted: true });

    expect((await submit()).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('was deleted'),
    });
    await tidyAfter(HOUR_MS);
    expect((await submit()).status).toBe(409);
  });

  it('frees its idempotency key only after the last chore that could harm a new task', async () => {
    const { muster, request, tidyAfter, retain } = await startWriter();
    const submit = () => muster.request('POST', '/tasks', request('apple'), { 'idempotency-key': 'k' });
    const { id } = await muster.settled((await submit()).body.id);
    await retain({ archive_after_days: 1 });
    await tidyAfter(2 * DAY_MS);
    await retain({});
    await tidyAfter(14 * DAY_MS);
    await muster.request('DELETE', `/tasks/${id}`);

    for (const days of [1, 1, 13]) await tidyAfter(days * DAY_MS);
    expect((await submit()).status).toBe(409);
    await tidyAfter(2 * DAY_MS);
    // The queues' deduplication goes by the real clock.
    await muster.restart();
    const again = await muster.settled((await submit()).body.id);
    await tidyAfter(20 * DAY_MS);

    expect(
      (await muster.get(`/tasks/${id}/executions/${again.subtasks[1].execution_id}`)).steps,
    ).toHaveLength(2);
  });

  it('follows from the retention of its own project, and only once it has finished', async () => {
    const { muster, request, diskHas, tidyAfter, retain } = await startWriter();
    const { key } = await muster.post('/projects', { name: 'other' });
    const asOther = { authorization: `Bearer ${key.secret}` };
    const theirs = (await muster.request('POST', '/tasks', planned([step('a')]), asOther)).body;
    await muster.run(request('apple'));
    const waiting = await muster.post('/tasks', planned([step('a')], { paused: true }));
    expect((await retain({ archive_after_days: -1 })).status).toBe(400);
    await retain({ archive_after_days: 1, delete_after_days: 7 });

    for (const days of [2, 6, 1]) await tidyAfter(days * DAY_MS);

    expect((await muster.get('/tasks')).items.map(({ id }: any) => id)).toEqual([waiting.id]);
    expect(diskHas('apple')).toBe(false);
    expect((await muster.request('GET', `/tasks/${theirs.id}`, undefined, asOther)).body.status).toBe(
      'completed',
    );
  });
});
