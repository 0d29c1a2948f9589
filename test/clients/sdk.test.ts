import { describe, expect, it } from 'vitest';
import {
  AuthenticationError,
  ConflictError,
  ConnectionTimeoutError,
  IntegrityError,
  InvalidInputError,
  MusterClient,
  NotFoundError,
  PermissionError,
  ServerError,
  type ClientOptions,
  type TaskRequest,
} from '../../clients/sdk/index.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import {
  APPROVE,
  call,
  hang,
  lastMessage,
  planned,
  startMuster,
  statuses,
  step,
  turnOf,
  type Script,
} from '../support/muster.js';
import { listen } from './user.js';

async function connect(script: Script, options: Partial<ClientOptions> = {}) {
  const muster = await startMuster(script);
  return { muster, client: new MusterClient({ url: muster.url, apiKey: muster.key, ...options }) };
}

const request = (subtasks: object[], more?: object) => planned(subtasks, more) as TaskRequest;

async function all<Item>(items: AsyncIterable<Item>) {
  const gathered: Item[] = [];
  for await (const item of items) gathered.push(item);
  return gathered;
}

/** A network that delivers every request, and loses the replies that `isLost` picks. */
const lossy = (isLost: (url: string) => boolean) => async (url: string, init: RequestInit) => {
  const response = await fetch(url, init);
  if (isLost(url)) throw new TypeError('fetch failed');
  return response;
};

describe('the SDK', () => {
  it("throws the problem's code, status and fields", async () => {
    const { client } = await connect(() => '');

    const error = await client.createTask({ goal: ' ' }).catch((thrown) => thrown);

    expect(error).toBeInstanceOf(InvalidInputError);
    expect(error).toMatchObject({ code: 'invalid_input', status: 400, errors: [{ field: 'goal' }] });
    await expect(client.cancelSubtask('task_1', '..')).rejects.toMatchObject({ code: 'invalid_input' });
  });

  it('throws a class for each kind of refusal', async () => {
    const { client, muster } = await connect(() => '');
    const as = (apiKey: string) => new MusterClient({ url: muster.url, apiKey });
    const { secret } = await client.createKey({ name: 'Reader', role: 'viewer' });
    const { id } = await client.createTask(request([step('a')], { paused: true }));
    await client.prioritizeTask(id, { priority: 1 }, { idempotencyKey: 'mine' });

    await expect(as('wrong').listTasks()).rejects.toThrow(AuthenticationError);
    await expect(as(secret).listKeys()).rejects.toThrow(PermissionError);
    await expect(client.getTask('task_none')).rejects.toThrow(NotFoundError);
    await expect(client.downloadPackage(id)).rejects.toThrow(ConflictError);
    await expect(client.cancelTask(id, { idempotencyKey: 'mine' })).rejects.toMatchObject({
      name: 'ConflictError',
      code: 'idempotency_conflict',
    });
  });

  it('starts one task when the reply to the first try is lost', async () => {
    let replies = 0;
    const { client } = await connect(() => 'ok', { fetch: lossy(() => ++replies === 1) });

    const { id } = await client.createTask(request([step('a')]));

    expect(replies).toBe(2);
    expect((await client.listTasks()).items).toMatchObject([{ id }]);
  });

  it('repeats a read after a 503, and the making of a key only after a 429', async () => {
    const replies = [503, 200, 429, 200, 503, 503, 200];
    const url = await listen((_request, response) => response.writeHead(replies.shift()!).end('{}'));
    const client = new MusterClient({ url, apiKey: 'key' });
    const key = { name: 'CI', role: 'viewer' } as const;

    await client.getTask('t');
    await client.createKey(key);
    await expect(client.createKey(key)).rejects.toMatchObject({ code: 'bad_response', status: 503 });
    await expect(client.getTask('t', { maxRetries: 0 })).rejects.toThrow(ServerError);

    expect(replies).toEqual([200]);
  });

  it('steps once and retries once, though each reply is lost after the work is done', async () => {
    const lost = new Set<string>();
    const { client, muster } = await connect(({ subtask }) => (subtask === 'b' ? { status: 400 } : 'ok'), {
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (!/(step|retry)$/.test(url) || lost.has(url)) return response;
        lost.add(url);
        await client.waitForTask(id);
        throw new TypeError('fetch failed');
      },
    });
    const { id } = await client.createTask(request([step('a'), step('b', ['a'])], { paused: true }));

    expect(statuses(await client.stepTask(id))).toEqual({ a: 'completed', b: 'pending' });
    await client.resumeTask(id);
    await client.waitForTask(id);
    expect(await client.retrySubtask(id, 'b')).toMatchObject({ status: 'failed', retry_count: 1 });
    expect(muster.callsOf('b')).toHaveLength(2);
  });

  it('never makes a second key or project when a reply is lost', async () => {
    const { client, muster } = await connect(() => '', { fetch: lossy(() => true) });
    const key = { name: 'CI', role: 'viewer' } as const;

    for (const mint of [
      () => client.createKey(key),
      () => client.createProjectKey('default', key),
      () => client.createProject({ name: 'blue' }),
    ]) {
      await expect(mint()).rejects.toMatchObject({ code: 'unreachable' });
    }

    expect((await muster.get('/audit')).items).toHaveLength(3);
  });

  it('waits as long as Retry-After says, and leaves a long wait to its caller', async () => {
    const waits = ['1', new Date(Date.now() + 3_600_000).toUTCString()];
    const url = await listen((_, response) =>
      response.writeHead(429, { 'retry-after': waits.shift() }).end(),
    );
    const startedMs = performance.now();

    const error = await new MusterClient({ url, apiKey: 'key' }).listTasks().catch((thrown) => thrown);

    expect(performance.now() - startedMs).toBeGreaterThan(990);
    expect([error.code, waits]).toEqual(['rate_limited', []]);
    expect(error.retryAfterMs).toBeGreaterThan(3_500_000);
  });

  it('gives up on a server that never answers', async () => {
    const client = new MusterClient({
      url: await listen(() => {}),
      apiKey: 'key',
      timeoutMs: 50,
      maxRetries: 0,
    });

    await expect(client.listTasks()).rejects.toThrow(ConnectionTimeoutError);
  });

  it("keeps to an upload's own limits while it sends the bytes", async () => {
    const sent: string[] = [];
    const client = new MusterClient({
      url: 'http://127.0.0.1:1',
      apiKey: 'key',
      // A POST succeeds, and the request that follows from it is never answered.
      fetch: async (url, { method = '', body, signal }) => {
        sent.push(method);
        if (method !== 'POST') return new Promise((_, reject) => signal?.addEventListener('abort', reject));
        const upload = { ...JSON.parse(String(body)).blobs?.[0], url, headers: {} };
        return Response.json({ items: [upload], upload });
      },
    });
    const limits = { maxRetries: 0, timeoutMs: 20 };
    const bytes = new Uint8Array(1);

    const source = client.uploadSource([{ path: 'a', bytes: 1, read: () => bytes }], limits);
    await expect(source).rejects.toThrow(ConnectionTimeoutError);
    await expect(client.uploadResult('run', 'token', bytes, limits)).rejects.toThrow(ConnectionTimeoutError);

    expect(sent).toEqual(['POST', 'PUT', 'POST', 'PUT']);
  });

  it("keeps to a chat's own limits while it waits for the answer", async () => {
    const sent: string[] = [];
    const client = new MusterClient({
      url: 'http://127.0.0.1:1',
      apiKey: 'key',
      fetch: async (_, { method = '' }) => {
        sent.push(method);
        return method === 'POST' ? Response.json({ number: 1 }) : new Response(null, { status: 503 });
      },
    });

    await expect(client.chat('task', 'Hello', { maxRetries: 0 })).rejects.toThrow(ServerError);

    expect(sent).toEqual(['POST', 'GET']);
  });

  it('walks past a page that is empty but not the last', async () => {
    const pages = [
      { items: [], next_cursor: 'a' },
      { items: [{ id: 'task' }], next_cursor: null },
    ];
    const fetch = async () => Response.json(pages.shift());
    const client = new MusterClient({ url: 'http://127.0.0.1:1', apiKey: 'key', fetch });

    expect(await all(client.iterateTasks({ search: 'rare' }))).toEqual([{ id: 'task' }]);
  });

  it('walks every page', async () => {
    const { client } = await connect(() => '');
    const ids: string[] = [];
    while (ids.length < 5) ids.push((await client.createTask(request([step('a')], { paused: true }))).id);

    const tasks = await all(client.iterateTasks({ limit: 2 }));

    expect(tasks.map(({ id }) => id).sort()).toEqual(ids.sort());
  });

  it('watches each event once across an outage, and ends with the task', async () => {
    let polls = 0;
    const changes: string[] = [];
    const { client, muster } = await connect(
      (asked) => (turnOf(asked) === 0 ? call('escalate', { question: 'Which?' }) : lastMessage(asked)),
      { maxRetries: 0, fetch: lossy((url) => url.includes('/events') && [1, 2].includes(++polls)) },
    );
    const { id } = await client.createTask(request([step('a')]));

    const events = [];
    const watchers = { onDisconnect: () => changes.push('lost'), onReconnect: () => changes.push('back') };
    for await (const event of client.watchTask(id, watchers)) {
      events.push(event);
      if (event.type !== 'task.blocked') continue;
      const [escalation] = await all(client.iterateEscalations({ status: 'open' }));
      await client.resolveEscalation(escalation!.id, { answer: 'The blue one.' });
    }

    expect(events).toEqual(await muster.events(id));
    expect(events.at(-1)?.type).toBe('task.completed');
    expect(changes).toEqual(['lost', 'back']);
    expect(await all(client.iterateEvents(id, { limit: 3 }))).toEqual(events);
    expect(await all(client.watchTask(id, { after: events.length }))).toEqual([]);
  });

  it('watches past a failure that a retry has undone', async () => {
    let calls = 0;
    const { client } = await connect(() => (++calls === 1 ? { status: 401, json: {} } : 'ok'));
    const { id } = await client.createTask(request([step('a')]));
    expect((await all(client.watchTask(id))).at(-1)?.type).toBe('task.failed');

    const after = (await all(client.iterateEvents(id))).length;
    const next = client.watchTask(id, { after, keepOpen: true }).next();
    await client.retrySubtask(id, 'a');

    expect((await next).value).toMatchObject({ type: 'task.reopened' });
    expect((await all(client.watchTask(id))).at(-1)?.type).toBe('task.completed');
  });

  it("ends a long poll with the signal's reason", async () => {
    const { client } = await connect(hang);
    const { id } = await client.createTask(request([step('a')]));

    const watching = all(client.watchTask(id, { signal: AbortSignal.timeout(100) }));

    await expect(watching).rejects.toMatchObject({ name: 'TimeoutError' });
    await client.cancelTask(id);
  });

  it('downloads a package without the key, and refuses one that was changed on the way', async () => {
    let isSpoilt = false;
    const { client, muster } = await connect(({ agent }) => (agent === 'reviewer' ? APPROVE : 'Text.'), {
      async fetch(url, init) {
        if (!url.includes('/downloads/')) return fetch(url, init);
        expect(init.headers).toBeUndefined();
        return isSpoilt ? new Response('something else') : fetch(url, init);
      },
    });
    const { id } = await muster.run(planned([step('a')], { parameters: { package: true } }));

    expect(await verifyPackage(await client.downloadPackage(id))).toMatchObject({ ok: true });
    isSpoilt = true;
    await expect(client.downloadPackage(id)).rejects.toThrow(IntegrityError);
  });
});
