/** Proof where tests did not simply pass or fail before: failures outside any test, and revisions. */
import { describe, expect, it } from 'vitest';
import { filesOf, solo } from '../agents/support.js';
import { testFile } from '../checks/files.js';
import { APPROVE, download, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';

const WITH_DOUBLE = `${SUM}export const double = (a) => a * 2;\n`;
const DOUBLE_TEST = testFile(
  `import { double } from './sum.mjs'; test('doubles', () => assert.equal(double(2), 4));`,
);
const project = (more: Record<string, string> = {}) => [TEST, ...filesOf({ 'sum.mjs': BROKEN, ...more })];

describe('a failure outside any test', () => {
  it('can be waived, and counts as proof where the work has mended it', async () => {
    const files = project({
      'old.test.mjs': testFile(`import './gone.mjs';`),
      'double.test.mjs': DOUBLE_TEST,
    });

    const { task } = await solo('code', [write({ 'sum.mjs': WITH_DOUBLE })], {
      files,
      checks: CHECKS,
      parameters: { waive: true },
    });

    expect((await download(task)).manifest.tests).toMatchObject({
      waived: ['old.test.mjs > (loading the file)'],
      turned_green: ['double.test.mjs > doubles', 'sum.test.mjs > adds two numbers'],
    });
  });

  it('is not missed as a test once it is mended', async () => {
    const hooked = testFile(`import { sum } from './sum.mjs';
      describe('group', () => { after(() => assert.equal(sum(1, 1), 2)); test('passes', () => {}); });`);

    const { task } = await solo('code', [write({ 'sum.mjs': SUM })], {
      files: project({ 'hook.test.mjs': hooked }),
      checks: CHECKS,
    });

    expect(task.result?.assurance, task.open_escalations[0]?.question).toBe('user_checks');
  });
});

describe('a revision of a proven fix', () => {
  async function revise(agent: string, writes: Record<string, Record<string, string>>) {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      if (request.agent === 'planner') return JSON.stringify({ subtasks: [step('more', [], { agent })] });
      const written = request.subtask === 'fix' ? { 'sum.mjs': SUM } : writes[request.subtask];
      return written && turnOf(request) === 0 ? write(written) : 'Done.';
    });
    const first = await muster.run(
      planned([step('fix', [], { agent: 'code' })], {
        files: project(),
        checks: CHECKS,
        parameters: { change: 'fix' },
      }),
    );
    const { id } = await muster.post(`/tasks/${first.id}/revise`, { feedback: 'Go on' });
    return { assurance: (await muster.settled(id)).result?.assurance, mends: muster.callsOf('_mend-1') };
  }

  it('is sent back for a test of its own, and is review_only without one', async () => {
    const { assurance, mends } = await revise('code', { more: { 'sum.mjs': WITH_DOUBLE } });

    expect(JSON.stringify(mends[0]!.body)).toContain('nothing shows that this revision does anything');
    expect(assurance).toBe('review_only');
  });

  it('is not proved by a new test that only the original files fail', async () => {
    const more = { 'sum.mjs': WITH_DOUBLE, 'again.test.mjs': TEST.content };

    expect((await revise('code', { more })).assurance).toBe('review_only');
  });

  it.each([
    [
      'a test that fails on the earlier work',
      'code',
      { 'sum.mjs': WITH_DOUBLE, 'double.test.mjs': DOUBLE_TEST },
    ],
    ['only a document', 'code', { 'README.md': 'It adds.' }],
    ['only a refactoring', 'refactor', { 'sum.mjs': `/** Adds. */\n${SUM}` }],
  ])('keeps its assurance with %s', async (_, agent, more) => {
    expect(await revise(agent, { more })).toEqual({ assurance: 'user_checks', mends: [] });
  });
});
