import { describe, expect, it } from 'vitest';
import { call, download, planned, statuses, step, subtask, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { filesOf, play, solo } from './support.js';

const testOf = (assertion: string) => TEST.content.replace('assert.equal(sum(2, 3), 5)', assertion);

describe('the planner', () => {
  it('is told of every specialist, and that research cannot search', async () => {
    const plan = JSON.stringify({ subtasks: [step('a')] });

    const { briefOf } = await play({ _plan: [plan] }, { goal: 'A goal' });

    const offered = [...briefOf('_plan').matchAll(/^- (\w+): /gm)].map(([, name]) => name);
    expect(offered).toEqual([
      'architect',
      'builder',
      'executor',
      'refactor',
      'tester',
      'analysis',
      'code',
      'research',
    ]);
    expect(briefOf('_plan')).toMatch(/^- research: .*cannot search the web/m);
  });
});

describe('the architect', () => {
  it('reaches all that depends on it, however indirectly, and the reviewer, but no package', async () => {
    const design = 'Keep it in one file.';

    const { task, briefOf, toldTo } = await play(
      { design: [write({ 'x.md': 'X' }), design], last: [write({ 'a.md': 'A' })] },
      planned([
        step('design', [], { agent: 'architect' }),
        step('next', ['design']),
        step('aside'),
        step('last', ['next', 'aside'], { agent: 'code' }),
      ]),
    );

    const times = (id: string) => briefOf(id).split(design).length - 1;
    expect(['next', 'last', '_review-1', 'aside'].map(times)).toEqual([1, 1, 1, 0]);
    expect(toldTo('design')).toEqual([expect.stringMatching(/^Error: Unknown tool "write_file"/)]);
    expect((await download(task)).files).toEqual({ 'a.md': 'A' });
  });
});

describe('the tester', () => {
  it('sees the design but nothing of the code that it depends on, and its tests join that code', async () => {
    const { task, muster, toldTo, briefOf, outputOf } = await play(
      {
        design: ['Export sum from sum.mjs.'],
        code: [write({ 'sum.mjs': `${SUM}// hidden\n`, 'hidden.mjs': '' }), 'I wrote the hidden part.'],
        test: [
          call('read_file', { path: 'sum.mjs' }),
          call('search_files', { text: 'hid' }),
          call('list_files'),
          write({ 'sum.mjs': SUM }),
          write({ [TEST.path]: TEST.content }),
        ],
      },
      planned(
        [
          step('design', [], { agent: 'architect' }),
          step('code', ['design'], { agent: 'code' }),
          step('test', ['code'], { agent: 'tester' }),
        ],
        { files: filesOf({ 'sum.mjs': BROKEN }) },
      ),
    );

    expect(JSON.stringify(muster.callsOf('test').map(({ body }) => body))).not.toContain('hidden');
    expect(briefOf('test')).toContain('Export sum from sum.mjs.');
    expect(toldTo('test').slice(0, 4)).toEqual([
      BROKEN.trim(),
      'No matches.',
      'sum.mjs',
      expect.stringMatching(/^Error: sum.mjs is not a test/),
    ]);
    expect(await outputOf('test')).toBe(
      'Done.\n\nSeen to fail before the change: sum.test.mjs > adds two numbers',
    );
    expect((await download(task)).files).toEqual({
      'sum.mjs': `${SUM}// hidden\n`,
      'hidden.mjs': '',
      [TEST.path]: TEST.content,
    });
  });

  it('cannot finish with no tests, with tests that do not parse, or with tests that pass already', async () => {
    const { task, told } = await solo(
      'tester',
      [
        'Done.',
        write({ [TEST.path]: testOf('(') }),
        'Done.',
        write({ [TEST.path]: testOf('assert.equal(sum(0, 0), 0)') }),
      ],
      { files: filesOf({ 'sum.mjs': BROKEN }) },
    );

    expect([told[0], told[2]]).toEqual([
      expect.stringContaining('You have written no tests'),
      expect.stringMatching(/cannot run.*sum.test.mjs \(line 5/),
    ]);
    expect(subtask(task, 'a')).toMatchObject({
      status: 'failed',
      last_error: expect.stringContaining('None of your tests failed'),
    });
  });

  it("gets no credit for the user's failing tests", async () => {
    const { task } = await solo('tester', [write({ 'more.test.mjs': testOf('assert.ok(sum)') })], {
      files: [TEST, ...filesOf({ 'sum.mjs': BROKEN })],
      checks: CHECKS,
    });

    expect(subtask(task, 'a').last_error).toContain('None of your tests failed');
  });

  it("is credited with its own failing test, beside one of the user's", async () => {
    const { outputOf } = await solo(
      'tester',
      [write({ 'zero.test.mjs': testOf('assert.equal(sum(0, 1), 1)') })],
      {
        files: [TEST, ...filesOf({ 'sum.mjs': BROKEN })],
        checks: CHECKS,
      },
    );

    expect(await outputOf('a')).toMatch(/change: zero.test.mjs > adds two numbers$/);
  });

  it('may test a module that does not exist yet, and leaves the mending to the code agent', async () => {
    const { task } = await play(
      { test: [write({ [TEST.path]: TEST.content })], '_mend-1': [write({ 'sum.mjs': SUM })] },
      planned([step('test', [], { agent: 'tester' })]),
    );

    expect(statuses(task)).toMatchObject({ test: 'completed', _package: 'completed' });
    expect(subtask(task, '_mend-1').agent).toBe('code');
  });
});
