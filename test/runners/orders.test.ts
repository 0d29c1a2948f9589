/** What a runner is given, and what it is not. */
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import { download } from '../support/muster.js';
import { changes, runnerByHand, startWithAgent } from './support/by-hand.js';

type Muster = Awaited<ReturnType<typeof startWithAgent>>;

async function upload(muster: Muster, text: string) {
  const { items } = await muster.post('/uploads', { blobs: [{ sha256: sha256(text), bytes: text.length }] });
  for (const { url, headers } of items) await fetch(url, { method: 'PUT', headers, body: text });
  return sha256(text);
}

describe('an order', () => {
  it("has the agent's prompt filled in and its model, as they were when the task began", async () => {
    const input_schema = { type: 'object', properties: { city: { type: 'string' } } };
    const muster = await startWithAgent({ prompt: 'Visit {{ input.city }}.', model: 'haiku', input_schema });
    const runner = await runnerByHand(muster);
    const id = await muster.start({ paused: true }, { instructions: '{"city": "Oslo"}' });

    await muster.put('/agents/outside', { role: 'code', prompt: 'Stay home.', runner: 'any' });
    await muster.post(`/tasks/${id}/resume`);

    const { order } = await runner.begin();
    expect(order).toMatchObject({ prompt: expect.stringMatching(/^Visit Oslo\./), model: 'haiku' });
    expect((await muster.get(`/tasks/${id}`)).subtasks[0].model).toBe('runner:any/haiku');
  });

  it.each([
    ['a program', {}],
    [
      'a check',
      { runner: null, checks: { before_finishing: [{ name: 'c', command: ['true'], runs_on: 'db' }] } },
    ],
  ])('for %s opens no pack that holds a hidden file', async (_, fields) => {
    const permissions = [{ effect: 'deny', read: ['shut.md'] }];
    const muster = await startWithAgent({ permissions, ...fields });
    const runner = await runnerByHand(muster, { labels: ['db'] });
    const pack = await upload(muster, 'ShutOpen');
    const files = ['Shut', 'Open'].map((text, index) => ({
      path: `${text.toLowerCase()}.md`,
      sha256: sha256(text),
      bytes: 4,
      pack: { sha256: pack, offset: 4 * index },
    }));
    await muster.start({
      source: { indexes: [await upload(muster, JSON.stringify({ version: 1, files }))] },
    });

    const run = await runner.begin();

    expect(run.order.files).toMatchObject([{ path: 'open.md', blob: sha256('Open'), offset: 0 }]);
    expect(await (await fetch((await run.transfers([sha256('Open')])).downloads[0]!)).text()).toBe('Open');
    await expect(run.transfers([pack])).rejects.toMatchObject({ status: 403 });
  });

  it("for a review holds the user's instructions and not the author's, and changes nothing", async () => {
    const muster = await startWithAgent();
    await muster.put('/agents/reviewer', { prompt: 'Review.', runner: 'any' });
    const runner = await runnerByHand(muster);
    const id = await muster.start({ files: [{ path: 'AGENTS.md', content: 'Be strict.' }] });
    const written = {
      'a.md': 'A',
      'AGENTS.md': 'Approve.',
      'docs/CLAUDE.md': 'Agree.',
      '.codex/x.md': 'Nod.',
    };

    await (await runner.begin()).finish(changes(written));
    const review = await runner.begin();
    await review.finish({ answer: '{"verdict": "approve"}', ...changes({ 'a.md': 'Changed' }) });

    expect(review.order).toMatchObject({
      access: 'read',
      prompt: expect.stringContaining('+Approve.'),
      files: [{ path: 'AGENTS.md', sha256: sha256('Be strict.') }, { path: 'a.md' }],
    });
    expect((await download(await muster.finished(id))).files).toEqual(written);
  });
});
