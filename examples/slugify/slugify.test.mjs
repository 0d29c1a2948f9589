import assert from 'node:assert/strict';
import test from 'node:test';
import { slugify } from './slugify.mjs';

test('joins lower-case words with hyphens', () => {
  assert.equal(slugify('Hello World'), 'hello-world');
});

test('drops punctuation and outer hyphens', () => {
  assert.equal(slugify('  Ready, set... go!  '), 'ready-set-go');
});

test('keeps the letter under an accent', () => {
  assert.equal(slugify('Crème Brûlée'), 'creme-brulee');
});
