import { describe, expect, it } from 'vitest';
import { call, download, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { branching, filesOf, solo, totalling } from './support.js';

describe('the refactor agent', () => {
  it('finds smells, and what a change would reach', async () => {
    const files = filesOf({
      'src/index.ts':
        "import { cart } from './cart.js';\nimport { invoice, pick } from './invoice';\nexport const all: unknown[] = [cart, invoice, pick];\n",
      'src/cart.ts': `${totalling('cart')}export const spare: number = 1;\n`,
      'src/invoice.js': `${totalling('invoice')}${branching('pick', 12)}const forgotten = 1;\n`,
      'src/orphan.js': 'export const lost = 1;\n',
      'test/all.test.ts': "import '../src';\n",
      'README.md': '',
    });

    const { told } = await solo(
      'refactor',
      [
        call('find_smells'),
        call('show_impact', { path: 'src/cart.ts' }),
        call('find_smells', { path: 'README.md' }),
        call('show_impact', { path: 'nope.js' }),
      ],
      { files },
    );

    expect(told[0]!.split('\n').filter((line) => line.startsWith('- '))).toEqual([
      expect.stringMatching(/^- src\/invoice.js: lines 1-\d+ repeat src\/cart.ts, lines 1-\d+$/),
      expect.stringMatching(/^- src\/invoice.js: line 10: .*'pick' has a complexity of 13/),
      expect.stringMatching(/^- src\/invoice.js: line 24: 'forgotten' is assigned a value but never used/),
      '- src/orphan.js: no file imports it',
      '- src/cart.ts: nothing in the project uses spare',
    ]);
    expect(told.slice(1)).toEqual([
      'Imported directly by: src/index.ts\nReached through those by: test/all.test.ts\nTests among them: test/all.test.ts',
      expect.stringMatching(/^Error: There is no JavaScript/),
      'Error: No file matches the path "nope.js".',
    ]);
  });

  it('can change no test, even one that the user freed, and cannot finish while one fails', async () => {
    const { task, told } = await solo(
      'refactor',
      [
        write({ [TEST.path]: '' }),
        call('delete_file', { path: TEST.path }),
        write({ 'sum.mjs': BROKEN }),
        'Done.',
        write({ 'sum.mjs': SUM }),
      ],
      {
        files: [TEST, ...filesOf({ 'sum.mjs': 'export function sum(a, b) { return a + b; }\n' })],
        checks: CHECKS,
        parameters: { allow_edit: ['*.test.mjs'] },
      },
    );

    expect(told.slice(0, 2)).toEqual(
      Array(2).fill(expect.stringMatching(/^Error: sum.test.mjs belongs to the tests/)),
    );
    expect(told[3]).toMatch(/The checks must pass before you finish[^]*adds two numbers/);
    const { files, manifest } = await download(task);
    expect(files).toEqual({ 'sum.mjs': SUM, [TEST.path]: TEST.content });
    expect(manifest.assurance).toBe('user_checks');
  });
});
