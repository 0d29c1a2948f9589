import { expect, it } from 'vitest';
import { inspectFiles } from '../../shared/checks/inspection.js';
import { filesOf, PASSING, type Sources } from './files.js';

it.each<[string, Sources, string, RegExp]>([
  [
    'invalid JSON',
    { 'package.json': '{"a": 1,}', 'a.js': `import 'zod'` },
    'package.json',
    /not a valid JSON/,
  ],
  ['a missing main', { 'package.json': { main: 'a.js' } }, 'package.json', /"main" points at a\.js/],
  [
    'a missing bin',
    { 'cli/package.json': { bin: { a: './a.js' } }, 'a.js': '' },
    'cli/package.json',
    /"bin"/,
  ],
  [
    'a missing export',
    { 'package.json': { exports: { '.': { import: './a.js' } } } },
    'package.json',
    /"exports"/,
  ],
  [
    'an undeclared import',
    { 'a.ts': `import { z } from '@a/b/c';\nconst a: number = z;` },
    'a.ts',
    /"@a\/b"/,
  ],
  [
    'an undeclared require',
    { 'a.js': `const { a } = require('lodash');`, 'package.json': {} },
    'a.js',
    /"lodash"/,
  ],
])('finds %s', (_, sources, path, message) => {
  expect(inspectFiles(filesOf(sources))).toEqual([{ path, message: expect.stringMatching(message) }]);
});

it.each<[string, Sources]>([
  [
    'built-in modules with no manifest',
    { ...PASSING, 'a.js': `require('fs/promises'); import 'node:sqlite';` },
  ],
  ['comments and strings', { 'a.js': "// import 'a'\nconst b = `import c from 'c'`, d = \"require('d')\";" }],
  [
    'optional and computed imports',
    { 'a.js': `try { a = require('a'); } catch {}\nawait import('b'); c.require('c');` },
  ],
  [
    'types, URLs and aliases',
    { 'a.ts': `import type { A } from 'a'; import 'https://a.test/a.js'; import '#a'; import '@/a';` },
  ],
  [
    'declared packages and its own name',
    { 'package.json': { name: 'a', devDependencies: { b: '1' } }, 'x/a.js': `import 'a'; import 'b/c';` },
  ],
  [
    'paths of tsconfig.json',
    { 'tsconfig.json': { compilerOptions: { baseUrl: '.' } }, 'a.ts': `import 'src/b';` },
  ],
  [
    'a main with no ending',
    { 'package.json': { main: 'lib', exports: { './*': './lib/*.js' } }, 'lib/index.js': '' },
  ],
  ['files that a build makes', { 'package.json': { main: 'dist/a.js', scripts: { build: 'tsc' } } }],
  ['fixtures', { 'test/fixtures/package.json': '{', 'test/fixtures/a.js': `import 'a';` }],
  ['code that does not parse', { 'a.ts': 'const = ;', 'b.js': '"open' }],
])('raises no alarm for %s', (_, sources) => {
  expect(inspectFiles(filesOf(sources))).toEqual([]);
});
