import type { LookupFunction } from 'node:net';
import { describe, expect, it } from 'vitest';
import { RETRY_WAITS_MS } from '../../shared/delivery/delivery.js';
import { remind } from '../../shared/delivery/reminders.js';
import { takeSeat } from '../../shared/delivery/seat.js';
import { examineDestinations, tidyDeliveries } from '../../shared/delivery/upkeep.js';
import { deferred } from '../support/muster.js';
import { anOffice } from './support/office.js';
import { aReceiver } from './support/receiver.js';

const HOUR_MS = 3_600_000;

describe('a delivery', () => {
  it('is tried ten times under one id, first within ten seconds, and fails within two days', async () => {
    const office = anOffice();
    const receiver = await aReceiver(() => ({ status: 500, text: 'x'.repeat(1_000) }));
    const webhook = await office.webhook(receiver.url);
    await office.take(office.anEvent());

    await office.playOut();

    const { id, status, attempts } = (await webhook.deliveries())[0]!;
    const times = attempts.map(({ at }) => Date.parse(at));
    expect(status).toBe('failed');
    expect(receiver.received.map((request) => request.id)).toEqual(Array(10).fill(id));
    expect(attempts[0]).toMatchObject({ status: 500, reply: 'x'.repeat(256) });
    for (const [index, waitMs] of RETRY_WAITS_MS.entries())
      expect(times[index + 1]! - times[index]!).toBeGreaterThanOrEqual(waitMs);
    expect(times[1]! - times[0]!).toBeLessThan(10_000);
    expect(times[9]! - times[0]!).toBeLessThan(48 * HOUR_MS);
  });

  it.each([
    ['120', 120_000],
    ['99999999999', HOUR_MS],
  ])('waits for a Retry-After of %s, and so does every other to that endpoint', async (header, waitMs) => {
    const office = anOffice();
    const replies = [{ status: 429, headers: { 'retry-after': header } }];
    const webhook = await office.webhook((await aReceiver(() => replies.pop() ?? { status: 200 })).url);
    const beganMs = office.state.nowMs;
    await office.take(office.anEvent());
    await office.round();

    await office.take(office.anEvent());
    await office.playOut();

    const waits = (await webhook.deliveries()).map(
      ({ attempts }) => Date.parse(attempts.at(-1)!.at) - beganMs,
    );
    expect(waits).toEqual([waitMs, waitMs]);
  });

  it('is made once for an event that comes again, before or after it was sent', async () => {
    const office = anOffice();
    const receiver = await aReceiver();
    await office.webhook(receiver.url);
    const event = office.anEvent();

    await Promise.all([office.take(event), office.take(event)]);
    await office.playOut();
    await office.take(event);
    await office.playOut();

    expect(receiver.received).toHaveLength(1);
  });

  it('arrives whichever write a crash cuts off, through a failure and a replay', async () => {
    const office = anOffice();
    const receiver = await aReceiver(({ id }) => ({ status: sent(id) > 1 ? 200 : 500 }));
    const sent = (id: string): number => receiver.received.filter((request) => request.id === id).length;
    const webhook = await office.webhook(receiver.url);

    for (let writes = 0, wasCut = true; wasCut; writes++) {
      const event = office.anEvent();
      const { state } = office;
      const replay = async () => {
        await webhook.log.replay((await webhook.deliveries())[0]!, state.nowMs);
        await webhook.log.remind(state.nowMs);
      };
      state.writesLeft = writes;
      // The bus repeats an event, and a person a request, only if it failed.
      for (const step of [() => office.take(event), office.playOut, replay, office.playOut]) {
        await step().catch(() => ((state.writesLeft = Infinity), step()));
      }
      wasCut = state.writesLeft === Infinity;
      state.writesLeft = Infinity;

      const [{ id, status }] = (await webhook.deliveries()) as any;
      expect([status, await webhook.log.tickets(1)], `cut at ${writes}`).toEqual(['delivered', []]);
      expect(sent(id)).toBeGreaterThanOrEqual(3);
      if (!wasCut) expect(writes).toBeGreaterThan(15);
    }
  });

  it('follows no redirect, and reads only the start of an endless reply', async () => {
    const office = anOffice();
    const receiver = await aReceiver(({ path }, response) => {
      if (path === '/moved') return { status: 307, headers: { location: '/elsewhere' } };
      return void response.writeHead(200).write('y'.repeat(10_000));
    });
    const [moved, endless] = [
      await office.webhook(`${receiver.url}/moved`),
      await office.webhook(receiver.url),
    ];

    await office.take(office.anEvent());
    await office.round();

    expect(receiver.received.map(({ path }) => path).sort()).toEqual(['/', '/moved']);
    expect((await moved.read()).health.failure?.remedy).toMatch(/final URL/);
    expect(await endless.deliveries()).toMatchObject([
      { status: 'delivered', attempts: [{ reply: 'y'.repeat(256) }] },
    ]);
  });

  it('is refused when its name has come to mean a private address', async () => {
    const lookup: LookupFunction = (_name, _options, found) =>
      found(null, [{ address: '127.0.0.1', family: 4 }]);
    const office = anOffice({ allowHosts: [], lookup });
    const receiver = await aReceiver();
    const webhook = await office.webhook(`https://hooks.test:${new URL(receiver.url).port}/`);

    await office.take(office.anEvent());
    await office.round();

    expect((await webhook.deliveries())[0]!.error).toMatch(/hooks.test is a private or loopback address/);
  });

  it('leaves the log after seven days', async () => {
    const office = anOffice();
    const webhook = await office.webhook((await aReceiver()).url);
    await office.take(office.anEvent());
    await office.playOut();
    office.state.nowMs += 169 * HOUR_MS;
    await office.take(office.anEvent('Later.'));

    await tidyDeliveries(office.ports, 'default');

    expect(await webhook.deliveries()).toMatchObject([{ body: { data: { reason: 'Later.' } } }]);
  });
});

describe('an endpoint', () => {
  it('that hangs holds up no other, even for events that come meanwhile', async () => {
    const office = anOffice({ timeoutMs: 60_000 });
    const [hanging, healthy] = [await aReceiver(() => undefined), await aReceiver()];
    const webhook = await office.webhook(hanging.url);
    await office.webhook(healthy.url);
    const stopping = new AbortController();
    await office.take(office.anEvent());
    const round = office.courier.round(stopping.signal);
    await hanging.has(1);

    for (let count = 0; count < 20; count++) await office.take(office.anEvent());
    await healthy.has(21);
    stopping.abort();
    await round;

    expect(hanging.received).toHaveLength(1);
    expect((await webhook.deliveries()).flatMap(({ attempts }) => attempts)).toEqual([]);
  });

  it('that switches protocols has failed, and does not hold the courier', async () => {
    const office = anOffice();
    const headers = { connection: 'upgrade', upgrade: 'websocket' };
    const webhook = await office.webhook((await aReceiver(() => ({ status: 101, headers }))).url);
    await office.take(office.anEvent());

    await office.round();

    expect(await webhook.deliveries()).toMatchObject([
      { status: 'pending', error: expect.stringContaining('closed') },
    ]);
  }, 5_000);

  it('that last failed a week ago is not disabled by one more failure', async () => {
    const office = anOffice();
    let failures = RETRY_WAITS_MS.length + 2;
    const webhook = await office.webhook(
      (await aReceiver(() => ({ status: failures-- > 0 ? 500 : 200 }))).url,
    );

    for (let week = 0; week < 2; week++, office.state.nowMs += 168 * HOUR_MS) {
      await office.take(office.anEvent());
      await office.playOut();
    }

    expect((await webhook.deliveries()).map(({ status }) => status)).toEqual(['delivered', 'failed']);
  });

  it('that does not answer in time is rested, and disabled after three days', async () => {
    const office = anOffice({ timeoutMs: 20 });
    const webhook = await office.webhook((await aReceiver(() => undefined)).url);
    await office.take(office.anEvent());
    await office.round();
    expect((await webhook.read()).health).toMatchObject({
      resting_until_ms: office.state.nowMs + 1_000,
      failure: { error: expect.stringContaining('did not answer within') },
    });

    office.state.nowMs += 73 * HOUR_MS;
    await office.take(office.anEvent());
    await office.playOut();

    expect((await webhook.deliveries()).map(({ error }) => error)).toEqual([
      'Every attempt has failed for three days.',
      'It could not be sent within three days.',
    ]);
    expect(await examineDestinations(office.ports, 'default')).toMatchObject([
      { status: 'failed', remedy: expect.stringContaining('muster webhooks enable') },
    ]);
  });
});

describe("the courier's seat", () => {
  it('lets one function wait, which then sets one wake-up for what came meanwhile', async () => {
    const { ports, state } = anOffice();
    const [entered, gate] = [deferred<void>(), deferred<void>()];
    const wakes: number[] = [];
    let rounds = 0;
    const turn = () =>
      takeSeat(ports, {
        untilMs: state.nowMs + 60_000,
        round: () => (rounds++, entered.resolve(), gate.promise),
        wakeAt: async (atMs) => void wakes.push(atMs),
      });
    const first = turn();
    await entered.promise;

    await remind(ports.records, { project: 'default', id: 'to_1', at_ms: state.nowMs + 5_000, cause: '' });
    await turn();
    expect(rounds).toBe(1);
    gate.resolve();
    await first;
    await turn();

    expect([rounds, wakes]).toEqual([2, [state.nowMs + 5_000]]);
  });

  it('is free again once a function that died in it would have been ended', async () => {
    const { ports, state } = anOffice();
    const entered = deferred<void>();
    const turn = { untilMs: state.nowMs + 60_000, wakeAt: async () => {} };
    void takeSeat(ports, { ...turn, round: () => (entered.resolve(), new Promise(() => {})) });
    await entered.promise;
    let hasRun = false;

    state.nowMs += 60_000;
    await takeSeat(ports, { ...turn, round: async () => void (hasRun = true) });

    expect(hasRun).toBe(true);
  });
});
