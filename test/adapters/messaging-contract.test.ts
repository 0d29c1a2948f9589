import { SQSClient } from '@aws-sdk/client-sqs';
import { beforeEach, describe, expect, it } from 'vitest';
import { createQueuePumps } from '../../local/adapters/queues.js';
import { createSqsQueues } from '../../shared/aws/sqs-queues.js';
import { createSqsTimers, createTimerConsumer } from '../../shared/aws/sqs-timers.js';
import type { Clock } from '../../shared/ports/clock.js';
import type { Ports } from '../../shared/ports/index.js';
import type { QueueName } from '../../shared/topology.js';
import { fakeSqs } from '../aws/support/fake-services.js';
import { aMessage, consumersOf, range, settle, silentLogger } from './support/fixtures.js';
import { manualClock, type ManualClock } from './support/manual-clock.js';

const MINUTE_MS = 60_000;

interface Messaging extends Pick<Ports, 'queues' | 'timers'> {
  /** The bodies that have reached a queue's consumer since the last call. */
  received(queue: QueueName): Promise<string[]>;
}

function localMessaging(clock: Clock): Messaging {
  const pumps = createQueuePumps({ clock, logger: silentLogger });
  const inboxes: Partial<Record<QueueName, string[]>> = {};
  pumps.start(
    consumersOf(async (bodies, queue) => (inboxes[queue] ??= []).push(...bodies)),
    async () => undefined,
  );
  return {
    ...pumps,
    async received(queue) {
      await settle();
      return inboxes[queue]?.splice(0) ?? [];
    },
  };
}

function awsMessaging(clock: Clock): Messaging {
  const { take } = fakeSqs(clock);
  const queues = createSqsQueues(new SQSClient(), (queue) => `${queue}.fifo`, clock);
  const timers = createSqsTimers(new SQSClient(), 'delay', clock);
  const consumeTimer = createTimerConsumer({ queues, timers, clock });
  return {
    queues,
    timers,
    async received(queue) {
      for (const { body } of take('delay')) await consumeTimer(body);
      return take(`${queue}.fifo`).map(({ body }) => body);
    },
  };
}

describe.each([
  ['local', localMessaging],
  ['AWS', awsMessaging],
])('%s messaging', (_name, open) => {
  let clock: ManualClock;
  let messaging: Messaging;

  beforeEach(() => {
    clock = manualClock();
    messaging = open(clock);
  });

  it('delivers any number of messages to the named queue, in order within each group', async () => {
    const messages = range(45).map((index) => aMessage(String(index), `group-${index % 15}`));

    await messaging.queues.send('code', []);
    await messaging.queues.send('code', messages);

    const byGroup = (bodies: string[]) => bodies.map(Number).sort((a, b) => (a % 15) - (b % 15));
    expect(byGroup(await messaging.received('code'))).toEqual(byGroup(messages.map(({ body }) => body)));
    expect(await messaging.received('reports')).toEqual([]);
  });

  it('drops a duplicate for five minutes, even after the first was consumed', async () => {
    const sendAfter = async (ms: number) => {
      clock.advance(ms);
      await messaging.queues.send('code', [aMessage('1')]);
      return messaging.received('code');
    };

    expect(await sendAfter(0)).toEqual(['1']);
    expect(await sendAfter(5 * MINUTE_MS - 1)).toEqual([]);
    expect(await sendAfter(1)).toEqual(['1']);
  });

  it('carries ten of the largest JSON bodies, whatever characters they hold', async () => {
    const text = '\uFFFF\uFFFE'.repeat(10_000);
    const body = JSON.stringify(text);

    await messaging.queues.send(
      'code',
      range(10).map((index) => ({ ...aMessage('id', `group-${index}`), body })),
    );

    const bodies = await messaging.received('code');
    expect(bodies.filter((json) => JSON.parse(json) === text)).toHaveLength(10);
  });

  it.each(['', 'two words', 'é', 'x'.repeat(129)])('sends nothing if a group is named %j', async (group) => {
    const sending = messaging.queues.send('code', [aMessage('1'), aMessage('2', group)]);

    await expect(sending).rejects.toMatchObject({ code: 'invalid_input' });
    expect(await messaging.received('code')).toEqual([]);
  });

  it('reports a timer that is already due', async () => {
    await messaging.timers.schedule(aMessage('1'), clock.now() - MINUTE_MS);

    expect(await messaging.received('reports')).toEqual(['1']);
  });

  it('reports a distant timer once, and not a moment early', async () => {
    const atMs = clock.now() + 40 * MINUTE_MS;
    await messaging.timers.schedule(aMessage('1'), atMs);
    await messaging.timers.schedule(aMessage('1'), atMs);

    for (const ms of [15 * MINUTE_MS, 15 * MINUTE_MS, 10 * MINUTE_MS - 1]) {
      clock.advance(ms);
      expect(await messaging.received('reports')).toEqual([]);
    }
    clock.advance(1);

    expect(await messaging.received('reports')).toEqual(['1']);
  });
});
