import { describe, expect, it, onTestFinished } from 'vitest';
import { createQueuePumps } from '../../local/adapters/queues.js';
import { QUEUES } from '../../shared/topology.js';
import { aGate, aMessage, consumersOf, range, settle, silentLogger } from './support/fixtures.js';
import { manualClock } from './support/manual-clock.js';

const messages = (...bodies: (string | number)[]) => bodies.map((body) => aMessage(String(body)));

function pumpsFor(consume: (bodies: string[]) => unknown = () => undefined) {
  const clock = manualClock();
  const pumps = createQueuePumps({ clock, logger: silentLogger });
  const batches: string[][] = [];
  const dead: string[] = [];
  const start = () =>
    pumps.start(
      consumersOf(async (bodies) => batches.push(bodies) && consume(bodies)),
      async (queue, body) => void dead.push(`${queue} ${body}`),
    );
  onTestFinished(pumps.stop);
  return { ...pumps, start, clock, batches, dead };
}

describe('the queue pumps', () => {
  it("hold messages until they start, then batch them by the topology's sizes", async () => {
    const { queues, start, batches } = pumpsFor();
    await queues.send('reports', messages(...range(23)));
    await settle();
    expect(batches).toEqual([]);

    start();
    await settle();

    expect(batches.map(({ length }) => length)).toEqual([10, 10, 3]);
  });

  it.each([
    [
      'one that cannot wait joins it',
      ({ queues }) => queues.send('reports', messages('ended')),
      ['started', 'ended'],
    ],
    ['its time is up', ({ clock }) => clock.advance(5), ['started']],
    ['a reader might see its lag', ({ hurry }) => hurry(), ['started']],
  ] as [string, (pumps: ReturnType<typeof pumpsFor>) => unknown, string[]][])(
    'hold a message that can wait until %s',
    async (_, release, batch) => {
      const pumps = pumpsFor();
      pumps.start();
      await pumps.queues.send('reports', [{ ...aMessage('started'), canWait: true }]);
      await settle();
      expect(pumps.batches).toEqual([]);

      await release(pumps);
      await settle();

      expect(pumps.batches).toEqual([batch]);
    },
  );

  it('run one batch of a group at a time, and any number of groups at once', async () => {
    const gate = aGate();
    const { queues, start, batches } = pumpsFor(() => gate.opened);
    start();

    await queues.send(
      'code',
      range(1000).map((index) => aMessage('first', `group-${index}`)),
    );
    await queues.send('code', [aMessage('second', 'group-0')]);
    await settle();
    const whileBusy = batches.length;
    gate.open();
    await settle();

    expect(whileBusy).toBe(1000);
    expect(batches.slice(1000)).toEqual([['second']]);
  });

  it('deliver a failed message again before any later one', async () => {
    const { queues, start, batches, dead } = pumpsFor(() => {
      if (batches.length === 1) throw new Error('once');
    });
    start();

    await queues.send('code', messages('a', 'b'));
    await settle();

    expect(batches).toEqual([['a'], ['a'], ['b']]);
    expect(dead).toEqual([]);
  });

  it('give up on a poison message, and on none that shared its batch', async () => {
    const consumed: string[] = [];
    const { queues, start, batches, dead } = pumpsFor((bodies) => {
      if (bodies.includes('poison')) throw new Error('always');
      consumed.push(...bodies);
    });
    start();

    await queues.send('reports', messages('a', 'poison', 'b'));
    await settle();

    expect(consumed).toEqual(['a', 'b']);
    expect(dead).toEqual(['reports poison']);
    expect(batches.filter(([first]) => first === 'poison')).toHaveLength(QUEUES.reports.maxReceives);
  });

  it("wait out a timer beyond the range of Node's own", async () => {
    const { timers, start, clock, batches } = pumpsFor();
    start();
    await timers.schedule(aMessage('late'), clock.now() + 2 ** 32);

    clock.advance(2 ** 31);
    await settle();
    expect(batches).toEqual([]);
    clock.advance(2 ** 31);
    await settle();

    expect(batches).toEqual([['late']]);
  });

  it('stop by dropping timers and waiting messages, and waiting for running consumers', async () => {
    const gate = aGate();
    const { queues, timers, start, stop, clock, batches } = pumpsFor(() => gate.opened);
    start();
    await queues.send('code', messages('running', 'waiting'));
    await timers.schedule(aMessage('timer'), clock.now() + 1000);
    await settle();

    const stopping = stop();
    const first = await Promise.race([stopping.then(() => 'stopped'), settle().then(() => 'still waiting')]);
    gate.open();
    await stopping;

    expect(first).toBe('still waiting');
    expect(batches).toEqual([['running']]);
    expect(clock.pendingTimers()).toBe(0);
  });
});
