import { describe, expect, it } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import { byHttp, QUESTION, summing } from '../editor/support.js';
import { CHECKS, SUM, TEST } from '../support/sum-project.js';
import { startJourney } from './support/journey.js';

describe("an editor's agent", () => {
  it('submits, watches, answers and downloads through /mcp', async () => {
    const muster = await startJourney(summing({ asks: true }));
    const editor = await byHttp(muster.host.url, muster.key);
    const older = await byHttp(muster.host.url, muster.key, 'older');
    const request = { goal: 'Write sum.mjs', files: [TEST], checks: CHECKS, budget: { max_usd: 5 } };

    const { task_id } = await editor.use('submit_task', request);
    expect(await older.use('submit_task', request)).toMatchObject({ task_id, proven: false, max_usd: 5 });
    const { escalations, cursor } = await older.follow(task_id);
    expect(escalations).toMatchObject([{ untrusted_question: QUESTION, you_may_answer: true }]);
    await editor.use('answer_escalation', { escalation_id: escalations[0].escalation_id, answer: 'Add.' });
    const progress: number[] = [];
    const done = await editor.follow(task_id, cursor, {
      onprogress: (note: any) => progress.push(note.progress),
    });

    expect(done).toMatchObject({ status: 'completed', proven: true });
    expect(progress.at(-1)).toBe(done.cursor);
    expect(JSON.stringify(muster.callsOf('sum').at(-1)!.body)).toContain("Answered by an editor's agent");
    expect((await older.use('read_diff', { task_id, path: 'sum.mjs' })).untrusted_text).toContain(
      `+${SUM.trim()}`,
    );
    expect(await editor.use('read_evidence', { task_id })).toMatchObject({
      checks: [{ passed: true, tests: { passed: 1 } }],
      review: 'approve',
    });
    const link = await editor.use('download_package', { task_id });
    expect(sha256(new Uint8Array(await (await fetch(link.url)).arrayBuffer()))).toBe(link.sha256);
    const audited = (await muster.get('/audit')).items.map(({ action }: any) => action);
    expect(audited.slice(0, 3)).toEqual(['resolveEscalation', 'createTask', 'createTask']);
  });
});
