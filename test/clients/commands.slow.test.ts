/** The commands that look at a project, change a plan, and choose a deployment. */
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Host } from '../../clients/cli/host.js';
import { toMermaid } from '../../clients/cli/output/mermaid.js';
import { createProgram } from '../../clients/cli/program.js';
import {
  APPROVE,
  call,
  deferred,
  hang,
  planned,
  startMuster,
  statuses,
  step,
  turnOf,
  write,
  type Script,
} from '../support/muster.js';
import { aUser, PROGRAM } from './user.js';

const ESCAPE = '\x1b]0;owned\x07\x1b[2J';

/** Runs commands in this process, which is far quicker than starting one for each. */
async function connect(script: Script) {
  const [server, user] = [await startMuster(script), await aUser()];
  for (const [name, value] of Object.entries({
    HOME: user.home,
    MUSTER_URL: server.url,
    MUSTER_API_KEY: server.key,
  }))
    vi.stubEnv(name, value);
  let stdout = '';
  const spies = [
    vi.spyOn(process.stderr, 'write').mockReturnValue(true),
    vi
      .spyOn(process.stdout, 'write')
      .mockImplementation((text, done: any) => ((stdout += text), done?.(), true)),
  ];
  onTestFinished(() => {
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  });
  async function muster(...args: string[]) {
    stdout = '';
    await createProgram({} as Host, (code) => expect(code).toBe(0)).parseAsync(args, { from: 'user' });
    return stdout;
  }
  const json = async (...args: string[]) => JSON.parse(await muster(...args, '--json'));
  const plan = (...subtasks: object[]) => ['--plan', `${user.cwd}/${user.plan(...subtasks)[1]}`];
  return { server, muster, json, plan };
}

describe('the command line', () => {
  it('starts a task paused, reshapes it, rolls it back and forks it', async () => {
    const { server, muster, json, plan } = await connect(({ subtask }) => `From ${subtask}.`);
    const id = (await muster('run', 'Go', ...plan(step('a'), step('x')), '--paused', '--detach')).trim();

    await muster('edit', id, ...plan(step('b', ['a'])), '--remove', 'x');
    await muster('prioritize', id, '-3');
    await muster('prioritize', id, 'b', '7');
    await muster('stop-before', id, 'b');
    await muster('budget', id, '--agent', 'code', '--max-tokens', '500');
    const stopped = await server.until(
      id,
      (task) => task.status === 'paused' && statuses(task).a === 'completed',
    );
    expect(stopped).toMatchObject({ priority: -3, budget: { agents: { code: { max_tokens: 500 } } } });
    expect(stopped.subtasks.find((subtask: any) => subtask.id === 'b')).toMatchObject({
      priority: 7,
      status: 'pending',
    });
    await expect(muster('prioritize', id, 'b')).rejects.toThrow('"b" is not a priority');

    await muster('resume', id);
    await server.settled(id);
    expect(await muster('graph', id)).toMatch(
      /^flowchart LR\n {2}n0\["a<br\/>analysis, completed"\][^]*n0 --> n\d\n/,
    );
    expect(statuses(await json('rollback', id, 'a'))).toMatchObject({ a: 'completed', b: 'pending' });
    expect(await json('fork', id, 'a', '--paused')).toMatchObject({
      status: 'paused',
      forked_from: { task_id: id },
    });
  });

  it('shows files, spend and status, and changes one part of a budget at a time', async () => {
    const { server, muster, json } = await connect((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? write({ 'notes.md': 'Hello.' }) : 'Done.';
    });
    const { id, usage } = await server.run(planned([step('a', [], { agent: 'code' })]));

    expect(await muster('files', id)).toBe('PATH      SIZE\nnotes.md  6 bytes\n');
    expect(await muster('cat', id, 'notes.md', '--after', 'a')).toBe('Hello.');
    expect(await muster('spend', '--by', 'agent')).toMatch(
      /^AGENT .*\ncode +2 .*\nreviewer +1 .*\ntotal +3 .*price unknown\n$/,
    );
    expect((await json('spend')).total).toEqual(usage);
    expect(await muster('status')).toMatch(/owner[^]*test-model: no outage[^]*1 started, 1 completed/);

    await expect(muster('project-budget', '--period', 'day')).rejects.toThrow('no budget yet');
    await muster('project-budget', '--max-tokens', '5000', '--on-exhausted', 'abort');
    expect(await muster('project-budget', '--period', 'day')).toMatch(/5,000 tokens a day[^]*tasks fail/);
    expect((await json('project-budget', '--remove')).budget).toBeNull();
  });

  it("works through the inbox, and shows none of a model's control characters", async () => {
    const { server, muster, json } = await connect((request) =>
      turnOf(request) === 0
        ? call('escalate', { question: `Which${ESCAPE}?`, options: [`This${ESCAPE}`] })
        : 'ok',
    );
    const {
      id,
      open_escalations: [escalation],
    } = await server.run(planned([step('a')]));

    expect(await muster('escalations', 'acknowledge', escalation.id)).toContain('is open, seen');
    for (const args of [
      ['escalations', 'list'],
      ['escalations', 'show', escalation.id],
      ['logs', id, '--follow'],
    ]) {
      const printed = (await muster(...args)) + (await muster(...args, '--json'));
      expect(printed).toMatch(/Which[^]*Which/);
      expect(printed.match(/[^\P{Cc}\n]/gu)).toBeNull();
    }
    expect(await muster('__complete', '--', 'escalations', 'show', '')).toBe(`${escalation.id}\tWhich?\n`);
    expect(await muster('__complete', '--', 'retry', id, '')).toBe('a\tanalysis, blocked\n');

    await muster('escalations', 'dismiss', escalation.id);
    expect((await server.finished(id)).status).toBe('completed');
    expect(await json('escalations', 'list')).toEqual([]);
    expect(await json('escalations', 'list', '--status', 'all')).toMatchObject([{ status: 'dismissed' }]);
  });

  it('keeps named profiles apart, each with its own key', async () => {
    const { server, muster, json } = await connect(() => '');
    const projectOf = async (...flags: string[]) => (await json('status', ...flags)).key.project;
    for (const name of ['blue', 'green']) {
      vi.stubEnv('MUSTER_API_KEY', (await server.post('/projects', { name })).key.secret);
      await muster('login', '--url', server.url, '--profile', name);
    }

    expect(await projectOf('--profile', 'blue')).toBe('blue');
    for (const name of ['MUSTER_URL', 'MUSTER_API_KEY']) vi.stubEnv(name, '');
    expect(await projectOf()).toBe('green');
    await muster('profiles', 'use', 'blue');
    expect(await projectOf()).toBe('blue');
    vi.stubEnv('MUSTER_PROFILE', 'green');
    expect(await projectOf()).toBe('green');
    expect(await muster('profiles', 'list')).toMatch(/ {3}local .*\n {3}blue .*\n\* {2}green +http/);
    expect(await muster('profiles', 'list', '--json')).not.toContain('muster_');

    await muster('profiles', 'remove', 'green');
    await expect(projectOf()).rejects.toThrow('There is no profile "green". Choose one of local, blue');
    await expect(projectOf('--profile', '../blue')).rejects.toThrow('cannot name a profile');
  });
});

describe('muster logs --follow', () => {
  it('prints each step once as it is taken, and ends with the task, or with its reader', async () => {
    const gates = [deferred<string>(), deferred<string>()];
    const server = await startMuster(
      (request) => gates[['a', 'b'].indexOf(request.subtask)]?.promise ?? hang(request),
    );
    const { id } = await server.post('/tasks', planned([step('a'), step('b', ['a']), step('c', ['b'])]));
    const env = { MUSTER_URL: server.url, MUSTER_API_KEY: server.key };
    const user = await aUser();
    const whole = user.start(['logs', id, '--follow', '--json'], env);
    const piped = user.launch(
      'bash',
      ['-c', 'set -o pipefail; "$0" "$1" logs "$2" -f | head -1', process.execPath, PROGRAM, id],
      env,
    );

    await Promise.all([whole.says(/Do a\./), piped.says(/== a/)]);
    gates[0]!.resolve('First.');
    await whole.says(/Do b\./);
    gates[1]!.resolve('Second.');
    await whole.says(/Do c\./);
    expect(await piped.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('EPIPE') });
    await server.post(`/tasks/${id}/cancel`);

    const { code, stdout } = await whole.ended;
    const steps = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([code, steps.slice(0, 5).map(({ subtask_id, type }) => `${subtask_id} ${type}`)]).toEqual([
      0,
      ['a prompt', 'a model_call', 'b prompt', 'b model_call', 'c prompt'],
    ]);
  });
});

describe('a graph in Mermaid', () => {
  it('keeps every name as text', () => {
    const subtasks = [
      { id: 'end', agent: '"] click n0 <b>', status: 'failed', depends_on: [], parent: null },
      { id: '_x_', agent: 'code', status: 'failed', depends_on: [], parent: 'end' },
    ];

    expect(
      toMermaid({ subtasks } as never)
        .split('\n  ')
        .slice(1, 4),
    ).toEqual([
      'n0["end<br/>#34;#93; click n0 #60;b#62;, failed"]:::failed',
      'n1["#95;x#95;<br/>code, failed"]:::failed',
      'n0 -.-> n1',
    ]);
  });
});
