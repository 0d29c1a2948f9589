import type { FileContent } from '../../shared/ports/checks.js';

/** File contents by path. An object stands for its JSON. */
export type Sources = Record<string, string | object>;

export function filesOf(sources: Sources): FileContent[] {
  return Object.entries(sources).map(([path, source]) => ({
    path,
    bytes: Buffer.from(typeof source === 'string' ? source : JSON.stringify(source)),
    executable: false,
  }));
}

export function testFile(body: string): string {
  return `import { after, describe, test } from 'node:test';\nimport assert from 'node:assert/strict';\n${body}\n`;
}

export const ADD = 'export const add = (a, b) => a + b;';
export const ADD_TEST = testFile(`import { add } from './add.mjs';
test('adds', () => assert.equal(add(1, 2), 3));
test('adds zero', () => assert.equal(add(1, 0), 1));`);
export const PASSING = { 'add.mjs': ADD, 'add.test.mjs': ADD_TEST };

export function withScript(test: string, others: Record<string, string> = {}): Sources {
  return { 'package.json': { scripts: { test, ...others } } };
}
