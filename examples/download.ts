// Has code written against a test, and saves the package once it has passed the test and a review.
import { writeFile } from 'node:fs/promises';
import { MusterClient } from 'muster-agents/sdk';

const muster = new MusterClient();

const test = `import assert from 'node:assert/strict';
import test from 'node:test';
import double from './double.mjs';

test('doubles a number', () => assert.equal(double(21), 42));
`;

const { id } = await muster.createTask({
  goal: 'A function that doubles a number',
  plan: { subtasks: [{ id: 'write', agent: 'code', instructions: 'Write double.mjs, to pass its test.' }] },
  files: [{ path: 'double.test.mjs', content: test }],
  checks: [{ name: 'tests', command: ['node', '--test'] }],
  budget: { max_tokens: 100_000 },
});

const { status, result, error } = await muster.waitForTask(id, { signal: AbortSignal.timeout(600_000) });
if (!result?.assurance) throw new Error(`The task is ${status}. ${error ?? ''}`);

// This checks the ZIP against the hash that the task released.
await writeFile('double.zip', await muster.downloadPackage(id));
console.log(`Saved double.zip, with the assurance ${result.assurance}.`);
