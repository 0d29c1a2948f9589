import { describe, expect, it } from 'vitest';
import { AGENT_PARTITIONS, LEARNED_PARTITIONS } from '../../shared/core/keys.js';
import { planned, startMuster, step } from '../support/muster.js';
import { aReceiver, SOON, verify } from './support/receiver.js';

const ALLOWING = { MUSTER_ALLOW_HOSTS: '127.0.0.1' };

async function aWebhook(
  answer?: Parameters<typeof aReceiver>[0],
  events: string[] | null = ['task.completed'],
) {
  const muster = await startMuster(() => 'ok', ALLOWING);
  const receiver = await aReceiver(answer);
  const { id, secret } = await muster.post('/webhooks', { url: receiver.url, ...(events && { events }) });
  const path = `/webhooks/${id}`;
  const log = async (query = ''): Promise<any[]> => (await muster.get(`${path}/deliveries${query}`)).items;
  const logged = (...statuses: string[]) =>
    expect.poll(async () => (await log()).map(({ status }) => status), SOON).toEqual(statuses);
  return { muster, receiver, secret, path, log, logged, run: () => muster.run(planned([step('a')])) };
}

describe('a webhook', () => {
  it("is sent all of its own project's events, signed, and nothing of a practice task", async () => {
    const { muster, receiver, secret, run } = await aWebhook(undefined, null);
    const stranger = (await muster.post('/projects', { name: 'other' })).key.secret;
    await muster.request('POST', '/tasks', planned([step('a')]), { authorization: `Bearer ${stranger}` });
    await muster.put('/learning', { enabled: true, reflection: false });
    await muster.run(planned([step('a')], { learning: { practice: true } }));

    const { id } = await run();

    const events = await muster.events(id);
    await receiver.has(events.length);
    await muster.restart();
    const bodies = receiver.received.map((request) => verify(secret, request));
    expect(bodies.sort((a, b) => a.seq - b.seq)).toMatchObject(
      events.map(({ type, at, data }) => ({ type, timestamp: at, data: { ...data, task_id: id } })),
    );
  });

  it('takes a family of events, and pages its log from the newest', async () => {
    const { muster, receiver, path, run, log } = await aWebhook(undefined, ['task.*']);
    const { id } = await run();
    const types = (await muster.events(id))
      .map(({ type }) => type)
      .filter((type) => type.startsWith('task.'));
    await receiver.has(types.length);

    const first = await muster.get(`${path}/deliveries?limit=1`);
    const rest = await log(`?cursor=${first.next_cursor}`);

    expect([...first.items, ...rest].map(({ type }) => type).sort()).toEqual(types.sort());
    expect(first.items[0].type).toBe('task.completed');
  });

  it('signs with both secrets until the overlap ends, and shows neither again', async () => {
    const { muster, receiver, secret, path } = await aWebhook();
    const rotated = await muster.post(`${path}/rotate`, { overlap_seconds: 60 });
    await muster.post(`${path}/test`);
    await receiver.has(1);
    muster.skip(61_000);
    await muster.post(`${path}/test`);
    const [during, after] = await receiver.has(2);

    expect([verify(secret, during!).type, verify(rotated.secret, during!).type]).toEqual([
      'muster.test',
      'muster.test',
    ]);
    expect(verify(rotated.secret, after!).type).toBe('muster.test');
    expect(() => verify(secret, after!)).toThrow(/signature/);
    const shown = await Promise.all([path, '/webhooks', '/audit', '/diagnostics'].map(muster.get));
    expect(JSON.stringify(shown)).not.toContain('whsec_');
  });

  it("keeps its secret in a partition that no agent's function is granted", async () => {
    const muster = await startMuster(() => 'ok', ALLOWING);
    const holders: string[] = [];
    muster.failWrites(({ partition, body }) => (body.includes('whsec_') && holders.push(partition), false));

    await muster.post('/webhooks', { url: 'http://127.0.0.1:1/' });

    const granted = [...AGENT_PARTITIONS, ...LEARNED_PARTITIONS].map((one) =>
      RegExp(`^${one.replaceAll('*', '.*')}$`),
    );
    expect(holders).toEqual(['default#destinations']);
    expect(granted.filter((pattern) => pattern.test(holders[0]!))).toEqual([]);
  });

  it('is disabled by a 410, and once enabled is sent what failed, under the same id', async () => {
    let status = 410;
    const { muster, receiver, path, run, logged, log } = await aWebhook(() => ({ status }));
    await run();
    await expect.poll(() => muster.get(path), SOON).toMatchObject({ enabled: false });
    await run();
    await muster.restart();
    await logged('failed');
    expect((await muster.request('POST', `${path}/replay`)).status).toBe(409);

    status = 200;
    await muster.put(path, { enabled: true });
    expect(await muster.post(`${path}/replay`)).toEqual({ replayed: 1, continue_after: null });
    await logged('delivered');
    await muster.post(`${path}/deliveries/${(await log())[0].id}/replay`);

    const [first, ...again] = await receiver.has(3);
    expect(again.map(({ id, text }) => [id, text])).toEqual(Array(2).fill([first!.id, first!.text]));
  });

  it('forgets what it was sent about a deleted task, and everything when it is deleted itself', async () => {
    const { muster, path, run, logged, log } = await aWebhook();
    const [gone, kept] = [await run(), await run()];
    await logged('delivered', 'delivered');
    const tidyLater = () => (muster.skip(25 * 3_600_000), muster.tidy());

    await muster.delete(`/tasks/${gone.id}`);
    await tidyLater();
    expect((await log()).map(({ subject }) => subject)).toEqual([kept.id]);

    await muster.delete(path);
    expect((await muster.request('GET', path)).status).toBe(404);
    await tidyLater();
    for (const part of ['destinations', `deliveries/${path.split('/')[2]}`, `deliveries-about/${kept.id}`])
      expect(await muster.ports.records.query(`default#${part}`)).toEqual([]);
  });

  it('is refused, with nothing stored, for an address or an event that could not work', async () => {
    const muster = await startMuster(() => 'ok', { MUSTER_ALLOW_HOSTS: '127.0.0.1:1' });
    const url = 'http://127.0.0.1:1/';
    // These are judged as they are written, and no task runs, so nothing is connected to.
    const hosts = [
      '127.0.0.1:2',
      '2130706433',
      '[::1]',
      '[::ffff:127.0.0.1]',
      'localhost',
      '10.0.0.1',
      '169.254.169.254',
    ];
    const cases: [object, RegExp][] = [
      ...hosts.map((host): [object, RegExp] => [
        { url: `https://${host}/` },
        /MUSTER_ALLOW_HOSTS can allow it/,
      ]),
      [{ url: 'http://hooks.test/' }, /Use https/],
      [{ url: 'ftp://hooks.test/' }, /whole URL/],
      [{ url: 'http://me:secret@127.0.0.1:1/' }, /password/],
      [{ url, events: ['task.complete'] }, /did you mean "task.completed"/],
      [{ url, events: ['tasks.*'] }, /did you mean "task.\*"/],
      [{ url, events: [] }, /events/],
      [{ url, secret: 'mine' }, /secret/],
    ];

    for (const [body, detail] of cases)
      expect(await muster.request('POST', '/webhooks', body), JSON.stringify(body)).toMatchObject({
        status: 400,
        body: { detail: expect.stringMatching(detail) },
      });

    expect((await muster.get('/webhooks')).items).toEqual([]);
    const added = await Promise.all(Array.from({ length: 20 }, () => muster.post('/webhooks', { url })));
    expect((await muster.request('POST', '/webhooks', { url })).status).toBe(409);
    expect((await muster.request('PUT', `/webhooks/${added[0].id}`, { url: 'https://[::1]/' })).status).toBe(
      400,
    );
  });
});
