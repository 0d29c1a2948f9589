import { describe, expect, it } from 'vitest';
import { call, hang, lastMessage, step, turnOf, type Script } from '../support/muster.js';
import { aUser, eventually } from './user.js';

const asksFirst: Script = (request) =>
  turnOf(request) === 0
    ? call('escalate', { question: 'Which \x1b[2Jcolour?' })
    : `\x1b]0;x\x07${lastMessage(request)}`;

describe('continuing a task with no server', () => {
  it('exits with the question, and the command that answers it finishes the task', async () => {
    const user = await aUser(asksFirst);

    const blocked = await user.muster(['run', 'Paint', ...user.plan(step('a')), '--data', 'my data']);
    expect(blocked).toMatchObject({
      code: 3,
      stdout: '',
      stderr: expect.stringContaining('a asks: Which colour?'),
    });

    const answered = await user.paste(blocked.stderr.replace('YOUR ANSWER', 'Blue'));
    expect(answered).toMatchObject({ code: 0, stdout: expect.stringContaining('Blue') });
    expect(answered.stderr).not.toContain('colour');

    const logs = await user.muster(['logs', /task_\w+/.exec(blocked.stderr)![0]], { MUSTER_DATA: 'my data' });
    expect(logs.stdout).toMatch(/\[prompt\][^]*Do a\.[^]*\[call escalate\][^]*Blue/);
    expect(logs.stdout).not.toContain('\x1b');
  });

  it('goes on when a spent budget is raised, and when a failure is retried', async () => {
    const user = await aUser(() => (user.requests.length === 1 ? { status: 401, json: {} } : 'At last.'));

    const blocked = await user.muster(['run', 'Go', ...user.plan(step('a')), '--max-tokens', '5']);
    const failed = await user.paste(blocked.stderr.replace('--max-tokens N', '--max-tokens 100000'));
    const retried = await user.paste(failed.stderr);

    expect([blocked.code, failed.code, retried.code, retried.stdout]).toEqual([3, 1, 0, 'At last.']);
  });

  it('retries all that was cancelled, whatever the order of the plan', async () => {
    const user = await aUser(({ subtask }) => subtask);
    const plan = user.plan(step('b', ['a']), step('a'));
    const blocked = await user.muster(['run', 'Go', ...plan, '--max-tokens', '5', '--json']);
    const { id, open_escalations } = JSON.parse(blocked.stdout);
    await user.muster(['escalations', 'dismiss', open_escalations[0].id]);
    await user.muster(['budget', id, '--max-tokens', '100000']);

    expect(await user.muster(['retry', id])).toMatchObject({ code: 0, stdout: 'b' });
  });

  it('pauses on Ctrl-C, spends nothing while it is looked at, and resumes', async () => {
    const user = await aUser((request) => (user.requests.length === 1 ? hang(request) : request.subtask));
    const run = user.start(['run', 'Go', ...user.plan(step('a'), step('b', ['a']), step('c', ['a']))]);
    const id = await run.says(/task_\w+/);
    await eventually(() => user.requests.length === 1);
    expect((await user.muster(['prioritize', id, 'c', '5'])).stderr).toContain('running local server');

    const interrupted = await run.stop('SIGINT');

    expect(interrupted).toMatchObject({ code: 130, stderr: expect.stringContaining(`muster resume ${id}`) });
    expect((await user.muster(['list'])).stdout).toMatch(`${id}  paused`);
    expect(user.requests).toHaveLength(1);

    expect(await user.muster(['step', id])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('paused'),
    });
    expect(await user.paste(interrupted.stderr)).toMatchObject({ code: 0, stdout: 'b\n\nc' });
    expect(user.requests.map(({ subtask }) => subtask).sort()).toEqual(['a', 'a', 'b', 'c']);
  });

  it("offers the commands that get past the project's budget", async () => {
    const user = await aUser(() => 'Done.');
    await user.muster(['project-budget', '--max-tokens', '5']);

    const blocked = await user.muster(['run', 'Go', ...user.plan(step('a'))]);
    const [, id = ''] =
      /muster project-budget --max-tokens N && muster watch (\w+)/.exec(blocked.stderr) ?? [];
    await user.muster(['project-budget', '--max-tokens', '100000']);

    expect(await user.muster(['watch', id])).toMatchObject({ code: 0, stdout: 'Done.' });
  });

  it("offers the command that gets past an agent's share", async () => {
    const user = await aUser(() => 'Done.');
    const { stderr } = await user.muster(['run', 'Go', ...user.plan(step('a')), '--paused']);
    const [id = ''] = /task_\w+/.exec(stderr) ?? [];

    const blocked = await user.muster(['budget', id, '--agent', 'analysis', '--max-tokens', '5']);

    expect(await user.paste(blocked.stderr.replace(/--max-tokens N/, '--max-tokens 100000'))).toMatchObject({
      code: 0,
      stdout: 'Done.',
    });
  });

  it('finishes, under watch, a task whose process was killed', async () => {
    const user = await aUser((request) => (user.requests.length === 1 ? hang(request) : 'Recovered.'));
    const run = user.start(['run', 'Go', ...user.plan(step('a'))]);
    const id = await run.says(/task_\w+/);
    await eventually(() => user.requests.length === 1);
    await run.stop('SIGKILL');

    expect(await user.muster(['watch', id])).toMatchObject({ code: 0, stdout: 'Recovered.' });
    expect((await user.muster(['show', id])).stdout).toMatch(
      /a +analysis +completed +test-model[^]*Recovered\./,
    );
  });
});

it('follows a step on a server only until that step has run', async () => {
  const user = await aUser(({ subtask }) => subtask);
  await user.serve();
  const plan = user.plan(step('a'), step('b', ['a']));
  const id = (await user.muster(['run', 'Go', ...plan, '--paused', '--detach'])).stdout.trim();

  expect(await user.muster(['step', id, '--follow'])).toMatchObject({ code: 0 });
  expect(user.requests.map(({ subtask }) => subtask)).toEqual(['a']);
});

// Other systems have a `script` with other flags.
describe.runIf(process.platform === 'linux')('at a terminal', () => {
  it('draws a tree, asks for a cap and an answer, and lets no escape sequence through', async () => {
    const user = await aUser(asksFirst);
    const run = user.atTerminal(['run', 'Paint', ...user.plan(step('a')), '--max-tokens', '5']);

    await run.says(/New cap in tokens/);
    run.child.stdin.write('100000\r');
    await run.says(/Which colour\?[^]*Your answer/);
    run.child.stdin.write('Blue\r');
    const { code, stdout } = await run.ended;

    expect(code).toBe(0);
    expect(stdout).toMatch(/└─ ✓ a +analysis +completed +test-model +30 tokens[^]*Blue/);
    for (const sequence of ['\x1b[2J', '\x1b]0;']) expect(stdout).not.toContain(sequence);
  });

  it('offers a command that works, after Ctrl-C at a question', async () => {
    const user = await aUser(asksFirst);
    const run = user.atTerminal(['run', 'Paint', ...user.plan(step('a'))]);
    await run.says(/Your answer/);
    run.child.stdin.write('\x03');

    const again = await user.paste((await run.ended).stdout);

    expect(again).toMatchObject({ code: 3, stderr: expect.stringContaining('Which colour?') });
  });
});
