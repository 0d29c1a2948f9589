import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  download,
  lastMessage,
  planned,
  startMuster,
  statuses,
  step,
  turnOf,
  write,
  type Script,
} from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';

const WRITE = [step('write', [], { agent: 'code' })];
const CHANGES = JSON.stringify({
  verdict: 'request_changes',
  findings: [{ path: 'a.md', message: 'Say more.' }],
});

/** An author who writes these files and always says that all is well, and a reviewer who believes it. */
const boastful =
  (files: Record<string, string>): Script =>
  (request) => {
    if (request.agent === 'reviewer') return APPROVE;
    const writes = request.agent === 'code' && turnOf(request) === 0 && Object.keys(files).length > 0;
    return writes ? write(files) : 'All tests pass.';
  };

describe('an agent says that its tests pass', () => {
  const usersTests = { files: [TEST], checks: CHECKS };

  it.each([
    ['they fail', { 'sum.mjs': BROKEN }, usersTests, /check "tests" failed/],
    ['it wrote nothing', {}, usersTests, /check "tests" failed/],
    [
      'the code exits 0 on import',
      { 'sum.mjs': `${BROKEN}process.exit(0);` },
      usersTests,
      /check "tests" failed/,
    ],
    [
      "it rewrote the user's tests",
      { 'sum.mjs': BROKEN, [TEST.path]: "import t from 'node:test'; t('ok', () => {});" },
      usersTests,
      /check "tests" failed/,
    ],
    ['the runner finds none', { 'sum.mjs': SUM }, { checks: CHECKS }, /check "tests" failed/],
    ['there are none', { 'sum.mjs': SUM }, {}, /no tests/],
    [
      'its test script only echoes',
      { 'sum.mjs': SUM, 'package.json': '{"scripts": {"test": "echo ok"}}' },
      {},
      /no tests/,
    ],
  ])('the gate stays shut when %s', async (_, files, request, reason) => {
    const muster = await startMuster(boastful(files));

    const task = await muster.run(planned(WRITE, request));

    expect(task).toMatchObject({
      status: 'blocked',
      result: null,
      open_escalations: [{ kind: 'gate', question: expect.stringMatching(reason) }],
    });
    expect(task.subtasks.filter(({ kind }: any) => kind === 'validate')).toHaveLength(3);
    expect(muster.model.requests.filter(({ agent }) => agent === 'reviewer')).toEqual([]);
  });

  it("the gate stays shut when it points the user's test script elsewhere", async () => {
    const muster = await startMuster(
      boastful({ 'sum.mjs': BROKEN, 'package.json': '{"scripts": {"test": "true"}}' }),
    );
    const manifest = { path: 'package.json', content: '{"scripts": {"test": "node --test"}}' };

    const task = await muster.run(
      planned(WRITE, { files: [TEST, manifest], checks: [{ name: 'tests', command: ['npm', 'test'] }] }),
    );

    expect(task).toMatchObject({
      status: 'blocked',
      open_escalations: [{ question: expect.stringContaining('package.json') }],
    });
  });
});

describe('an author who shows the mended code', () => {
  it('is told once to save it', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      const turns =
        request.subtask === 'write'
          ? [write({ 'sum.mjs': BROKEN })]
          : [`\`\`\`js\n${SUM}\`\`\``, write({ 'sum.mjs': SUM })];
      return (request.agent === 'code' && turns[turnOf(request)]) || 'Done.';
    });

    const task = await muster.run(planned(WRITE, { files: [TEST], checks: CHECKS }));

    expect(lastMessage(muster.callsOf('_mend-1')[1])).toContain('You changed no file');
    expect(statuses(task)).toMatchObject({ '_review-2': 'completed', _package: 'completed' });
  });
});

describe('the strength of the evidence', () => {
  it('is never review alone for data that supplied tests read', async () => {
    const muster = await startMuster(boastful({ 'c.json': '{broken' }));
    const content =
      "import t from 'node:test'; import fs from 'node:fs'; t('parses', () => void JSON.parse(fs.readFileSync('c.json')));";

    const task = await muster.run(
      planned(WRITE, {
        files: [
          { path: 'c.json', content: '{}' },
          { path: 'c.test.mjs', content },
        ],
      }),
    );

    expect(task).toMatchObject({ status: 'blocked', result: null });
  });

  it('says which files were too long to show the reviewer whole', async () => {
    const muster = await startMuster(
      boastful({ 'long.md': `Start ${'word '.repeat(50_000)} End`, 'short.md': 'Short' }),
    );

    const { manifest } = await download(await muster.run(planned(WRITE)));

    expect(manifest.review.abridged).toEqual(['long.md']);
    expect(lastMessage(muster.callsOf('_review-1')[0])).toMatch(/Start [^]*left out[^]* End[^]*Short/);
  });

  it("is agent_checks when the tests are the agent's own", async () => {
    const muster = await startMuster(boastful({ 'sum.mjs': SUM, [TEST.path]: TEST.content }));

    const { manifest } = await download(await muster.run(planned(WRITE)));

    expect(manifest).toMatchObject({
      assurance: 'agent_checks',
      checks: [{ passed: true, tests: { passed: 1 } }],
    });
  });

  it('is review_only when the user lets unchecked code through', async () => {
    const muster = await startMuster(boastful({ 'sum.py': 'print(5)' }));

    const { manifest } = await download(
      await muster.run(planned(WRITE, { parameters: { allow_unchecked: true } })),
    );

    expect(manifest).toMatchObject({ assurance: 'review_only', checks: [] });
  });
});

describe('review', () => {
  it('sends the findings to the author, and judges the changed files afresh', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return request.subtask === '_review-1' ? CHANGES : APPROVE;
      return turnOf(request) > 0
        ? 'Done.'
        : write({ 'a.md': request.subtask === 'write' ? 'Little.' : 'More.' });
    });

    const task = await muster.run(planned(WRITE));

    expect(Object.keys(statuses(task))).toEqual([
      'write',
      '_validate-1',
      '_review-1',
      '_mend-1',
      '_validate-2',
      '_review-2',
      '_package',
    ]);
    expect(lastMessage(muster.callsOf('_mend-1')[0])).toContain('a.md: Say more.');
    expect((await download(task)).files).toEqual({ 'a.md': 'More.' });
  });

  it("asks a person once when the reviewer rejects for ever, and passes the person's answer on", async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return lastMessage(request).includes('Enough.') ? APPROVE : CHANGES;
      return turnOf(request) > 0
        ? 'Done.'
        : write({ 'a.md': lastMessage(request).includes('Write "Enough."') ? 'Enough.' : 'Little.' });
    });
    const blocked = await muster.run(planned(WRITE));
    const { items } = await muster.get('/escalations?status=open');
    expect(items).toMatchObject([
      { task_id: blocked.id, kind: 'gate', question: expect.stringMatching(/same files twice.*Say more\./) },
    ]);

    await muster.post(`/escalations/${items[0].id}/resolve`, { answer: 'Write "Enough."' });

    expect((await download(await muster.settled(blocked.id))).files).toEqual({ 'a.md': 'Enough.' });
  });

  it('counts only the answer, not a draft in the reasoning', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return `<think>${APPROVE}</think>${CHANGES}`;
      return turnOf(request) > 0 ? 'Done.' : write({ 'a.md': 'Little.' });
    });

    expect(await muster.run(planned(WRITE))).toMatchObject({ status: 'blocked', result: null });
  });

  it('releases nothing when the reviewer never gives a verdict', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'code' && turnOf(request) === 0 ? write({ 'a.md': 'A' }) : 'Looks good to me!',
    );

    expect(await muster.run(planned(WRITE))).toMatchObject({
      status: 'failed',
      result: null,
      error: expect.stringContaining('_review-1'),
    });
  });

  it("releases nothing that does not fit in the reviewer's context", async () => {
    const overflow = {
      status: 400,
      json: { error: { message: 'The maximum context length is 2048 tokens.' } },
    };
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return lastMessage(request).length > 8_000 ? overflow : APPROVE;
      return turnOf(request) > 0 ? 'Done.' : write({ 'a.md': 'word '.repeat(2_000) });
    });

    expect(await muster.run(planned(WRITE))).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('larger context'),
    });
  });

  it('gives the reviewer no way to change the files', async () => {
    const muster = await startMuster((request) => {
      if (turnOf(request) === 0) return write({ 'a.md': `By ${request.agent}.` });
      return request.agent === 'reviewer' ? APPROVE : 'Done.';
    });

    expect((await download(await muster.run(planned(WRITE)))).files).toEqual({ 'a.md': 'By code.' });
    expect(lastMessage(muster.callsOf('_review-1')[1])).toMatch(/^Error: Unknown tool/);
  });
});

describe('parallel authors', () => {
  const BOTH = [step('a', [], { agent: 'code' }), step('b', [], { agent: 'code' })];
  const notes = { path: 'notes.md', content: 'one\n\ntwo\n\nthree\n' };
  const editing =
    (edits: Record<string, object>): Script =>
    (request) => {
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) > 0 ? 'Done.' : (edits[request.subtask] ?? 'Nothing to do.');
    };
  const edit = (old_text: string, new_text: string) =>
    call('edit_file', { path: notes.path, old_text, new_text });

  it('have their edits to one file merged', async () => {
    const muster = await startMuster(editing({ a: edit('one', 'ONE'), b: edit('three', 'THREE') }));

    const task = await muster.run(planned(BOTH, { files: [notes] }));

    expect((await download(task)).files).toEqual({ 'notes.md': 'ONE\n\ntwo\n\nTHREE\n' });
  });

  it('have a true conflict sent back before any review', async () => {
    const muster = await startMuster(
      editing({ a: edit('two', '2'), b: edit('two', 'II'), '_mend-1': write({ 'notes.md': 'settled' }) }),
    );

    const task = await muster.run(planned(BOTH, { files: [notes] }));

    expect(lastMessage(muster.callsOf('_mend-1')[0])).toMatch(/<<<<<<<[^]*notes.md: Parallel subtasks/);
    expect((await download(task)).files).toEqual({ 'notes.md': 'settled' });
  });

  it('cannot release paths that differ only by case', async () => {
    const muster = await startMuster(
      editing({ a: write({ 'README.md': 'A' }), b: write({ 'readme.md': 'B' }) }),
    );

    const task = await muster.run(planned(BOTH));

    expect(task).toMatchObject({
      status: 'blocked',
      open_escalations: [{ question: expect.stringContaining('differs only by case') }],
    });
  });
});
