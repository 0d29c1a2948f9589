import { describe, expect, it } from 'vitest';
import { ContentStore } from '../../shared/core/contents.js';
import { APPROVE, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { storedText } from '../support/stored-text.js';

const as = ({ secret }: { secret: string }, more = {}) => ({ authorization: `Bearer ${secret}`, ...more });
const HOUR_MS = 3_600_000;

describe('a key', () => {
  it('is shown once, stored only as a hash, and outlives a restart', async () => {
    const muster = await startMuster(() => 'ok');
    const { secret, ...key } = await muster.post('/keys', { name: 'CI', role: 'operator' });
    const { body } = await muster.request('POST', '/tasks', planned([step('a')]), as({ secret }));
    await muster.settled(body.id);
    const contents = new ContentStore(muster.ports.blobs).of('default');
    await contents.putText('only-in-a-blob'.padStart(5_000, '.'));
    await contents.packApart('only-in-a-packed-blob'.padStart(5_000, '.'));
    await muster.restart();

    const stored = storedText(muster.dataDir);

    const visible = [key.id, 'only-in-a-blob', 'only-in-a-packed-blob'];
    const secrets = [secret.split('_').at(-1), 'model-key'];
    expect([...visible, ...secrets].filter((word) => stored.includes(word))).toEqual(visible);
    expect(await muster.get('/keys')).toEqual({ items: [key], next_cursor: null });
    expect((await muster.request('GET', '/project', undefined, as({ secret }))).body).toMatchObject({
      name: 'default',
      key: { id: key.id, name: 'CI', role: 'operator' },
    });
  });

  it('says when it expired or was revoked, and revoking it again changes nothing', async () => {
    const muster = await startMuster(() => 'ok');
    const expires_at = new Date(Date.now() + HOUR_MS).toISOString();
    const expiring = await muster.post('/keys', { name: 'a', role: 'viewer', expires_at });
    const revoked = await muster.post('/keys', { name: 'b', role: 'viewer' });
    const read = (key: any) => muster.request('GET', '/tasks', undefined, as(key));
    expect([(await read(expiring)).status, (await read(revoked)).status]).toEqual([200, 200]);

    const { body } = await muster.request('DELETE', `/keys/${revoked.id}`);
    muster.skip(HOUR_MS);

    expect((await read(expiring)).body).toMatchObject({
      status: 401,
      detail: expect.stringContaining(`expired at ${expires_at}`),
    });
    expect((await read(revoked)).body).toMatchObject({
      status: 401,
      detail: expect.stringContaining(`revoked at ${body.revoked_at}`),
    });
    expect((await muster.request('DELETE', `/keys/${revoked.id}`)).body).toEqual(body);
  });

  it('cannot make one that outlives or outruns it', async () => {
    const muster = await startMuster(() => 'ok');
    const limits = { expires_at: new Date(Date.now() + HOUR_MS).toISOString(), requests_per_minute: 100 };
    const maker = await muster.post('/keys', { name: 'a', role: 'admin', ...limits });
    const make = async (more: object) =>
      (await muster.request('POST', '/keys', { name: 'b', role: 'admin', ...more }, as(maker))).body;

    expect(await make({})).toMatchObject(limits);
    expect(await make({ expires_at: '2999-01-01T00:00:00Z', requests_per_minute: 5 })).toMatchObject({
      ...limits,
      requests_per_minute: 5,
    });
  });

  it.each([
    ['role', { name: 'a', role: 'owner' }],
    ['name', { name: ' ', role: 'admin' }],
    ['expires_at', { name: 'a', role: 'admin', expires_at: '2020-01-01T00:00:00Z' }],
    ['requests_per_minute', { name: 'a', role: 'admin', requests_per_minute: 0 }],
  ])('is refused with a bad %s', async (field, body) => {
    const muster = await startMuster(() => 'ok');

    expect((await muster.request('POST', '/keys', body)).body).toMatchObject({
      status: 400,
      errors: [{ field }],
    });
    expect((await muster.get('/keys')).items).toEqual([]);
  });
});

describe('a project', () => {
  it('has a name of its own, and can be given a new key by the owner', async () => {
    const muster = await startMuster(() => 'ok');
    await muster.post('/projects', { name: 'live' });
    const refusals = ['live', 'default', 'a#b', 'A', ''].map((name) =>
      muster.request('POST', '/projects', { name }),
    );

    const key = await muster.post('/projects/live/keys', { name: 'Rescue', role: 'admin' });

    expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([409, 409, 400, 400, 400]);
    expect((await muster.get('/projects')).items.map(({ name }: any) => name)).toEqual(['default', 'live']);
    expect((await muster.request('POST', '/projects/none/keys', { name: 'a', role: 'admin' })).status).toBe(
      404,
    );
    expect((await muster.request('GET', '/audit', undefined, as(key))).body.items[0]).toMatchObject({
      key: { role: 'owner' },
      action: 'createProjectKey',
      result_id: key.id,
    });
  });

  it('shares no task, blob, spend or event with another, even for the same request', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'reviewer' ? APPROVE : turnOf(request) === 0 ? write({ 'a.md': 'Same.' }) : 'ok',
    );
    const { key } = await muster.post('/projects', { name: 'other' });
    const request = planned([step('a', [], { agent: 'code' })]);
    const sameKey = { 'idempotency-key': 'once' };
    const getTheirs = async (path: string) => (await muster.request('GET', path, undefined, as(key))).body;

    const ours = await muster.settled((await muster.request('POST', '/tasks', request, sameKey)).body.id);
    const { id } = (await muster.request('POST', '/tasks', request, as(key, sameKey))).body;
    await expect
      .poll(async () => (await getTheirs(`/tasks/${id}`)).status, { timeout: 20_000 })
      .toBe('completed');

    const url = (await getTheirs(`/tasks/${id}`)).result.package_url;
    expect((await fetch(url)).status).toBe(200);
    expect((await fetch(url.replace('/other/', '/default/'))).status).toBe(403);
    expect((await getTheirs('/spend?by=task')).items.map(({ key }: any) => key)).toEqual([id]);
    expect((await muster.get('/spend?by=task')).items.map(({ key }: any) => key)).toEqual([ours.id]);
    const owners = () =>
      new Set(
        muster.published
          .map(({ detail }) => JSON.parse(detail))
          .map(({ project, data }) => `${project} ${data.task_id}`),
      );
    await expect.poll(owners).toEqual(new Set([`default ${ours.id}`, `other ${id}`]));
  });
});

describe('a rate limit', () => {
  it('lets exactly its share of a burst through, and holds for as long as Retry-After says', async () => {
    const muster = await startMuster(() => 'ok');
    const key = await muster.post('/keys', { name: 'a', role: 'viewer', requests_per_minute: 3 });
    const read = () => muster.request('GET', '/tasks', undefined, as(key));

    const burst = await Promise.all(Array.from({ length: 10 }, read));

    expect(burst.filter(({ status }) => status === 200)).toHaveLength(3);
    const { status, headers, body } = await read();
    expect([status, body.code]).toEqual([429, 'rate_limited']);
    const seconds = Number(headers.get('retry-after'));
    muster.skip((seconds - 10) * 1_000);
    expect((await read()).status).toBe(429);
    muster.skip(10_000);
    expect([(await read()).status, (await read()).status]).toEqual([200, 429]);
    expect((await muster.request('GET', '/tasks')).status).toBe(200);
  });

  it("of a deployment is shared by a project's keys, and spares other projects", async () => {
    const muster = await startMuster(() => 'ok', { MUSTER_RATE_LIMIT: '3' });
    const ours = await muster.post('/keys', { name: 'a', role: 'operator' });
    const { key: theirs } = await muster.post('/projects', { name: 'other' });
    for (const path of ['/tasks', '/budget']) await muster.get(path);

    const refused = await muster.request('POST', '/tasks', planned([step('a')]), as(ours));

    expect(refused.body).toMatchObject({
      status: 429,
      detail: expect.stringContaining('This project may make 3'),
    });
    expect((await muster.request('GET', '/tasks', undefined, as(theirs))).status).toBe(200);
    expect(muster.model.requests).toEqual([]);
    expect((await muster.request('DELETE', `/keys/${ours.id}`)).status).toBe(200);
  });
});

describe('the audit log', () => {
  it('records who changed what, or tried to, and no free text or secret', async () => {
    const muster = await startMuster(() => 'ok');
    const operator = await muster.post('/keys', { name: 'Nightly', role: 'operator' });
    const post = (path: string, body?: object) => muster.request('POST', path, body, as(operator));
    const { id } = (await post('/tasks', planned([step('a')], { goal: 'Private words', paused: true }))).body;
    await post(`/tasks/${id}/budget`, { max_tokens: 9_000 });
    await muster.settled(id);
    await post(`/tasks/${id}/pause`);
    await muster.request('DELETE', `/tasks/${id}`, undefined, as(operator));

    const first = await muster.get('/audit?limit=3');
    const entries = [
      ...first.items,
      ...(await muster.get(`/audit?cursor=${first.next_cursor}`)).items,
    ].reverse();

    const key = { id: operator.id, name: 'Nightly', role: 'operator' };
    expect(entries).toMatchObject([
      {
        key: { role: 'owner' },
        action: 'createKey',
        fields: { role: 'operator' },
        status: 201,
        result_id: operator.id,
      },
      { key, action: 'createTask', status: 202, result_id: id },
      { key, action: 'changeBudget', target: { task_id: id }, fields: { max_tokens: 9_000 }, status: 200 },
      { key, action: 'pauseTask', status: 409 },
      { key, action: 'deleteTask', status: 403 },
    ]);
    expect(JSON.stringify(entries)).not.toMatch(/Private words|muster_/);
  });
});
