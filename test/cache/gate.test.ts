import { describe, expect, it } from 'vitest';
import { verifyPackage } from '../../shared/packages/verify.js';
import { APPROVE, call, download, planned, step, subtask, turnOf, write } from '../support/muster.js';
import { CHECKS, SUM, TEST } from '../support/sum-project.js';
import { author, cached, cacheOf, startCaching, WRITING } from './support.js';

const DAY_MS = 86_400_000;
const REJECT = JSON.stringify({ verdict: 'request_changes', findings: [{ path: null, message: 'No.' }] });

describe('cached work that wrote files', () => {
  it('is released again with no model call: its checks run, and its approval says that it is reused', async () => {
    const muster = await startCaching((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      const moves = [
        write({ 'sum.mjs': SUM }),
        call('delete_file', { path: 'old.md' }),
        call('hand_off', { decisions: ['Plain addition.'] }),
      ];
      return moves[turnOf(request)] ?? 'Written.';
    });
    const body = { ...WRITING, files: [TEST, { path: 'old.md', content: 'Old.' }], checks: CHECKS };
    const first = await muster.run(body);

    const second = await muster.run(body);

    const [before, after] = [await download(first), await download(second)];
    expect(muster.callersIn(second)).toEqual([]);
    expect(after.files).toEqual({ [TEST.path]: TEST.content, 'sum.mjs': SUM });
    expect(before.manifest.review.reused).toBeUndefined();
    expect(after.manifest.review).toEqual({ ...before.manifest.review, reused: true });
    expect(after.manifest).toMatchObject({ assurance: 'user_checks', models: ['test-model'] });
    await expect(verifyPackage(after.zip)).resolves.toBeDefined();
    expect(second.usage.calls).toBe(0);
    const validation = `/tasks/${second.id}/executions/${subtask(second, '_validate-1').execution_id}`;
    expect((await muster.get(validation)).steps).toContainEqual(expect.objectContaining({ type: 'check' }));
    expect((await muster.get(`/tasks/${second.id}/subtasks/write`)).handoff.decisions).toEqual([
      'Plain addition.',
    ]);
    expect((await muster.events(second.id)).find(({ type }) => type === 'gate.reviewed').data.reused).toBe(
      true,
    );
  });

  it('is reviewed afresh for other files, by another reviewer, or beside an author that is not cached', async () => {
    const muster = await startCaching((request) =>
      request.subtask === 'more' && turnOf(request) === 0
        ? write({ 'more.md': request.body.messages[1].content.includes('Do less') ? 'Less.' : 'More.' })
        : author(request),
    );
    const both = (more: object) =>
      planned([cached('write', [], { agent: 'code' }), step('more', [], { agent: 'code', ...more })]);
    const first = await muster.run(both({ cache: true }));

    expect(await muster.callers(both({ cache: true, instructions: 'Do less.' }))).toEqual([
      '_review-1',
      'more',
    ]);
    expect(await muster.callers(both({}))).toEqual(['_review-1', 'more']);
    await muster.put('/agents/reviewer', { role: 'reviewer', prompt: 'Be strict.' });
    expect(await muster.callers(both({ cache: true }))).toEqual(['_review-1']);

    await muster.put('/templates/title_evidence', { text: 'Proof' });
    const reworded = await muster.run(both({ cache: true }));
    await muster.put('/templates/title_evidence', { text: 'What was seen' });
    const reviews = [first, reworded, await muster.run(both({ cache: true }))].map(download);
    const hashes = (await Promise.all(reviews)).map(({ manifest }) => manifest.review.reviewer_sha256);
    expect(new Set(hashes).size).toBe(3);
  });

  it('is not served before its task has passed the gate, nor once a person has rejected it', async () => {
    const muster = await startCaching(author);
    const held = { ...WRITING, approvals: ['package'] };
    const waiting = await muster.run(held);
    expect(await muster.callers(WRITING)).toEqual(['_review-1', 'write']);
    const reusing = await muster.run(held);
    expect(muster.callersIn(reusing)).toEqual([]);

    await muster.post(`/escalations/${reusing.open_escalations[0].id}/resolve`, { answer: 'reject' });
    await muster.post(`/escalations/${waiting.open_escalations[0].id}/resolve`, { answer: 'approve' });
    await muster.finished(waiting.id);

    expect(await muster.callers(WRITING)).toEqual(['_review-1', 'write']);
  });

  it('goes when a person rates its task poorly', async () => {
    const muster = await startCaching(author);
    const { id } = await muster.run(WRITING);

    await muster.post(`/tasks/${id}/rate`, { score: 3 });
    expect((await cacheOf(muster, 'subtasks')).entries).toBe(2);
    await muster.post(`/tasks/${id}/rate`, { score: 2 });

    expect((await cacheOf(muster, 'subtasks')).entries).toBe(0);
  });

  it('is dropped if the gate sends it back, while the text before it stays', async () => {
    const muster = await startCaching((request) => {
      if (request.subtask === 'design') return 'A design.';
      if (request.subtask === '_review-1') return REJECT;
      return request.subtask === '_mend-1' && turnOf(request) === 0
        ? write({ 'notes.md': 'Better.' })
        : author(request);
    });
    await muster.put('/cache', { responses: { enabled: true } });
    const body = planned([cached('design'), cached('write', ['design'], { agent: 'code' })]);
    expect((await muster.run(body)).status).toBe('completed');

    expect(await muster.callers(body)).toEqual(['_mend-1', '_review-1', '_review-2', 'write']);
  });

  it('outlives the archiving of its task and goes with its deletion, which a task that reused it survives', async () => {
    const muster = await startCaching(author);
    const maker = await muster.run(WRITING);
    await muster.put('/project/retention', { archive_after_days: 1, delete_after_days: null });
    muster.skip(2 * DAY_MS);
    await muster.tidy();
    await muster.restart();
    const reuser = await muster.run(WRITING);
    expect(muster.callersIn(reuser)).toEqual([]);

    await muster.delete(`/tasks/${maker.id}`);
    expect(await cacheOf(muster, 'subtasks')).toMatchObject({ entries: 0, bytes: 0 });
    muster.skip(2 * DAY_MS);
    await muster.tidy();
    await muster.restart();

    const file = await muster.get(`/tasks/${reuser.id}/subtasks/write/file?path=notes.md`);
    expect(file.content).toBe('# Notes\n');
    expect(await muster.callers(WRITING)).toEqual(['_review-1', 'write']);
  });
});
