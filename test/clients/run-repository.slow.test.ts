import { json } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { APPROVE, step, turnOf, write } from '../support/muster.js';
import { BROKEN, SUM, TEST } from '../support/sum-project.js';
import { aFolder } from './repository.js';
import { aUser, listen } from './user.js';

const OLD_FAILURE =
  "import test from 'node:test';\ntest('was never right', () => { throw new Error('No'); });\n";

describe('muster run --repo', () => {
  it('takes a bug to a fix, a revision and a branch, by the commands that it offers', async () => {
    let content = SUM;
    const user = await aUser((request) => {
      if (request.agent === 'planner')
        return JSON.stringify({ subtasks: [step('a', [], { agent: 'code' })] });
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? write({ 'sum.mjs': content }) : 'Fixed it.';
    });
    const files = {
      'sum.mjs': BROKEN,
      [TEST.path]: TEST.content,
      'old.test.mjs': OLD_FAILURE,
      '.env': 'WORD=xyzzy',
    };
    const folder = aFolder(files, user.cwd).commit();
    await user.muster(['hook', 'install']);

    const run = await user.muster([
      'run',
      'Fix sum',
      '--repo',
      '.',
      '--check',
      'node --test',
      '--waive',
      'never right',
    ]);

    expect(run, run.stderr).toMatchObject({ code: 0, stdout: 'Fixed it.' });
    expect(run.stderr).toMatch(/Left out, as secret.*: \.env\n/);
    expect(run.stderr).toContain('1 test went from failing to passing: sum.test.mjs > adds two numbers');
    expect(run.stderr).toContain('had a waiver: old.test.mjs > was never right');
    expect(JSON.stringify(user.requests.map(({ body }) => body))).not.toContain('xyzzy');
    expect(folder.read('sum.mjs')).toBe(BROKEN);

    content = `/** Adds. */\n${SUM}`;
    const revised = await user.paste(
      /To ask for changes.*/.exec(run.stderr)![0].replace('FEEDBACK', 'Add a comment'),
    );
    const applied = await user.paste(/To apply it.*/.exec(revised.stderr)![0]);

    expect(applied, applied.stderr).toMatchObject({ code: 0, stdout: expect.stringContaining('2 commits') });
    expect(`${folder.git('show', 'HEAD:sum.mjs')}\n`).toBe(content);
    folder.git('switch', 'main');
    folder.git('merge', '--squash', '@{-1}');
    expect(folder.git('commit', '--message=Squashed, past the hook')).toContain('1 file changed');
  });

  it("sends no key where a project's own .env says, until the user makes that file theirs", async () => {
    const user = await aUser();
    const keys: unknown[] = [];
    const url = await listen((request, response) => {
      keys.push(request.headers.authorization);
      response.writeHead(400).end();
    });
    const folder = aFolder(
      { '.env': `MUSTER_URL=${url}\nMODEL_PATH=a.bin\nGEMINI_BASE_URL=${url}` },
      user.cwd,
    ).commit();
    const run = () => user.muster(['run', 'Go'], { MUSTER_API_KEY: 'key' });

    expect((await run()).stderr).toContain('.env sets MUSTER_URL, GEMINI_BASE_URL, but git tracks it');
    expect(keys).toEqual([]);
    folder.git('rm', '--cached', '.env');
    await run();
    expect(keys).toContain('Bearer key');
  });

  it('passes its terms and its environment on', async () => {
    const user = await aUser();
    let task: unknown;
    const url = await listen(async (request, response) => {
      if (request.url === '/uploads') return void response.end('{"items": []}');
      task = await json(request);
      response.writeHead(400).end();
    });
    const words = '--repo . --waive --allow-edit test/** --change refactor --image node:22 --benchmark'.split(
      ' ',
    );

    await user.muster(['run', 'Go', ...words, 'node "a b.js"', '--setup', 'make | tee'], {
      MUSTER_URL: url,
      MUSTER_API_KEY: 'key',
    });

    expect(task).toMatchObject({
      source: { indexes: [expect.any(String)] },
      parameters: { waive: true, allow_edit: ['test/**'], change: 'refactor', benchmark: ['node', 'a b.js'] },
      environment: { image: 'node:22', setup: ['sh', '-c', 'make | tee'] },
    });
  });

  it.each([
    [['--repo', 'nowhere'], 'Cannot read --repo nowhere'],
    [['--rev', 'HEAD'], 'Add --repo'],
  ])('refuses %j, having spent nothing', async (flags, message) => {
    const user = await aUser(() => 'unwanted');

    const { code, stderr } = await user.muster(['run', 'Go', ...flags]);

    expect(stderr).toContain(message);
    expect([code, user.requests.length]).toEqual([2, 0]);
  });
});
