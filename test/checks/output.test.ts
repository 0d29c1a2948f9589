import { expect, it } from 'vitest';
import { readableOutput } from '../../shared/checks/output.js';

const lines = (count: number, text: string) => `${text}\n`.repeat(count);

it('drops terminal escapes, control characters and the frames of Node itself', () => {
  expect(readableOutput('\u001b[31mred\u001b[0m\u0007\0\r\n    at run (node:internal/a:1:1)\n\tend\n')).toBe(
    'red\n\tend',
  );
});

it('drops passing tests before anything else', () => {
  expect(readableOutput(`${lines(1000, '✔ passes')}✖ fails\n    why`)).toBe(
    '[1000 passing tests left out]\n✖ fails\n    why',
  );
});

it('keeps a failure in the middle of a flood, and the end', () => {
  const flood = lines(5000, 'шум '.repeat(10));

  const output = readableOutput(`${flood}✖ fails\n    why\n${flood}summary`);

  expect(output).toMatch(/✖ fails\n {4}why[^]*summary$/);
  expect(Buffer.byteLength(output)).toBeLessThan(6200);
});
