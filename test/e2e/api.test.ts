import { describe, expect, it } from 'vitest';
import { taskReadingSchema } from '../../shared/api/schemas/task.js';
import { LIMITS } from '../../shared/domain/limits.js';
import { APPROVE, planned, startMuster, step, subtask } from '../support/muster.js';

describe('keys', () => {
  it('guard every route in the OpenAPI document but those that say otherwise, before the input is looked at', async () => {
    const muster = await startMuster(() => 'unused');
    const { paths } = (await (await fetch(`${muster.url}/openapi.json`)).json()) as any;
    const open: Record<string, number> = {};

    for (const [path, operations] of Object.entries<any>(paths)) {
      for (const [method, { security }] of Object.entries<any>(operations)) {
        for (const headers of [{}, { authorization: 'Bearer wrong' }] as Record<string, string>[]) {
          const { status } = await fetch(muster.url + path.replace(/\{\w+\}/g, 'x'), {
            method,
            headers,
            body: method === 'post' ? '{' : undefined,
          });
          if (security?.length === 0) open[path] = status;
          else expect.soft(status, `${method} ${path}`).toBe(401);
        }
      }
    }

    expect(open).toEqual({
      '/console': 200,
      '/health': 200,
      '/openapi.json': 200,
      '/downloads/{key}': 403,
      '/uploads/{key}': 403,
    });
    expect(Object.keys(paths)).toContain('/tasks/{task_id}/subtasks/{subtask_id}/retry');
  });

  it('are not needed for a signed URL, but its signature is', async () => {
    const muster = await startMuster((request) => (request.agent === 'reviewer' ? APPROVE : 'Text.'));
    const { result } = await muster.run(planned([step('a')], { parameters: { package: true } }));
    const url = new URL(result.package_url);
    expect((await fetch(url)).status).toBe(200);

    for (const [name, value] of [...url.searchParams]) {
      const altered = new URL(url);
      altered.searchParams.set(name, `1${value}`);
      expect.soft((await fetch(altered)).status, name).toBe(403);
    }
  });
});

describe('an Idempotency-Key', () => {
  it('gives one task, however the requests race, and 409 for another body', async () => {
    const muster = await startMuster(() => 'ok');
    const send = (body: object) => muster.request('POST', '/tasks', body, { 'idempotency-key': 'k' });
    const body = planned([step('a')]);

    const responses = await Promise.all([send(body), send(body), send({ plan: body.plan, goal: body.goal })]);

    expect(responses.map(({ status }) => status)).toEqual([202, 202, 202]);
    expect(new Set(responses.map((response) => response.body.id)).size).toBe(1);
    expect((await send({ ...body, goal: 'Another' })).body).toMatchObject({
      status: 409,
      code: 'idempotency_conflict',
    });
    await muster.settled(responses[0].body.id);
    expect(muster.model.requests).toHaveLength(1);
  });
});

describe('reading', () => {
  it('gives a task in the documented shape, with every execution timed', async () => {
    const muster = await startMuster(() => 'ok');

    const task = await muster.run(planned([step('a')]));

    expect(taskReadingSchema.strict().parse(task)).toEqual(task);
    const { created_at, started_at, finished_at } = subtask(task, 'a');
    expect([created_at, started_at, finished_at]).toEqual(
      [created_at, started_at, finished_at].map((time) => new Date(time).toISOString()).sort(),
    );
  });

  it('pages through tasks, newest first, with a filter too', async () => {
    const muster = await startMuster(() => 'ok');
    const ids: string[] = [];
    for (let index = 0; index < 5; index++) ids.unshift((await muster.run(planned([step('a')]))).id);
    await muster.post('/tasks', planned([step('a')], { paused: true }));

    const pages = [await muster.get('/tasks?limit=2&status=completed')];
    while (pages.at(-1).next_cursor)
      pages.push(await muster.get(`/tasks?limit=2&status=completed&cursor=${pages.at(-1).next_cursor}`));

    expect(pages.map(({ items }) => items.map(({ id }: any) => id))).toEqual([
      ids.slice(0, 2),
      ids.slice(2, 4),
      ids.slice(4),
    ]);
  });

  it('numbers events from 1 with no gaps, from wherever a reader starts, and tells the bus of each', async () => {
    const muster = await startMuster(() => 'ok');
    const { id } = await muster.run(planned([step('a'), step('b'), step('c', ['a', 'b'])]));
    const events = await muster.events(id);

    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect([events[0].type, events.at(-1).type]).toEqual(['task.created', 'task.completed']);
    for (let after = 0; after <= events.length + 1; after++) {
      const next_cursor = after + 3 < events.length ? String(after + 3) : null;
      expect(await muster.get(`/tasks/${id}/events?after=${after}&limit=3`)).toEqual({
        items: events.slice(after, after + 3),
        next_cursor,
      });
    }
    await expect
      .poll(() => muster.published.map(({ detail }) => JSON.parse(detail)), { timeout: 10_000 })
      .toMatchObject(events.map(({ seq, type, at, data }: any) => ({ seq, type, time: at, data })));
  });

  it('holds a long poll until there is something new', async () => {
    const muster = await startMuster(() => 'ok');
    const { id } = await muster.post('/tasks', planned([step('a')], { paused: true }));
    const after = (await muster.events(id)).length;
    expect((await muster.get(`/tasks/${id}/events?after=${after}&wait=0.1`)).items).toEqual([]);

    const waiting = muster.get(`/tasks/${id}/events?after=${after}&wait=25`);
    await muster.post(`/tasks/${id}/resume`);

    expect((await waiting).items[0]).toMatchObject({ seq: after + 1, type: 'task.resumed' });
  });
});

describe('size', () => {
  it('carries large and multibyte outputs into a join, and cuts only the result', async () => {
    const outputs: Record<string, string> = { big: '€'.repeat(400_000), join: `a${'😀'.repeat(300_000)}` };
    const parents = ['big', 'p1', 'p2', 'p3', 'p4'];
    const muster = await startMuster((request) => ({
      text: outputs[request.subtask] ?? request.subtask.repeat(75_000),
      usage: { input: 1, output: 1 },
    }));

    const task = await muster.run(planned([...parents.map((id) => step(id)), step('join', parents)]));

    const prompt = muster.callsOf('join')[0]!.body.messages.at(-1).content;
    expect(parents.every((id) => prompt.includes(outputs[id] ?? id.repeat(75_000)))).toBe(true);
    expect((await muster.get(`/tasks/${task.id}/subtasks/join`)).output === outputs.join).toBe(true);
    expect(task.result.truncated).toBe(true);
    expect(task.result.output === `a${'😀'.repeat((LIMITS.resultBytes - 4) / 4)}`).toBe(true);
  });

  it('takes a plan of 5,000 subtasks, and reads it back after a restart', async () => {
    const muster = await startMuster(() => 'ok');
    const subtasks = Array.from({ length: 5_000 }, (_, index) =>
      step(`s${index}`, index ? [`s${index - 1}`] : []),
    );
    const { id } = await muster.post('/tasks', planned(subtasks, { paused: true }));

    await muster.restart();
    await muster.post(`/tasks/${id}/step`);

    const task = await muster.until(id, (current) => current.subtasks[0].status === 'completed');
    expect(task.subtasks).toHaveLength(5_000);
  });

  it('reads a long task back from its snapshot exactly as it was', async () => {
    const muster = await startMuster(() => 'ok');
    const subtasks = Array.from({ length: 150 }, (_, index) => step(`s${index}`));
    const task = await muster.run(planned(subtasks));

    await muster.restart();

    expect(await muster.get(`/tasks/${task.id}`)).toEqual(task);
  });
});
