import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { call, planned, startMuster, step, subtask, turnOf } from '../support/muster.js';

const failing = (status: number) => ({ status, json: { error: { message: 'Out of order' } } });
const many = (count: number, more = {}) =>
  Array.from({ length: count }, (_, index) => step(`s${index}`, [], more));

describe('an outage', () => {
  it('delays subtasks without using up their attempts, and is probed by one call at a time', async () => {
    // The first wave, and then three probes.
    const muster = await startMuster(() => (muster.model.requests.length <= 13 ? failing(503) : 'ok'));

    const task = await muster.run(planned(many(10, { max_attempts: 1 })));

    expect(task.status).toBe('completed');
    expect(task.subtasks.map(({ retry_count }: any) => retry_count)).toEqual(Array(10).fill(0));
    expect(Date.parse(task.finished_at) - Date.parse(task.created_at)).toBeGreaterThan(250 + 500 + 1_000);
  });

  it("sends work to a fallback model, without the first provider's own fields", async () => {
    const extra = { extra_content: { google: { thought_signature: 'c2ln' } } };
    const muster = await startMuster(
      (request) => {
        if (request.body.model === 'spare') return 'From the spare.';
        return turnOf(request)
          ? failing(503)
          : { toolCalls: [{ ...call('search_files', { text: 'x' }).toolCalls[0]!, extra }] };
      },
      { MODEL_FALLBACKS: 'spare' },
    );

    const task = await muster.run(planned([step('a')]));

    expect(task).toMatchObject({ result: { output: 'From the spare.' }, models: ['spare', 'test-model'] });
    expect(subtask(task, 'a')).toMatchObject({ model: 'spare', retry_count: 0 });
    expect(JSON.stringify(muster.model.requests.at(-1)!.body)).not.toContain('c2ln');
  });

  it('is not what one subtask meets while others are served: that one fails', async () => {
    const muster = await startMuster((request) => (request.subtask === 'cursed' ? failing(503) : 'ok'));
    const { id } = await muster.post('/tasks', planned([step('cursed', [], { max_attempts: 1 })]));

    while ((await muster.get(`/tasks/${id}`)).status !== 'failed') await muster.run(planned([step('a')]));

    expect((await muster.get(`/tasks/${id}`)).error).toContain('503');
  });

  it('is not what a wrong address is: that fails, and says so', async () => {
    const muster = await startMuster(() => 'unused', { OPENAI_BASE_URL: 'http://127.0.0.1:1/v1' });

    const task = await muster.run(planned(many(3, { max_attempts: 1 })));

    expect(task).toMatchObject({ status: 'failed', error: expect.stringContaining('Cannot reach') });
  });
});

describe('a rate limit', () => {
  /** A model that takes only so many calls at once. */
  function limited(allowed: number) {
    const seen = { running: 0, refused: 0, order: [] as string[] };
    async function script(request: any) {
      if (seen.running >= allowed) return (seen.refused++, failing(429));
      seen.running++;
      seen.order.push(request.task);
      await sleep(100);
      seen.running--;
      return 'ok';
    }
    return { seen, script };
  }

  it('lowers how many calls run at once, so that few are refused after the first wave', async () => {
    const { seen, script } = limited(8);
    const muster = await startMuster(script);

    const task = await muster.run(planned(many(80, { max_attempts: 1 }), { max_parallel: 40 }));

    expect(task.status).toBe('completed');
    expect(seen.refused).toBeLessThan(60);
  });

  it('lets a task of higher priority through first', async () => {
    const { seen, script } = limited(2);
    const muster = await startMuster(script);
    const low = await muster.post('/tasks', planned(many(30), { max_parallel: 30 }));
    const high = await muster.post('/tasks', planned(many(4), { paused: true }));
    await muster.post(`/tasks/${high.id}/prioritize`, { priority: 5 });
    await expect.poll(() => seen.refused, { timeout: 20_000 }).toBeGreaterThan(0);

    await muster.post(`/tasks/${high.id}/resume`);

    await Promise.all([muster.settled(low.id), muster.settled(high.id)]);
    expect(seen.order.lastIndexOf(high.id)).toBeLessThan(24);
  });
});
