import { describe, expect, it } from 'vitest';
import { call, deferred, hang, turnOf } from '../support/muster.js';
import { aHome, aModel, eventually, serve } from './support/serve.js';

/** Calls get three seconds to finish. The rest is for a busy machine, and is short of the forced exit at ten. */
const PROMPT_MS = 8_000;

describe('a server that is sent SIGTERM with calls in flight', () => {
  it('keeps the reply that comes in time, exits 0, and later repeats only the call that hung', async () => {
    const home = aHome();
    const stopping = deferred<void>();
    let isRestarted = false;
    const model = await aModel(async (request) => {
      if (turnOf(request) === 0) return call('search_files', { text: 'anything' });
      if (request.subtask === 'quick') await stopping.promise;
      if (request.subtask === 'hung' && !isRestarted) return hang(request);
      return `${request.subtask} is done`;
    });
    const calls = () => model.requests.map((request) => `${request.subtask} ${turnOf(request)}`);
    const first = await serve(home, model);
    const step = { agent: 'analysis', instructions: 'Search, then answer.' };
    const subtasks = [
      { ...step, id: 'quick' },
      { ...step, id: 'hung' },
      { ...step, id: 'last', depends_on: ['quick', 'hung'] },
    ];
    const { id } = await first.client.createTask({ goal: 'A goal', plan: { subtasks } });
    await eventually(() => calls().length === 4);

    const signalledMs = performance.now();
    const exited = first.end('SIGTERM');
    await eventually(() =>
      first.health().then(
        () => false,
        () => true,
      ),
    );
    stopping.resolve();

    expect(await exited).toBe(0);
    expect(performance.now() - signalledMs).toBeLessThan(PROMPT_MS);
    expect(first.log()).toEqual([]);

    isRestarted = true;
    const task = await (await serve(home, model)).finished(id);
    expect(task).toMatchObject({ status: 'completed', result: { output: 'last is done' } });
    expect(task.subtasks.map(({ retry_count }) => retry_count)).toEqual([0, 0, 0]);
    expect(calls().slice(4)).toEqual(['hung 1', 'last 0', 'last 1']);
  });
});
