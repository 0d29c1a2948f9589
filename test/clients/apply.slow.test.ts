import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { aFolder, aTeam, type Tree } from './repository.js';
import { aUser } from './user.js';

const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n7\n8\n${last}\n`;
const FILES = { 'a.txt': lines('one', 'nine'), 'b.txt': 'b\n', 'c.txt': 'c\n' };
const FIXED = lines('ONE', 'nine');

async function setUp(files: Tree = FILES) {
  const [user, team] = await Promise.all([aUser(), aTeam()]);
  const folder = aFolder(files, user.cwd);
  const apply = (...args: string[]) => user.muster(['apply', ...args]);
  async function expectRefusal(args: string[], message: string) {
    const before = folder.state();
    const { code, stderr } = await apply(...args);
    expect(stderr).toContain(message);
    expect(code).not.toBe(0);
    expect(folder.state()).toEqual(before);
  }
  return { user, team, folder, apply, expectRefusal };
}

describe('muster apply', () => {
  it('makes a commit of each checkpoint on a new branch, and leaves other local changes be', async () => {
    const { team, folder, apply } = await setUp({ ...FILES, 'old/run': 'x\n', 'run.sh': 'x\n' });
    chmodSync(join(folder.root, 'run.sh'), 0o755);
    folder.commit();
    const edits = [
      { 'a.txt': FIXED, draft: 'x', 'old/run': null },
      { 'new/é x.txt': 'no end', draft: null, 'run.sh': 'y\n' },
    ];
    const { zip } = await team.change(folder.root, edits, { goal: 'Fix `it`; $(touch x) \x1b[31mnow' });
    folder.write({ 'b.txt': 'staged\n', 'c.txt': 'mine\n' });
    folder.git('add', 'b.txt');

    const applied = await apply(zip);

    expect(applied).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/branch muster\/fix-it-touch-x.*2 commits/),
    });
    expect(
      folder.git('-c', 'core.quotePath=false', 'diff', '--name-status', '--no-renames', 'main', 'HEAD'),
    ).toBe('M\ta.txt\nA\tnew/é x.txt\nD\told/run\nM\trun.sh');
    expect(folder.git('log', '-1', '--format=%an%n%b')).toContain('Muster\nGoal: Fix `it`; $(touch x) now\n');
    expect(folder.git('status', '--porcelain')).toBe('M  b.txt\n M c.txt');
    expect([folder.read('a.txt'), existsSync(join(folder.root, 'old'))]).toEqual([FIXED, false]);
    expect(statSync(join(folder.root, 'run.sh')).mode & 0o100).toBe(0o100);
    expect(await apply(zip)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('already as the package'),
    });
    folder.git('switch', '-');
    expect(folder.read('a.txt')).toBe(FILES['a.txt']);
  });

  it('changes nothing if work would be lost, the package was altered, or git fails at the last step', async () => {
    const { team, folder, expectRefusal } = await setUp();
    const { zip } = await team.change(folder.commit().root, [{ 'a.txt': FIXED, 'new/file': 'x' }]);

    folder.git('update-index', '--assume-unchanged', 'a.txt');
    folder.write({ 'a.txt': lines('one', 'mine'), 'new/file': 'mine' });
    await expectRefusal([zip], 'overwrite local changes to a.txt, new/file');

    folder.git('update-index', '--no-assume-unchanged', 'a.txt');
    folder.git('add', 'a.txt');
    folder.write(FILES);
    rmSync(join(folder.root, 'new'), { recursive: true });
    await expectRefusal([zip], 'overwrite staged changes to a.txt');

    folder.git('reset');
    await expectRefusal([zip, '--branch', 'main'], 'The branch main exists');
    folder.write({ '.git/index.lock': '' });
    await expectRefusal([zip, '--branch', 'fix'], 'index.lock');

    symlinkSync(aFolder({}).root, join(folder.root, 'new'));
    await expectRefusal([zip], 'new is a link');

    writeFileSync(zip, zipSync({ ...unzipSync(readFileSync(zip)), 'a.txt': Buffer.from('altered') }));
    await expectRefusal([zip], 'does not verify');
  });

  it('commits first the uncommitted changes that the task started from, in a subfolder', async () => {
    const { team, folder, apply, expectRefusal } = await setUp({ 'app/a.txt': 'old\n', 'app/b.txt': '' });
    folder.commit().write({ 'app/a.txt': FILES['a.txt'] });
    folder.git('config', 'user.name', 'Grace');
    folder.git('config', 'user.email', 'grace@example.com');
    const { zip } = await team.change(join(folder.root, 'app'), [{ 'a.txt': FIXED }]);

    await expectRefusal([zip], "is not the task's project");
    const { stdout } = await apply(zip, '--repo', 'app', '--branch', 'fix', '--json');

    expect(JSON.parse(stdout)).toMatchObject({
      branch: 'fix',
      files: ['a.txt'],
      commits: [{ title: expect.stringContaining('uncommitted') }, {}],
    });
    expect(`${folder.git('show', 'fix~1:app/a.txt')}\n`).toBe(FILES['a.txt']);
    expect([
      folder.read('app/a.txt'),
      folder.git('status', '--porcelain'),
      folder.git('log', '-1', '--format=%an'),
    ]).toEqual([FIXED, '', 'Grace']);
  });

  it('merges with later commits and says so, or says where it would fit', async () => {
    const { team, folder, apply, expectRefusal } = await setUp();
    const { zip } = await team.change(folder.commit().root, [{ 'a.txt': FIXED }]);
    const start = folder.git('rev-parse', '--short=12', 'HEAD');

    folder.commit({ 'a.txt': lines('uno', 'nine') });
    await expectRefusal([zip], `git switch --detach ${start}`);
    folder.commit({ 'a.txt': lines('one', 'NINE') });

    expect(await apply(zip)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('later changes to a.txt'),
    });
    expect(folder.read('a.txt')).toBe(lines('ONE', 'NINE'));
  });

  it.each([undefined, 'HEAD'])('stores line ends as autocrlf would, with --rev %s', async (rev) => {
    const { team, folder, apply } = await setUp();
    folder.commit().git('config', 'core.autocrlf', 'true');
    rmSync(join(folder.root, 'a.txt'));
    folder.git('checkout', 'a.txt');
    const { zip } = await team.change(
      folder.root,
      [{ 'a.txt': rev ? FIXED : FIXED.replaceAll('\n', '\r\n') }],
      { rev },
    );

    expect(await apply(zip)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 commit:') });
    expect([folder.git('diff', '--numstat', 'main', 'HEAD'), folder.git('status', '--porcelain')]).toEqual([
      '1\t1\ta.txt',
      '',
    ]);
  });

  it.each([
    ['a binary file', ['printf "\\000\\377" > logo'], 'M\tlogo'],
    ['a run bit alone', ['chmod +x c.txt'], 'M\tc.txt'],
    ['a file that became a folder', [{ 'b.txt': null, 'b.txt/c': 'x' }], 'D\tb.txt\nA\tb.txt/c'],
  ])('carries over %s', async (_, edits, changes) => {
    const { team, folder, apply } = await setUp({ ...FILES, logo: Uint8Array.of(0, 1) });
    const { zip } = await team.change(folder.commit().root, edits);

    expect(await apply(zip)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 commit:') });
    expect(folder.git('diff', '--name-status', 'main', 'HEAD')).toBe(changes);
    expect(folder.git('status', '--porcelain')).toBe('');
  });

  it('adds only what a revision adds, once the first task has been applied', async () => {
    const { team, folder, apply } = await setUp();
    const first = await team.change(folder.commit().root, [{ 'a.txt': FIXED }, { 'b.txt': 'B\n' }]);
    const second = await team.revise(first.id, { 'a.txt': lines('One!', 'nine') });
    await apply(first.zip);

    expect(await apply(second.zip)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 commit:') });
    expect([folder.read('a.txt'), folder.git('rev-list', '--count', 'HEAD')]).toEqual([
      lines('One!', 'nine'),
      '4',
    ]);
  });

  it('changes the files of a folder that is not a repository, unless they have changed', async () => {
    const { team, folder, apply, expectRefusal } = await setUp({
      ...FILES,
      '.gitattributes': '* text eol=crlf\n',
    });
    const { zip } = await team.change(folder.root, [
      { 'a.txt': FIXED, 'b.txt': null, '.gitattributes': '* text eol=crlf\n\n' },
    ]);

    folder.write({ 'a.txt': lines('one', 'mine') });
    await expectRefusal([zip], 'overwrite local changes to a.txt');
    folder.write(FILES);

    expect(await apply(zip)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('There is no branch'),
    });
    expect([folder.read('a.txt'), existsSync(join(folder.root, 'b.txt'))]).toEqual([FIXED, false]);
  });
});

describe('the pre-commit hook', () => {
  it('lets through exactly what an approved package changed, until it is removed', async () => {
    const { user, team, folder } = await setUp();
    const { zip } = await team.change(folder.commit().root, [{ 'a.txt': FIXED, 'b.txt': null }]);
    const commit = () => folder.git('commit', '--all', '--message=By hand');
    await user.muster(['hook', 'install']);
    await user.muster(['hook', 'allow', zip]);

    folder.write({ 'a.txt': `${FIXED}more\n`, 'c.txt': 'mine\n' });
    rmSync(join(folder.root, 'b.txt'));
    expect(commit).toThrow('covers these staged files: a.txt, c.txt\n');
    folder.write({ 'a.txt': FIXED, 'c.txt': FILES['c.txt'] });
    expect(commit()).toContain('2 files changed');

    await user.muster(['hook', 'uninstall']);
    folder.write({ 'c.txt': 'mine\n' });
    expect(commit()).toContain('1 file changed');
  });

  it("neither replaces nor removes someone else's hook", async () => {
    const user = await aUser();
    const folder = aFolder(FILES, user.cwd).commit();
    folder.write({ '.git/hooks/pre-commit': '#!/bin/sh\nmake lint\n' });

    expect(await user.muster(['hook', 'install'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('muster hook check'),
    });
    expect(await user.muster(['hook', 'uninstall'])).toMatchObject({ code: 1 });
    expect(folder.read('.git/hooks/pre-commit')).toBe('#!/bin/sh\nmake lint\n');
  });

  it('starts its record when it is called from another hook, and names a record that is damaged', async () => {
    const user = await aUser();
    aFolder(FILES, user.cwd).commit();

    expect(await user.muster(['hook', 'check'])).toMatchObject({ code: 0 });
    writeFileSync(join(user.cwd, '.git/muster/approved/a.json'), '{');

    expect(await user.muster(['hook', 'check'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('a.json is damaged'),
    });
  });
});
