import { describe, expect, it } from 'vitest';
import { call, lastMessage, step, turnOf } from '../support/muster.js';
import { aUser } from './user.js';

describe('working with the agents from the command line', () => {
  it('says what each subtask waits for, and a message ends the wait', async () => {
    const user = await aUser((request) =>
      request.subtask === 'a' && turnOf(request) === 0 ? call('wait_for_mail') : 'Done.',
    );
    await user.serve();
    const plan = user.plan(step('a', [], { claims: ['src'] }), step('b', [], { claims: ['src/b.ts'] }));
    const terminal = user.atTerminal(['run', 'Paint', ...plan]);
    const id = await terminal.says(/task_[0-9a-f]+/);
    const waits = /blocked.*Waiting for mail\.[^]*pending.*Waiting for "a" to release src\./;

    await terminal.says(waits);
    expect((await user.muster(['show', id])).stdout).toMatch(waits);

    await user.muster(['send', id, 'a', 'Go on.']);
    expect((await terminal.ended).code).toBe(0);
  });

  it('shares a value, chats about the task at a terminal, and lists what happened', async () => {
    const user = await aUser((request) => {
      if (request.agent === 'coordinator')
        return JSON.stringify({
          reply: '\x1b[2J[done] Anything',
          actions: [{ action: 'set_max_tokens', value: 70_000 }],
        });
      return turnOf(request) === 0
        ? call('read_context', { key: 'colour', scope: 'project' })
        : call('escalate', { question: lastMessage(request) });
    });
    await user.serve();
    await user.muster(['context', 'set', 'colour', 'teal']);
    const [blocked, stale] = await Promise.all([
      user.muster(['run', 'Paint', ...user.plan(step('a'))]),
      user.muster(['context', 'set', 'colour', 'red', '--if-version', '0']),
    ]);
    const [id] = /task_[0-9a-f]+/.exec(blocked.stderr)!;
    expect(stale.stderr).toContain('is at version 1');

    const proposed = await user.muster(['chat', id, 'More tokens, please.']);
    expect(proposed).toMatchObject({
      code: 0,
      stdout: '  [done] Anything\n[proposed] Set the budget to 70000 tokens.\n',
    });
    expect((await user.paste(proposed.stderr)).stdout).toBe('[done] Set the budget to 70000 tokens.\n');

    const terminal = user.atTerminal(['chat', id]);
    await terminal.says(/Ctrl-D ends the chat[^]*> /);
    terminal.child.stdin.write('And again.\n');
    await terminal.says(/\[y\/N\]/);
    terminal.child.stdin.write('y\n');
    await terminal.says(/\[y\/N\][^]*\[done\] Set[^]*> /);
    terminal.child.stdin.write('\x04');
    expect((await terminal.ended).code).toBe(0);

    const listed = await user.muster(['activity', '--type', 'escalation,chat.acted', '--since', '1h']);
    expect(listed.stdout).toMatch(/(coordinator +chat\.acted[^]*){2}analysis +escalation\.opened +a: .*teal/);
  });
});
