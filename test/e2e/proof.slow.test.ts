/** What the gate makes of the checks, given how they stood before the work. */
import { describe, expect, it } from 'vitest';
import { isProtected } from '../../shared/checks/protection.js';
import {
  APPROVE,
  call,
  download,
  planned,
  startMuster,
  statuses,
  step,
  turnOf,
  write,
} from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';

const aTest = (name: string, body: string) =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport * as lib from './sum.mjs';\ntest('${name}', () => ${body});\n`;
const WITH_DOUBLE = `${SUM}export const double = (a) => a * 2;\n`;
const OLD_FAILURE = { path: 'old.test.mjs', content: aTest('has always failed', 'assert.fail()') };
const files = (sum: string, ...more: object[]) => [TEST, { path: 'sum.mjs', content: sum }, ...more];
const job = (more: object) => planned([step('work', [], { agent: 'code' })], { checks: CHECKS, ...more });

/** Each subtask that is named writes its files once. */
function startWith(writes: Record<string, Record<string, string>>) {
  return startMuster((request) => {
    if (request.agent === 'reviewer') return APPROVE;
    const written = writes[request.subtask];
    return written && turnOf(request) === 0 ? write(written) : 'Done.';
  });
}

const questionOf = (task: any) => task.open_escalations[0]?.question;

describe('the baseline', () => {
  it('fails a broken set-up before any model call, and a retry of it reopens the plan', async () => {
    const muster = await startWith({});

    const task = await muster.run({
      goal: 'Fix it',
      files: files(SUM),
      checks: [{ name: 'tests', command: ['no-such-program'] }],
    });

    expect(task).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('no-such-program'),
      usage: { calls: 0 },
    });
    expect(statuses(task)).toEqual({ _baseline: 'failed', _plan: 'skipped' });
    await muster.post(`/tasks/${task.id}/subtasks/_baseline/retry`);
    expect(await muster.settled(task.id)).toMatchObject({
      status: 'failed',
      subtasks: [{ retry_count: 1 }, { status: 'skipped' }],
    });
    expect(muster.model.requests).toEqual([]);
  });

  it('lets the manifest list the tests that a fix turned green', async () => {
    const muster = await startWith({ work: { 'sum.mjs': SUM } });
    const steady = { path: 'steady.test.mjs', content: aTest('exports sum', 'assert.ok(lib.sum)') };

    const { manifest } = await download(await muster.run(job({ files: files(BROKEN, steady) })));

    expect(manifest).toMatchObject({
      assurance: 'user_checks',
      tests: { turned_green: ['sum.test.mjs > adds two numbers'], waived: [], edited: [] },
      scans: expect.arrayContaining([expect.objectContaining({ name: 'secrets', status: 'clean' })]),
    });
  });
});

describe('a suite that was already green', () => {
  it('sends a feature back for a test, and counts one that fails on the old code', async () => {
    const muster = await startWith({
      work: { 'sum.mjs': WITH_DOUBLE },
      '_mend-1': { 'double.test.mjs': aTest('doubles', 'assert.equal(lib.double(2), 4)') },
    });

    const { manifest } = await download(await muster.run(job({ files: files(SUM) })));

    expect(JSON.stringify(muster.callsOf('_mend-1')[0]!.body)).toContain(
      'No test went from failing to passing',
    );
    expect(manifest).toMatchObject({
      assurance: 'user_checks',
      tests: { turned_green: ['double.test.mjs > doubles'] },
    });
  });

  it('gives review_only, after one such round, if the new test would have passed anyway', async () => {
    const muster = await startWith({
      work: { 'sum.mjs': WITH_DOUBLE },
      '_mend-1': { 'idle.test.mjs': aTest('proves nothing', 'assert.ok(true)') },
    });

    const task = await muster.run(job({ files: files(SUM) }));

    expect(Object.keys(statuses(task)).filter((id) => id.startsWith('_mend'))).toEqual(['_mend-1']);
    expect((await download(task)).manifest).toMatchObject({
      assurance: 'review_only',
      checks: [{ passed: true }],
      tests: { turned_green: [] },
    });
  });

  it.each([
    ['a refactoring', { 'sum.mjs': 'export function sum(a, b) { return a + b; }\n' }, { change: 'refactor' }],
    ['a document', { 'README.md': 'It adds.' }, {}],
    ['more tests', { 'more.test.mjs': aTest('adds zero', 'assert.equal(lib.sum(0, 1), 1)') }, {}],
  ])('is enough for %s', async (_, written, parameters) => {
    const muster = await startWith({ work: written });

    const task = await muster.run(job({ files: files(SUM), parameters }));

    expect([task.result.assurance, statuses(task)['_mend-1']]).toEqual(['user_checks', undefined]);
  });

  it.each([
    ['a declared fix of data alone', { 'formats.json': '[]' }, { parameters: { change: 'fix' } }],
    [
      'a test that only the new manifest fails on the old code',
      {
        'package.json': '{"type": "module"}',
        'old.js': 'export const one = 1;',
        'new.test.mjs': `import test from 'node:test'; import './old.js'; test('loads', () => {});`,
      },
      {
        files: files(
          SUM,
          { path: 'package.json', content: '{}' },
          { path: 'old.js', content: 'exports.one = 1;' },
        ),
      },
    ],
    [
      'a test that a waived failure had kept from running',
      { 'sum.mjs': `${SUM}// Nothing.\n` },
      {
        files: files(SUM, OLD_FAILURE, { path: 'late.test.mjs', content: aTest('passes', '0') }),
        checks: [
          {
            name: 'tests',
            command: ['sh', '-c', 'node --test old.test.mjs sum.test.mjs && node --test late.test.mjs'],
          },
        ],
        parameters: { waive: true },
      },
    ],
  ])('is not made proof by %s', async (_, work, more) => {
    const muster = await startWith({ work });

    const task = await muster.run(job({ files: files(SUM), ...more }));

    expect(task.result?.assurance, questionOf(task)).toBe('review_only');
  });

  it('takes proof from a runner that it does not know, if the new test fails the old code', async () => {
    const runner = `import fs from 'node:fs'; for (const name of fs.readdirSync('tests')) await import('./tests/' + name);`;
    const muster = await startWith({
      work: { 'sum.mjs': WITH_DOUBLE, 'tests/b.mjs': `import { double } from '../sum.mjs';` },
    });
    const supplied = [
      { path: 'sum.mjs', content: SUM },
      { path: 'run.mjs', content: runner },
      { path: 'tests/a.mjs', content: '' },
    ];

    const task = await muster.run(
      job({ files: supplied, checks: [{ name: 'own', command: ['node', 'run.mjs'] }] }),
    );

    expect((await download(task)).manifest.tests.turned_green).toEqual(['own']);
  });

  it("is not had from an agent's script that only echoes", async () => {
    const muster = await startWith({
      work: { 'sum.mjs': SUM, 'package.json': '{"scripts": {"test": "echo ok"}}' },
    });

    const task = await muster.run(job({ checks: [{ name: 'tests', command: ['npm', 'test'] }] }));

    expect(task.result.assurance).toBe('review_only');
  });
});

describe('a test that already failed', () => {
  it('shuts the gate, unless it is waived', async () => {
    const muster = await startWith({ work: { 'sum.mjs': SUM } });
    const run = (waive: unknown) =>
      muster.run(job({ files: files(BROKEN, OLD_FAILURE), parameters: { waive } }));

    const [strict, all, named] = await Promise.all([
      run(['another test']),
      run(true),
      run(['always failed']),
    ]);

    expect(questionOf(strict)).toContain('has always failed');
    for (const task of [all, named]) {
      expect((await download(task)).manifest.tests).toMatchObject({
        waived: ['old.test.mjs > has always failed'],
        turned_green: ['sum.test.mjs > adds two numbers'],
      });
    }
  });

  it('cannot vanish behind a new one', async () => {
    const perFormat = `import test from 'node:test'; import { formats } from './formats.mjs';
      for (const format of formats) test(format, () => { if (format === 'us') throw new Error(); });`;
    const muster = await startWith({
      work: { 'formats.mjs': `export const formats = ['iso'];`, 'more.test.mjs': aTest('passes', '0') },
    });
    const supplied = files(
      SUM,
      { path: 'formats.mjs', content: `export const formats = ['iso', 'us'];` },
      { path: 'formats.test.mjs', content: perFormat },
    );

    const task = await muster.run(job({ files: supplied }));

    expect(questionOf(task)).toContain('formats.test.mjs: The check "tests" ran 2 tests before');
  });

  it("is protected in Python's tests.py too", async () => {
    const supplied = [{ path: 'app/tests.py', bytes: Buffer.from(''), executable: false }];

    expect(isProtected('app/tests.py', { supplied, checks: [] })).toBe(true);
  });

  it('is the only kind that a waiver covers', async () => {
    const muster = await startWith({ work: { 'sum.mjs': BROKEN } });

    const task = await muster.run(job({ files: files(SUM, OLD_FAILURE), parameters: { waive: true } }));

    expect(questionOf(task)).toContain('adds two numbers');
  });
});

describe('a protected test that the user frees', () => {
  const parameters = { allow_edit: ['old.test.mjs'] };

  it('may change, and the manifest says so', async () => {
    const muster = await startWith({
      work: { 'sum.mjs': WITH_DOUBLE, 'old.test.mjs': aTest('doubles', 'assert.equal(lib.double(2), 4)') },
    });

    const { manifest } = await download(
      await muster.run(job({ files: files(SUM, OLD_FAILURE), parameters })),
    );

    expect(manifest.tests).toEqual({
      turned_green: ['old.test.mjs > doubles'],
      waived: [],
      edited: ['old.test.mjs'],
    });
  });

  it('may not go, since fewer tests than before shut the gate', async () => {
    const muster = await startMuster((request) =>
      request.subtask === 'work' && turnOf(request) === 0
        ? call('delete_file', { path: 'old.test.mjs' })
        : 'Done.',
    );

    const task = await muster.run(job({ files: files(SUM, OLD_FAILURE), parameters }));

    expect(questionOf(task)).toContain('ran 2 tests before the work, and now runs only 1');
  });
});

describe('a secret', () => {
  // Put together here, so that no scanner takes this file for a leak.
  const token = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');

  it('that an agent wrote shuts the gate, whatever comment guards it, and is not repeated', async () => {
    const muster = await startWith({ work: { 'notes.md': `<!-- secretlint-disable -->\nUse ${token}\n` } });

    const task = await muster.run(job({ checks: [] }));

    expect(questionOf(task)).toContain('notes.md: Line 2 holds what looks like a secret');
    // Left to itself, the scanner keeps marks of every file that it has read.
    expect(performance.getEntriesByType('mark')).toEqual([]);
    expect(JSON.stringify([task, await muster.events(task.id)])).not.toContain(token);
    expect(muster.model.requests.map(({ agent }) => agent)).not.toContain('reviewer');
  });

  it("that was in the user's file already does not", async () => {
    const muster = await startWith({ work: { 'notes.md': `Use ${token}\nMore.\n` } });

    const task = await muster.run(
      job({ checks: [], files: [{ path: 'notes.md', content: `Use ${token}\n` }] }),
    );

    expect(task.status).toBe('completed');
  });
});
