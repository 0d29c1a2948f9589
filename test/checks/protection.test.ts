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

  it("takes the user's globs in place of the defaults", () => {
    expect(protectedBy(check('npm test', ['*.spec.ts', 'test/']))).toEqual([
      'src/a.spec.ts',
      'test/data.json',
    ]);
    expect(protectedBy(check('npm test', []))).toEqual([]);
  });
});
