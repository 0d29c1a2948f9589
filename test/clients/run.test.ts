import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { APPROVE, step, turnOf, write } from '../support/muster.js';
import { SUM, TEST } from '../support/sum-project.js';
import { aUser, eventually, listen } from './user.js';

describe('muster run', () => {
  it('takes a goal, a test and a check to a package that verifies until it is changed', async () => {
    const user = await aUser((request) => {
      if (request.agent === 'planner')
        return JSON.stringify({ subtasks: [step('a', [], { agent: 'code' })] });
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? write({ 'sum.mjs': SUM }) : 'Wrote it.';
    });

    const run = await user.muster([
      'run',
      'Sum',
      '--file',
      user.write(TEST.path, TEST.content),
      '-c',
      'node --test',
    ]);

    expect(run).toMatchObject({
      code: 0,
      stdout: 'Wrote it.',
      stderr: expect.stringContaining('own process'),
    });
    const name = readdirSync(user.cwd).find((file) => file.endsWith('.zip'))!;
    expect(run.stderr).toContain(`Saved the package as ${join(user.cwd, name)}`);
    expect(await user.muster(['verify', name])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/user_checks[^]*1 test passed/),
    });

    const again = await user.muster(['download', name.replace('.zip', '')]);
    expect(again.stdout).toMatch(/-2\.zip\n$/);
    expect(user.read(again.stdout.trim())).toEqual(user.read(name));

    user.write(name, zipSync({ ...unzipSync(user.read(name)), 'sum.mjs': Buffer.from('changed') }));
    expect(await user.muster(['verify', name])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('sum.mjs does not match'),
    });
  });

  it('pipes a large output exactly, and bears a reader that leaves', async () => {
    const output = `\x1b[31mred\r\n${'é'.repeat(400_000)}`;
    const user = await aUser(() => output);
    const args = ['run', 'Go', ...user.plan(step('a'))];

    const whole = await user.muster(args);
    const abandoned = user.start(args);
    abandoned.child.stdout.destroy();

    expect(whole.stdout === output).toBe(true);
    expect(await abandoned.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('EPIPE') });
  });

  it('passes its limits on, and packages plain text when asked to', async () => {
    const user = await aUser(({ agent }) => (agent === 'reviewer' ? APPROVE : 'Text.'));
    const flags = '--json --package --out text.zip --max-tokens 90_000 --max-usd 2 --max-parallel 3'.split(
      ' ',
    );

    const { stdout } = await user.muster(['run', 'Go', ...user.plan(step('a')), ...flags], {
      MODEL_PRICES: 'test-model=1/1',
    });

    expect(JSON.parse(stdout)).toMatchObject({
      status: 'completed',
      budget: { max_tokens: 90_000, max_usd: 2 },
      max_parallel: 3,
    });
    expect(Object.keys(unzipSync(user.read('text.zip')))).toContain('output.md');
  });

  it('runs twice at once in one home', async () => {
    const user = await aUser(async () => (await eventually(() => user.requests.length === 2), 'Both.'));
    const args = ['run', 'Go', ...user.plan(step('a'))];

    const runs = await Promise.all([user.muster(args), user.muster(args)]);

    expect(runs).toMatchObject(Array(2).fill({ code: 0, stdout: 'Both.' }));
  });

  it('with no model, says how to set one and offers a running Ollama', async () => {
    const user = await aUser();
    const tags = JSON.stringify({ models: [{ name: 'nomic-embed-text' }, { name: 'qwen:3b' }] });

    const run = await user.muster(['run', 'Go'], {
      OLLAMA_HOST: await listen((_, response) => response.end(tags)),
    });

    expect(run).toMatchObject({ code: 2, stdout: '' });
    expect(run.stderr).toMatch(/^error: .*OPENAI_API_KEY.*set MODEL_DEFAULT=ollama::qwen:3b\n$/);
    expect(existsSync(join(user.home, '.muster'))).toBe(false);
  });

  it.each([
    [['run', ' '], {}, 'goal: is empty'],
    [['run', 'Go', '--jsno'], {}, "unknown option '--jsno' (Did you mean --json?)"],
    [['run', 'Go', '--max-tokens', 'many'], {}, 'Give a whole number'],
    [['run', 'Go', '--out', 'no/such.zip'], {}, 'Cannot write --out no/such.zip'],
    [['run', 'Go', '--file', '.'], {}, 'it is a folder'],
    [['run', 'Go'], { LOCAL_MODE: 'maybe' }, 'LOCAL_MODE: give 1 or 0'],
    [['run', 'Go'], { MUSTER_URL: 'http://127.0.0.1:9' }, 'Set MUSTER_API_KEY'],
  ])('refuses %j with %j in one line, having spent nothing', async (args, environment, message) => {
    const user = await aUser(() => 'unwanted');

    const { code, stderr } = await user.muster(args, environment);

    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(message);
    expect([code, user.requests.length]).toEqual([2, 0]);
  });
});
