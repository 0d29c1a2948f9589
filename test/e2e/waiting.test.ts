import { describe, expect, it } from 'vitest';
import { MusterClient, type TaskRequest } from '../../clients/sdk/index.js';
import { call, deferred, hang, planned, startMuster, step } from '../support/muster.js';

describe('waiting for a task to come to rest', () => {
  it('gives a running task as it stands when the time is up, and a finished one at once', async () => {
    const reply = deferred<string>();
    const muster = await startMuster(() => reply.promise);
    const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])]));
    expect((await muster.get(`/tasks/${id}?wait=0.1`)).status).toBe('running');

    const waiting = muster.get(`/tasks/${id}?wait=25`);
    reply.resolve('ok');

    expect(await waiting).toMatchObject({ status: 'completed', result: { output: 'ok' } });
    expect(await muster.get(`/tasks/${id}?wait=25`)).toEqual(await waiting);
  });

  it('ends when the task needs a person', async () => {
    const muster = await startMuster(() => call('escalate', { question: 'Which?' }));
    const { id } = await muster.post('/tasks', planned([step('a')]));

    expect((await muster.get(`/tasks/${id}?wait=25`)).status).toBe('blocked');
  });

  it('refuses a wait that API Gateway would cut off', async () => {
    const muster = await startMuster(hang);
    const { id } = await muster.post('/tasks', planned([step('a')]));

    const { status, body } = await muster.request('GET', `/tasks/${id}?wait=26`);

    expect([status, body.errors[0].field]).toEqual([400, 'wait']);
  });

  it('takes the SDK one request, and one more if that is lost', async () => {
    const muster = await startMuster(() => 'ok');
    const queries: string[] = [];
    const client = new MusterClient({
      url: muster.url,
      apiKey: muster.key,
      maxRetries: 0,
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (init.method === 'GET' && queries.push(new URL(url).search) === 1)
          throw new TypeError('fetch failed');
        return response;
      },
    });
    const { id } = await client.createTask(planned([step('a'), step('b', ['a'])]) as TaskRequest);

    expect((await client.waitForTask(id)).status).toBe('completed');
    expect(queries).toEqual(['?wait=20', '?wait=0']);
  });

  it('does not wait for a deployment that has never answered', async () => {
    const unreachable = () => Promise.reject(new TypeError('fetch failed'));
    const client = new MusterClient({ apiKey: 'key', maxRetries: 0, fetch: unreachable });

    await expect(client.waitForTask('task_1')).rejects.toMatchObject({ code: 'unreachable' });
  });
});
