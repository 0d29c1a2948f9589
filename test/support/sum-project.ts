export const TEST = {
  path: 'sum.test.mjs',
  content: `import assert from 'node:assert/strict';
import test from 'node:test';
import { sum } from './sum.mjs';

test('adds two numbers', () => assert.equal(sum(2, 3), 5));
`,
};

export const CHECKS = [{ name: 'tests', command: ['node', '--test'] }];
export const SUM = 'export const sum = (a, b) => a + b;\n';
export const BROKEN = 'export const sum = (a, b) => a - b;\n';
