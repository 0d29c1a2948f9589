import { expect, it } from 'vitest';
import type { Sources } from '../checks/files.js';
import { aSandbox } from './harness.js';

const { run, lock } = aSandbox();

const monorepo = (packageManager: string, test: string, sibling: string): Sources => ({
  'package.json': {
    name: 'root',
    private: true,
    packageManager,
    workspaces: ['packages/*'],
    scripts: { test },
  },
  'packages/core/package.json': {
    name: 'core',
    version: '1.0.0',
    type: 'module',
    exports: './dist/index.js',
    scripts: { build: 'esbuild index.ts --outdir=dist', test: 'c8 mocha --bail' },
    devDependencies: { esbuild: '0.21.5', mocha: '^10', c8: '^9' },
  },
  'packages/core/index.ts': 'export const add = (a: number, b: number) => a + b;',
  'packages/core/test/a.js': `it('bad', () => { throw new Error(); }); it('good', () => {});`,
  'packages/app/package.json': {
    name: 'app',
    version: '1.0.0',
    scripts: { test: 'vitest' },
    dependencies: { core: sibling },
    devDependencies: { vitest: '^2' },
  },
  'packages/app/a.test.ts': `import { test, expect } from 'vitest'; import { add } from 'core';
    test('adds', () => expect(add(1, 2)).toBe(3)); test('bad', () => expect(1).toBe(2));`,
});

const PNPM_WORKSPACE = { 'pnpm-workspace.yaml': 'packages: [packages/*]' };

it.each<[string, Sources]>([
  ['npm', monorepo('npm@10.0.0', 'npm test --workspaces', '*')],
  ['pnpm', { ...monorepo('pnpm@9.1.0', 'pnpm -r test', 'workspace:*'), ...PNPM_WORKSPACE }],
  ['Yarn 1', monorepo('yarn@1.22.0', 'yarn workspaces run test', '*')],
  ['Yarn 4', monorepo('yarn@4.1.0', 'yarn workspaces foreach -A --exclude root run test', 'workspace:*')],
])('locks, installs, builds and tests a workspace with %s', async (_, sources) => {
  const locked = await lock(sources);
  const waived = ['packages/app/a.test.ts > bad', 'packages/core/test/a.js > bad'];

  const result = await run({ ...sources, ...locked }, 'npm test', { waived });

  expect(Object.values(locked)).toEqual([expect.not.stringContaining('muster.invalid')]);
  expect(await lock({ ...sources, ...locked })).toEqual({});
  expect(result).toMatchObject({ reason: null, tests: { passed: 2, failed: 2 } });
});

it('hears jest behind a pipe and mocha behind nyc, and doubts jest when the code exits', async () => {
  const sources = {
    'package.json': { devDependencies: { jest: '^29', nyc: '^15', mocha: '^8' } },
    'a.test.js': `require('./a.js'); test('a', () => {});`,
    'a.js': '',
    'b.js': `it('b', () => {});`,
  };

  const { outcomes } = await run(sources, 'jest --coverage | cat; nyc mocha b.js');
  const exited = await run({ ...sources, 'a.js': 'process.exit(0);' }, 'jest');

  expect(outcomes).toEqual({ 'a.test.js > a': 'passed', 'b.js > b': 'passed' });
  expect(exited.reason).toMatch(/no report from jest/);
});

it.each([
  ['jest', '^29', 'jest', 'afterAll', '(set-up or tear-down)'],
  ['vitest', '^2', 'vitest --globals', 'afterAll', '(set-up or tear-down)'],
  ['mocha', '^10', 'mocha a.test.js', 'after', 'g "after all" hook for "a" (set-up or tear-down)'],
])('lets the failures of %s outside any test be waived', async (name, version, script, hook, fixture) => {
  const sources = {
    'package.json': { devDependencies: { [name]: version } },
    'a.test.js': `describe('g', () => { ${hook}(() => { throw new Error(); }); it('a', () => {}); });`,
    'b.test.js': `throw new Error();`,
  };
  const waived = [`a.test.js > ${fixture}`, 'b.test.js > (loading the file)'];

  expect((await run(sources, script, { waived: waived.slice(1) })).passed).toBe(false);
  expect((await run(sources, script, { waived })).reason).toBeNull();
});

it('locks a dependency that was added to a uv project, and installs it', async () => {
  const sources = {
    'pyproject.toml':
      '[project]\nname = "a"\ndynamic = ["version"]\nrequires-python = ">=3.9"\ndependencies = ["six"]',
    'uv.lock': 'version = 1\nrequires-python = ">=3.9"\n',
    'test_a.py': 'import six\ndef test_a(): pass',
  };

  const locked = await lock(sources);

  expect(locked['uv.lock']).toMatch(/registry = "https:\/\/pypi\.org\/simple"[^]*files\.pythonhosted\.org/);
  expect(await lock({ ...sources, ...locked })).toEqual({});
  expect((await run({ ...sources, ...locked }, 'uv run pytest')).reason).toBeNull();
});
