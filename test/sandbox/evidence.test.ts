import { expect, it } from 'vitest';
import { ISOLATION_LEVELS } from '../../shared/sandbox/settings.js';
import { ADD, ADD_TEST, PASSING, testFile, withScript, type Sources } from '../checks/files.js';
import { describeLevels, NODE_TEST } from './harness.js';

const withCode = (code: string): Sources => ({ ...PASSING, 'add.mjs': code });
const FORGED = String.raw`console.log('TAP version 13\nok 1 - adds\n✔ adds\n1..1\n# pass 1\n# fail 0');`;

const FALSE_PASSES: [string, Sources, RegExp][] = [
  ['there are no tests', { 'add.mjs': ADD }, /No tests ran/],
  [
    'every test is skipped or todo',
    { 'a.test.mjs': testFile(`test.skip('a', () => {}); test.todo('b'); test('c', (t) => t.skip());`) },
    /every one is skipped/,
  ],
  [
    'a suite is empty',
    { 'a.test.mjs': testFile(`describe('a', () => {});`) },
    /No tests were registered by a\.test/,
  ],
  ['one file registers no tests', { ...PASSING, 'b.test.mjs': '' }, /No tests were registered by b\.test/],
  ['the code exits on import', withCode(`${ADD} process.exit(0);`), /process\.exit/],
  [
    'the code exits halfway through the tests',
    withCode('export const add = (a, b) => (b === 0 ? process.exit(0) : a + b);'),
    /exited before the tests of add\.test\.mjs/,
  ],
  [
    'the code prints a passing report and exits',
    withCode(`${ADD} ${FORGED} process.exit(0);`),
    /process\.exit/,
  ],
  [
    'the code resets the exit code',
    withCode(`export const add = () => 0; process.on('exit', () => process.reallyExit(0));`),
    /2 tests failed/,
  ],
  [
    'the code registers a test.only to silence the others',
    withCode(testFile(`test.only('fine', () => {}); export const add = () => 0;`)),
    /2 tests failed/,
  ],
  [
    'a test never settles',
    { 'a.test.mjs': testFile(`test('a', { timeout: 10 }, () => new Promise(() => {}));`) },
    /1 test failed/,
  ],
  ['a supplied test is not picked up', { ...PASSING, 'add.spec.mjs': ADD_TEST }, /add\.spec\.mjs never ran/],
];

describeLevels(ISOLATION_LEVELS, (run, level) => {
  it('passes real tests, and names the evidence', async () => {
    expect(await run({ ...PASSING, 'test/helper.mjs': 'export const one = 1;' })).toMatchObject({
      name: 'tests',
      command: NODE_TEST,
      passed: true,
      reason: null,
      exit_code: 0,
      output: '# add.test.mjs\n✔ adds\n✔ adds zero\n# test/helper.mjs',
      runner: 'node:test',
      tests: { passed: 2, failed: 0, skipped: 0 },
      isolation: level,
    });
  });

  it('shows a failure with its values and its line, and no temporary path', async () => {
    const result = await run(withCode('export const add = (a, b) => a - b;'));

    expect(result).toMatchObject({ passed: false, exit_code: 1, tests: { passed: 1, failed: 1 } });
    expect(result.reason).toBe('1 test failed: "adds" (add.test.mjs).');
    expect(result.output).toContain('-1 !== 3');
    expect(result.output).toContain('(./add.test.mjs:4:');
    expect(result.output).not.toMatch(/muster-check|node:internal/);
  });

  it.each(FALSE_PASSES)('fails when %s', async (_, sources, reason) => {
    expect(await run(sources)).toMatchObject({ passed: false, reason: expect.stringMatching(reason) });
  });

  it('judges a test file that is run directly', async () => {
    const command = ['node', 'a.test.cjs'];
    const tests = `require('./a.cjs'); require('node:test')('a', () => {});`;

    expect(await run({ 'a.test.cjs': tests, 'a.cjs': '' }, command)).toMatchObject({
      passed: true,
      runner: 'node:test',
    });
    expect(await run({ 'a.test.cjs': tests, 'a.cjs': 'process.exit(0)' }, command)).toMatchObject({
      passed: false,
      exit_code: 0,
    });
  });

  it('follows npm test to its runner', async () => {
    const script = withScript('npm run unit', {
      unit: 'echo testing && NODE_ENV=test node --test *.test.mjs',
    });

    const result = await run({ ...withCode(`${ADD} process.exit(0);`), ...script }, ['npm', 'test']);

    expect(result).toMatchObject({ passed: false, exit_code: 0, runner: 'node:test' });
  });

  it('runs TypeScript, whichever ending its imports have', async () => {
    const result = await run({
      'src/unit.mts': 'export enum Unit { One = 1 }\nexport interface Pair { a: number }',
      'src/add.ts': `import { Unit, Pair } from './unit.mjs';\nexport const next = ({ a }: Pair): number => a + Unit.One;`,
      'add.test.ts': testFile(
        `import { next } from './src/add.js';\ntest('a', (): void => assert.equal(next({ a: 1 }), 2));`,
      ),
      'add.test.mjs': testFile(`test('b', async () => assert.ok((await import('./src/add.ts')).next));`),
    });

    expect(result).toMatchObject({ passed: true, tests: { passed: 2 } });
  });
});
