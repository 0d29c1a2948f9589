import { describe, expect, it } from 'vitest';
import { author, cached, cacheOf } from '../cache/support.js';
import { call, download, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('the caches and the export', () => {
  it('repeat a task with no model call, export its conversations, and forget a task that is deleted', async () => {
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const muster = await startJourney((request) =>
      request.subtask === 'design' ? `Sign in with ${token}.` : author(request),
    );
    const body = planned([cached('design'), cached('write', ['design'], { agent: 'code' })]);
    const first = await muster.run(body);
    const calls = muster.model.requests.length;

    const second = await muster.run(body);

    const { files, manifest } = await download(second);
    expect(muster.model.requests).toHaveLength(calls);
    expect(files).toEqual({ 'notes.md': '# Notes\n' });
    expect(manifest.review).toMatchObject({ verdict: 'approve', reused: true });
    expect(await cacheOf(muster, 'subtasks')).toMatchObject({ entries: 3, saved: { hits: 3, tokens: 60 } });
    const { items } = await muster.get('/training-examples?released=true');
    expect(items.map(({ metadata }: any) => metadata.agent)).toEqual(['analysis', 'code', 'reviewer']);
    expect(items[0].messages.at(-1).content).toBe('Sign in with [redacted GITHUB_TOKEN].');

    await muster.delete(`/tasks/${first.id}`);
    expect((await cacheOf(muster, 'subtasks')).entries).toBe(0);
  });

  it('serve a page and a response that the project has asked to keep, until they are cleared', async () => {
    const muster = await startJourney((request) => {
      if (request.path === '/page') return { status: 200, json: 'The page.' };
      return turnOf(request) === 0 ? call('fetch_url', { url: `${muster.host.modelOrigin}/page` }) : 'Read.';
    });
    await muster.put('/cache', { pages: { enabled: true }, responses: { enabled: true } });
    const body = planned([step('read', [], { agent: 'research' })]);
    await muster.run(body);

    const second = await muster.run(body);
    expect(muster.model.requests).toHaveLength(3);
    expect(second.cache_saved).toMatchObject({ hits: 3, tokens: 30 });

    await muster.delete('/cache');
    await muster.run(body);
    expect(muster.model.requests).toHaveLength(6);
  });
});
