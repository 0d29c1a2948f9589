import { describe, expect, it } from 'vitest';
import { step } from '../support/muster.js';
import { aUser } from './user.js';

describe('learning from the command line', () => {
  it('carries a rating into the next run, with no server', async () => {
    const user = await aUser(({ body }) => body.messages[1].content);
    const run = () => user.muster(['run', 'Paint', ...user.plan(step('a'))]);
    expect((await user.muster(['learning', 'on', '--max-tokens', '50000'])).stdout).toMatch(
      /on\n.*50,000 tokens a month/,
    );
    const [id] = /task_[0-9a-f]+/.exec((await run()).stderr)!;

    await user.muster(['rate', id, '2', 'Use \x1b[2Jteal.']);

    expect((await user.muster(['lessons', 'list', '--task', id])).stdout).toMatch(
      /active +analysis +low rating +Use teal\./,
    );
    expect((await run()).stdout).toMatch(/Lessons from earlier work[^]*teal\./);
  });
});
