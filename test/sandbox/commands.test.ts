import { describe, expect, it } from 'vitest';
import { ADD, ADD_TEST, PASSING, testFile, withScript, type Sources } from '../checks/files.js';
import {
  describeLevels,
  NODE_TEST,
  runnerWith,
  STRONG_LEVELS,
  WEAK_LEVELS,
  WORKING_LEVELS,
} from './harness.js';

const NPM_TEST = ['npm', 'test'];
const EXITS = { ...PASSING, 'add.mjs': `${ADD} process.exit(0);` };

describe('under the strongest isolation', () => {
  const run = runnerWith({});

  it('passes a command that reaches no known runner on exit 0', async () => {
    const result = await run({ 'check.mjs': 'console.log(process.argv[2])' }, [
      'node',
      'check.mjs',
      '--flag',
    ]);

    expect(result).toMatchObject({
      passed: true,
      output: '--flag',
      runner: null,
      tests: null,
      isolation: WORKING_LEVELS[0],
    });
  });

  it('stops a chain at its first failure', async () => {
    const result = await run(PASSING, ['sh', '-c', 'node -e "process.exit(3)" && node --test']);

    expect(result).toMatchObject({ passed: false, exit_code: 3, runner: null });
  });

  it('takes flags, folders and files', async () => {
    const sources = { 'lib/add.mjs': ADD, 'lib/add.test.mjs': ADD_TEST, 'other.test.mjs': 'throw 1' };

    const result = await run(sources, [
      ...NODE_TEST,
      '--test-reporter',
      'tap',
      '--test-name-pattern=zero',
      'lib/',
    ]);

    expect(result).toMatchObject({ passed: true, tests: { passed: 1 } });
  });

  it('lets a supplied script choose among the supplied tests, but not a script that an agent wrote', async () => {
    const sources = { ...PASSING, 'slow.test.mjs': ADD_TEST, ...withScript('node --test add.test.mjs') };

    const users = await run(sources, NPM_TEST, { supplied: ['slow.test.mjs', 'package.json'] });
    const agents = await run(sources, NPM_TEST, { supplied: ['slow.test.mjs'] });

    expect(users.passed).toBe(true);
    expect(agents.reason).toMatch(/slow\.test\.mjs never ran/);
  });

  it.each<[string, Sources, string[], RegExp]>([
    [
      'an imported package',
      { 'a.test.mjs': `import 'lodash/fp';` },
      NODE_TEST,
      /package "lodash" is missing/,
    ],
    ['a test framework', withScript('jest'), NPM_TEST, /package "jest" is missing/],
    ['an imported file', { 'add.test.mjs': ADD_TEST }, NODE_TEST, /file add\.mjs does not exist/],
    ['a named test file', PASSING, [...NODE_TEST, 'gone.test.mjs'], /no test file matches gone/],
    ['the manifest', PASSING, NPM_TEST, /no package\.json/],
    [
      'the test run of a script',
      { ...PASSING, ...withScript('echo ok') },
      NPM_TEST,
      /add\.test\.mjs never ran/,
    ],
    ['a folder', withScript('cd .. && node --test'), NPM_TEST, /not a folder of the project/],
  ])('says so when %s is missing', async (_, sources, command, reason) => {
    expect(await run(sources, command)).toMatchObject({
      passed: false,
      reason: expect.stringMatching(reason),
    });
  });

  it('reports TypeScript failures at the lines of the source', async () => {
    const { output } = await run({
      'a.test.ts': testFile(`type A = 1;\ntest('a', () => assert.fail('no'));`),
    });

    expect(output).toContain('./a.test.ts:4:');
  });

  it('names TypeScript that does not parse, and lets no other file stand in for it', async () => {
    const { reason } = await run({
      'a.test.ts': 'const = ;',
      'a.test.ts.mjs': testFile(`test('a', () => {});`),
    });

    expect(reason).toMatch(/^a\.test\.ts is not valid TypeScript/);
  });

  it('takes file names that look like flags, or are not ASCII', async () => {
    const passing = testFile(`test('a', () => {});`);

    const result = await run({ '--help.test.mjs': passing, 'größe 100%/ü.test.mjs': passing });

    expect(result).toMatchObject({ passed: true, tests: { passed: 2 } });
  });

  it('fails a command that no system could start', async () => {
    expect((await run(withScript('node a\0b'), NPM_TEST)).reason).toMatch(/NUL character/);
  });

  it('refuses a path that leaves the folder', async () => {
    await expect(run({ '../outside.txt': '' })).rejects.toMatchObject({ code: 'invalid_input' });
  });
});

describeLevels(STRONG_LEVELS, (run) => {
  it('collects evidence through a real shell', async () => {
    const piped = ['sh', '-c', 'node --test | cat'];

    expect(await run(PASSING, piped)).toMatchObject({ passed: true, tests: { passed: 2 } });
    expect((await run(EXITS, piped)).reason).toMatch(/exited before the tests of add\.test\.mjs/);
    expect((await run({}, piped)).reason).toMatch(/No tests ran/);
  });

  it('follows a shell script through the real npm', async () => {
    const sources = { ...EXITS, ...withScript('node --test'), 'run.sh': 'set -e\nnpm test\n' };

    expect((await run(sources, ['sh', 'run.sh'])).reason).toMatch(/exited before the tests/);
  });

  it('sees failures that the script hides', async () => {
    const sources = {
      ...PASSING,
      'add.mjs': 'export const add = () => 3',
      ...withScript('node --test || true'),
    };

    expect(await run(sources, NPM_TEST)).toMatchObject({ passed: false, exit_code: 0, tests: { failed: 1 } });
  });

  it('wants a report from a runner that the script names but never starts', async () => {
    expect((await run(withScript('true || node --test'), NPM_TEST)).reason).toMatch(
      /no report from node:test/,
    );
  });

  it('lets a test start the program that it tests', async () => {
    const tests = testFile(`import { execSync } from 'node:child_process';
      test('prints', () => assert.equal(execSync('node cli.mjs').toString(), 'hi\\n'));`);

    const result = await run({ 'cli.mjs': `console.log('hi'); process.exit(0);`, 'cli.test.mjs': tests });

    expect(result).toMatchObject({ passed: true, tests: { passed: 1 } });
  });

  it('names a program that is missing', async () => {
    expect((await run({}, ['no-such-tool'])).reason).toMatch(/program "no-such-tool" is missing/);
  });
});

describeLevels(WEAK_LEVELS, (run, level) => {
  it("refuses a user's command that it cannot confine, and names the remedy", async () => {
    await expect(run({}, ['ls'])).rejects.toMatchObject({
      code: 'sandbox_unavailable',
      message: expect.stringContaining('MUSTER_SANDBOX_ALLOW_UNCONFINED'),
    });
  });

  it.each([
    'node --test | cat',
    'node --allow-child-process --test',
    'node --env-file=.env --test',
    'NODE_OPTIONS=--allow-worker node --test',
    'LD_PRELOAD=./a.so node --test',
  ])('fails the script "%s" without running it', async (script) => {
    const result = await run({ ...PASSING, ...withScript(script) }, NPM_TEST);

    expect(result).toMatchObject({
      passed: false,
      exit_code: null,
      output: '',
      reason: expect.stringMatching(/cannot be confined/),
    });
  });

  it('runs other commands after an opt-in, and says that they were unconfined', async () => {
    const optedIn = runnerWith({ MUSTER_SANDBOX: level, MUSTER_SANDBOX_ALLOW_UNCONFINED: '1' });

    expect(await optedIn({ 'a.txt': '' }, ['ls'])).toMatchObject({
      passed: true,
      output: 'a.txt',
      isolation: level === 'node-permission' ? 'unconfined' : 'unconfined+netns',
    });
    expect((await optedIn(PASSING)).isolation).toBe(level);
  });
});
