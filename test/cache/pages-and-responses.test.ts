import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { withinLimits, needsPromoting, type Entry } from '../../shared/cache/shelf.js';
import { call, lastMessage, planned, step, subtask, turnOf } from '../support/muster.js';
import { author, cacheOf, echo, startCaching } from './support.js';

/** A site, and an agent that fetches the path that its instructions name and answers with what it got. */
async function startFetching() {
  const asked: string[] = [];
  const site = createServer(({ url = '' }, response) => {
    asked.push(url);
    if (url === '/private') response.setHeader('cache-control', 'no-store');
    response.writeHead(url === '/broken' ? 500 : 200).end(url === '/large' ? 'x'.repeat(2_000) : `At ${url}`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
  const environment = { MUSTER_ALLOW_HOSTS: host };
  const muster = await startCaching((request) => {
    const [, path] = /Fetch (\S+)/.exec(request.body.messages[1].content)!;
    return turnOf(request) === 0 ? call('fetch_url', { url: `http://${host}${path}` }) : lastMessage(request);
  }, environment);
  const fetchIn = (path: string, agent = 'research', more = {}) =>
    muster.run(planned([step('a', [], { agent, instructions: `Fetch ${path}` })], more));
  return { muster, asked, fetchIn, environment };
}

describe('the page cache', () => {
  it('is off until it is turned on, drops the least recently used, and expires', async () => {
    const { muster, asked, fetchIn } = await startFetching();
    await fetchIn('/a');
    await muster.put('/cache', { pages: { enabled: true, max_entries: 2, max_age_seconds: 600 } });

    for (const path of ['/a', '/b', '/a', '/c', '/a', '/b']) await fetchIn(path);
    const hit = await fetchIn('/b');
    await fetchIn('/b', 'research', { cache: false });
    expect(await cacheOf(muster, 'pages')).toMatchObject({ entries: 2, misses: 4, saved: { hits: 3 } });
    muster.skip(601_000);
    await fetchIn('/b');

    expect(asked).toEqual(['/a', '/a', '/b', '/c', '/b', '/b', '/b']);
    expect(hit.result.output).toContain('At /b');
    expect(subtask(hit, 'a').cache).toMatchObject({ status: null, saved: { hits: 1, tokens: 0 } });
  });

  it('holds no error, nothing that its server forbids, and nothing over its limit', async () => {
    const { muster, fetchIn } = await startFetching();
    await muster.put('/cache', { pages: { enabled: true, max_entries: 10, max_bytes: 1_024 } });

    for (const path of ['/broken', '/private', '/large']) await fetchIn(path);

    expect(await cacheOf(muster, 'pages')).toMatchObject({ entries: 0, misses: 3 });
  });

  it("gives nothing that an agent's permissions or the address guard would now refuse", async () => {
    const { muster, fetchIn, environment } = await startFetching();
    await muster.put('/cache', { pages: { enabled: true } });
    await muster.put('/agents/bound', {
      role: 'research',
      prompt: 'Fetch.',
      tools: ['fetch_url'],
      permissions: [{ effect: 'deny', tools: ['fetch_url'] }],
    });
    await fetchIn('/a');

    const denied = await fetchIn('/a', 'bound');
    environment.MUSTER_ALLOW_HOSTS = '';
    await muster.restart();

    expect(denied.result.output).toMatch(/^Error: .*fetch_url/);
    expect((await fetchIn('/a')).result.output).toContain('private or loopback address');
    expect(await cacheOf(muster, 'pages')).toMatchObject({ entries: 1, saved: { hits: 0 } });
  });
});

describe('the response cache', () => {
  it('answers the same prompts for nothing, with their tools really run, but never for the reviewer', async () => {
    const muster = await startCaching(author);
    await muster.put('/cache', { responses: { enabled: true } });
    const body = planned([step('write', [], { agent: 'code' })]);
    await muster.run(body);

    const task = await muster.run(body);

    const { execution_id, cache } = subtask(task, 'write');
    const { steps } = await muster.get(`/tasks/${task.id}/executions/${execution_id}`);
    expect(muster.callersIn(task)).toEqual(['_review-1']);
    expect(task.usage).toMatchObject({ calls: 1, input_tokens: 10 });
    expect(cache.saved).toMatchObject({ hits: 2, tokens: 30 });
    expect(steps.slice(1, 4)).toMatchObject([
      { type: 'model_call', cached: true, usage: { input_tokens: 0 } },
      { type: 'tool_result', files: ['notes.md'] },
      { type: 'model_call', cached: true, text: 'Written.' },
    ]);
    expect(await cacheOf(muster, 'responses')).toMatchObject({ entries: 2, misses: 2, saved: { hits: 2 } });
  });

  it('keeps nothing of an attempt that failed, and feeds nothing to one that a person has undone', async () => {
    let isUseless = true;
    const muster = await startCaching((request) => (isUseless ? ' ' : echo(request)));
    await muster.put('/cache', { responses: { enabled: true } });
    const body = planned([step('a', [], { max_attempts: 1 }), step('b', ['a'])]);
    expect((await muster.run(body)).status).toBe('failed');
    expect((await cacheOf(muster, 'responses')).entries).toBe(0);
    isUseless = false;
    await muster.run(body);
    const { id, usage } = await muster.run(body);
    expect(usage.calls).toBe(0);

    await muster.post(`/tasks/${id}/subtasks/a/rollback`);
    await muster.post(`/tasks/${id}/resume`);

    expect(muster.callersIn(await muster.finished(id))).toEqual(['b']);
  });
});

describe("the caches' settings", () => {
  it('keep what is not named, refuse what is out of range, and clear by kind', async () => {
    const muster = await startCaching(echo);
    await muster.put('/cache', { responses: { enabled: true } });
    await muster.put('/cache', { responses: { max_age_seconds: 60 } });
    await muster.run(planned([step('a', [], { cache: true })]));
    const entriesIn = ({ items }: any) => items.map(({ entries }: any) => entries);

    const refused = await muster.request('PUT', '/cache', { pages: { max_entries: 0, ttl: 5 } });

    expect(refused.status).toBe(400);
    expect(refused.body.detail).toMatch(/pages\.max_entries/);
    expect((await muster.request('DELETE', '/cache?kind=page')).status).toBe(400);
    expect(entriesIn(await muster.get('/cache'))).toEqual([1, 0, 1]);
    expect(entriesIn(await muster.delete('/cache?kind=subtasks'))).toEqual([0, 0, 1]);
    expect(entriesIn(await muster.put('/cache', { responses: { enabled: false } }))).toEqual([0, 0, 0]);
  });
});

describe('a shelf', () => {
  const entries = [400, 400, 400, 100].map(
    (bytes, key) => ({ key: String(key), bytes, stored_ms: 0 }) as Entry,
  );

  it('keeps to its share of the bytes', () => {
    const limits = { enabled: true, max_entries: 128, max_bytes: 2_000, max_age_seconds: 1 };

    expect(withinLimits(entries, limits, 0)).toEqual(entries.slice(1));
  });

  it('is not written for a hit on what was used last', () => {
    expect(entries.map((entry) => needsPromoting(entries, entry))).toEqual([true, true, true, false]);
  });
});
