/** The runner itself, against a real server and fake programs. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { aUser, eventually } from '../clients/user.js';
import { deferred, subtask } from '../support/muster.js';
import { startWithAgent } from './support/by-hand.js';
import { aFolder, isRunning, scriptProgram, startRunner, type Act } from './support/programs.js';

const WITH_CHILD = { env: { FAKE_CHILD: '1' } };

describe('a runner', () => {
  it('shows what the program is doing, and kills it and its children when the task is cancelled', async () => {
    const muster = await startWithAgent();
    const program = await scriptProgram(() => ({ write: { 'a.md': 'x' }, then: 'hang' }));
    const { home } = startRunner(muster, muster.runnerKey, { 'claude-code': program.profile(WITH_CHILD) });
    const id = await muster.start();
    const runs = async () => (await muster.get('/runners')).items[0]?.runs;
    await expect.poll(runs).toMatchObject([{ task_id: id, subtask_id: 'a', activity: 'Write a.md' }]);

    await muster.post(`/tasks/${id}/cancel`);

    await eventually(() => readdirSync(home).length === 0);
    await eventually(() => !program.calls[0]!.pids.some(isRunning));
    expect((await muster.get(`/tasks/${id}`)).usage.estimated_calls).toBe(1);
  });

  it('has a crash tried again in a new folder, with the error in the prompt', async () => {
    const muster = await startWithAgent({ runner: 'opencode' });
    const program = await scriptProgram((_, earlier) =>
      earlier ? { answer: 'Done.' } : { write: { half: '' }, then: 'crash' },
    );
    startRunner(muster, muster.runnerKey, { codex: program.profile(), opencode: program.profile() });

    const task = await muster.finished(await muster.start());

    expect(subtask(task, 'a')).toMatchObject({
      status: 'completed',
      retry_count: 1,
      model: 'runner:opencode',
    });
    expect(program.calls[1]).toMatchObject({
      files: [],
      prompt: expect.stringContaining('opencode (crashed)'),
    });
  });

  it('keeps a result that the server could not take, even across its own restart', async () => {
    const muster = await startWithAgent();
    const act = deferred<Act>();
    const program = await scriptProgram(() => act.promise);
    const route = { url: muster.url };
    const first = startRunner(route, muster.runnerKey, { codex: program.profile() });
    const id = await muster.start();
    await eventually(() => program.calls.length > 0);

    route.url = 'http://127.0.0.1:9';
    act.resolve({ answer: 'Kept.' });
    await eventually(() =>
      readdirSync(first.home, { recursive: true }).some((path) => path.includes('result.json')),
    );
    await first.stop();
    startRunner(muster, muster.runnerKey, { codex: program.profile() }, first.home);

    expect((await muster.finished(id)).result.output).toBe('Kept.');
    expect(program.calls).toHaveLength(1);
  });
});

describe('muster runner', () => {
  it('leaves no process when it is killed, and its successor has the work done at once', async () => {
    const muster = await startWithAgent();
    const program = await scriptProgram((_, earlier) =>
      earlier ? { answer: 'Done.' } : { write: { a: '' }, then: 'hang' },
    );
    const [user, work] = [await aUser(), aFolder()];
    const profiles = user.write(
      'runner.yaml',
      JSON.stringify({ programs: { 'claude-code': program.profile(WITH_CHILD) } }),
    );
    const start = () =>
      user.start(['runner', '--name', 'box', '--profiles', profiles, '--work-dir', work], {
        MUSTER_URL: muster.url,
        MUSTER_API_KEY: muster.runnerKey,
      });
    const killed = start();
    const id = await muster.start({}, { max_attempts: 1 });
    await killed.says(/Write a/);

    await killed.stop('SIGKILL');
    await eventually(() => !program.calls[0]!.pids.some(isRunning));
    const successor = start();

    expect((await muster.finished(id)).status).toBe('completed');
    expect((await successor.stop('SIGTERM')).code).toBe(0);
    expect(readdirSync(join(work, 'box'))).toEqual([]);
    expect(program.calls[0]!.variables).not.toContain('MUSTER_API_KEY');
    expect((await muster.get('/runners')).items).toMatchObject([{ name: 'box', online: false }]);
  });
});
