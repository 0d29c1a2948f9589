import { describe, expect, it } from 'vitest';
import { findTampering, isProtected } from '../../shared/checks/protection.js';
import type { Check } from '../../shared/domain/checks.js';
import { filesOf, PASSING, withScript, type Sources } from './files.js';

const check = (command: string, globs?: string[]): Check[] => [
  { name: 'tests', command: command.split(' '), protected: globs },
];
const MANIFEST = { name: 'a', scripts: { test: 'node --test' } };
const PROJECT = { ...PASSING, 'package.json': MANIFEST };

function tampered(supplied: Sources, changes: Sources, checks = check('npm test')): string[] {
  const current = filesOf({ ...supplied, ...changes });
  return findTampering({ supplied: filesOf(supplied), current, checks }).map(({ path }) => path);
}

describe('findTampering', () => {
  it('lets agents change code, add tests, dependencies and scripts of their own', () => {
    const manifest = {
      type: 'module',
      dependencies: { a: '1' },
      scripts: { lint: 'eslint', ...MANIFEST.scripts },
    };

    expect(tampered(PROJECT, { 'add.mjs': '', 'more.test.mjs': '', 'package.json': manifest })).toEqual([]);
  });

  it('protects supplied tests even with no checks', () => {
    expect(tampered(PASSING, { 'add.test.mjs': '' }, [])).toEqual(['add.test.mjs']);
  });

  it('says whether a file was changed or deleted', () => {
    expect(findTampering({ supplied: filesOf(PASSING), current: [], checks: [] })).toEqual([
      { path: 'add.test.mjs', message: expect.stringContaining('deleted') },
    ]);
  });

  it.each<[string, Sources]>([
    ['a rewritten script', withScript('echo ok')],
    ['a script that runs before the tests', withScript('node --test', { pretest: 'rm *.test.mjs' })],
    ['new test settings', { 'package.json': { ...MANIFEST, jest: { testMatch: [] } } }],
    ['a manifest that no longer parses', { 'package.json': '{' }],
    ['a new .npmrc', { '.npmrc': 'script-shell=true' }],
    ['a new runner configuration', { 'vitest.config.ts': '' }],
    ['a home-made runner', { 'node_modules/.bin/node': '' }],
  ])('finds %s', (_, changes) => {
    expect(tampered(PROJECT, changes)).toEqual(Object.keys(changes));
  });

  it("finds a new manifest that hides the user's script", () => {
    const checks = check('npm --prefix app test');

    expect(tampered(PROJECT, { 'app/package.json': { scripts: { test: 'true' } } }, checks)).toEqual([
      'app/package.json',
    ]);
  });

  it('lets an agent write the manifest that the user left out, and configure tests of its own', () => {
    expect(tampered(PASSING, withScript('node --test'))).toEqual([]);
    expect(tampered({ 'notes.md': '' }, { 'vitest.config.ts': '' }, [])).toEqual([]);
  });

  it('finds a new script that filters the supplied tests', () => {
    const manifest = withScript('npm run unit', { unit: 'node --test --test-name-pattern=zero' });

    expect(tampered(PASSING, manifest)).toEqual(['package.json']);
  });

  it('protects only the test settings of pyproject.toml', () => {
    const toml = (version: string, options: string) => ({
      'pyproject.toml': `[project]\nversion = "${version}"\n[tool.pytest.ini_options]\naddopts = "${options}"`,
    });

    expect(tampered(toml('1', '-q'), toml('2', '-q'), check('pytest'))).toEqual([]);
    expect(tampered(toml('1', '-q'), toml('1', '--co'), check('pytest'))).toEqual(['pyproject.toml']);
  });
});

describe('a check that lists its own protected files', () => {
  const listed = check('npm test', ['*.test.mjs']);
  const UNIT = { unit: 'node --test' };

  it.each([
    'npm run unit',
    'npm run unit | cat',
    'if true; then npm run unit; fi',
    'npm run unit --foreground-scripts',
    'run-s un*',
    'sh run.sh',
  ])('still guards the script behind "%s"', (script) => {
    const supplied = { ...PASSING, ...withScript(script, UNIT), 'run.sh': 'set -e\nnpm run unit\n' };

    expect(tampered(supplied, withScript(script, { unit: 'echo ok' }), listed)).toEqual(['package.json']);
    expect(tampered(supplied, withScript(script, { ...UNIT, other: 'echo' }), listed)).toEqual([]);
  });

  it.each(['pnpm -r unit', 'pnpm --filter app unit', 'pnpm -F app unit'])(
    'still guards the script of another package behind "%s"',
    (script) => {
      const app = (unit: string): Sources => ({
        'packages/app/package.json': { name: 'app', scripts: { unit } },
      });
      const supplied = { ...withScript(script), ...app('node --test') };

      expect(tampered(supplied, app('echo ok'), listed)).toEqual(['packages/app/package.json']);
    },
  );

  it.each<[string, Sources]>([
    ['a new hook', withScript('node verify.mjs | cat', { pretest: 'echo' })],
    ['a rewritten file that the script executes', { 'verify.mjs': '' }],
    ['a changed .npmrc', { '.npmrc': 'script-shell=true' }],
    ['a changed dependency', { 'node_modules/jest/index.js': '' }],
  ])('still finds %s', (_, changes) => {
    const files = { 'verify.mjs': '1', '.npmrc': '', 'node_modules/jest/index.js': '1' };

    expect(tampered({ ...files, ...withScript('node verify.mjs | cat') }, changes, listed)).toEqual(
      Object.keys(changes),
    );
  });

  it('frees a program that its own command names, which by default is protected', () => {
    const mend = (globs?: string[]) =>
      tampered({ 'main.mjs': '1' }, { 'main.mjs': '2' }, check('node main.mjs', globs));

    expect([mend([]), mend()]).toEqual([[], ['main.mjs']]);
  });

  it('frees the scripts that it does not reach, and the tests that it does not list', () => {
    const supplied = { ...PASSING, ...withScript('node --test add.test.mjs', { build: 'a' }) };
    const changes = { 'add.test.mjs': '', ...withScript('node --test add.test.mjs', { build: 'b' }) };

    expect(tampered(supplied, changes, check('npm test', []))).toEqual([]);
  });
});

describe("a script that an agent writes for the user's check", () => {
  const scripts = (table: object): Sources => ({ 'package.json': { scripts: table } });

  it.each<[string, string, Sources]>([
    ['npm test', 'test', scripts({})],
    ['npm test', 'unit', scripts({ test: 'npm run unit' })],
    ['npm run check', 'check', {}],
    ['sh run.sh', 'test', { 'run.sh': 'npm test' }],
  ])('must run the supplied tests: %s, with no "%s"', (command, name, more) => {
    const given = (more['package.json'] as { scripts: object } | undefined)?.scripts;
    const writing = (script: string) =>
      tampered({ ...PASSING, ...more }, scripts({ ...given, [name]: script }), check(command));

    expect(writing('node --test')).toEqual([]);
    for (const script of [
      'echo ok',
      'true || node --test',
      'node --check add.test.mjs',
      'node --test --test-only',
    ]) {
      expect(writing(script), script).toEqual(['package.json']);
    }
  });

  it('need not run them if it has another job', () => {
    expect(tampered(PASSING, scripts({ build: 'node add.mjs' }), check('npm run build'))).toEqual([]);
  });
});

describe('isProtected', () => {
  const paths = [
    'src/a.js',
    'src/a.spec.ts',
    'test/data.json',
    'test_a.py',
    '.mocharc.yml',
    'verify.mjs',
    'setup.mjs',
  ];
  const manifest = withScript(
    'node --check src/a.js && eslint src/a.js && node --import ./setup.mjs verify.mjs',
  );
  const supplied = filesOf({ ...Object.fromEntries(paths.map((path) => [path, ''])), ...manifest });
  const protectedBy = (checks: Check[]) =>
    [...paths, 'package.json', 'new.test.js'].filter((path) => isProtected(path, { supplied, checks }));
  const DEFAULTS = ['src/a.spec.ts', 'test/data.json', 'test_a.py', '.mocharc.yml'];

  it('covers supplied tests and their configuration', () => {
    expect(protectedBy([])).toEqual(DEFAULTS);
  });

  it('covers a file that the command names', () => {
    expect(protectedBy(check('node ./verify.mjs'))).toEqual([...DEFAULTS, 'verify.mjs']);
  });

  it('covers what a script executes, but not what it only reads', () => {
    expect(protectedBy(check('npm test'))).toEqual([...DEFAULTS, 'verify.mjs', 'setup.mjs']);
  });

  it("takes the user's globs in place of the defaults, but never of what the check executes", () => {
    expect(protectedBy(check('npm test', ['*.spec.ts', 'test/']))).toEqual([
      'src/a.spec.ts',
      'test/data.json',
      'verify.mjs',
      'setup.mjs',
    ]);
    expect(protectedBy(check('npm test', []))).toEqual(['verify.mjs', 'setup.mjs']);
  });
});
