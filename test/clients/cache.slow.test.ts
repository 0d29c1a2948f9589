import { describe, expect, it } from 'vitest';
import { step } from '../support/muster.js';
import { aUser } from './user.js';

describe('the caches and the export, from the command line', () => {
  it('reuses a result unless told not to, exports what really ran, and sets a limit', async () => {
    const user = await aUser(() => 'Done.');
    await user.serve();
    const run = ['run', 'Paint', ...user.plan(step('a', [], { cache: true }))];
    await user.muster(run);

    const [again] = await Promise.all([user.muster(run), user.muster([...run, '--no-cache'])]);
    const [set] = await Promise.all([
      user.muster(['cache', 'set', 'pages', '--on', '--max-size', '2MiB', '--max-age', '6h']),
      user.muster(['export', '--no-metadata', '--out', 'train.jsonl']),
    ]);

    expect(again.stderr).toMatch(/a: completed, from the cache[^]*1 hit saved 15 tokens/);
    expect(set.stdout).toMatch(/pages +on +0 of 1024 +0 bytes of 2 MiB +6h/);
    const lines = user.read('train.jsonl').toString().trimEnd().split('\n');
    expect(lines.map((line) => Object.keys(JSON.parse(line)).join())).toEqual([
      'messages,tools',
      'messages,tools',
    ]);
  });
});
