import { expect, it } from 'vitest';
import { keys } from '../../shared/core/keys.js';
import { createRelay } from '../../shared/core/relay.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { setSubscribed } from '../../shared/bus/subscriptions.js';
import type { Ports } from '../../shared/ports/index.js';
import type { BusEvent } from '../../shared/ports/messaging.js';
import { SUBSCRIBER_NAMES } from '../../shared/topology.js';
import { memoryRecords } from '../support/memory-records.js';
import { planned, startMuster, step } from '../support/muster.js';

/** A finished task's commits, and a process with records of its own that may write and relay them. */
async function startRelay() {
  const muster = await startMuster(() => 'ok');
  const ref = { project: 'default', task_id: (await muster.run(planned([step('a')]))).id };
  const entries = await muster.ports.ledger.read(ref, 0, 100);
  const seen = { calls: [] as string[], published: [] as BusEvent[], isDown: false };
  const ports: Ports = {
    ...muster.ports,
    bus: { isPrivate: true, publish: async (events) => void seen.published.push(...events) },
    records: memoryRecords((operation, partition) => {
      if (seen.isDown) throw new Error('Down.');
      seen.calls.push(`${operation} ${partition}`);
    }),
  };
  const tasks = new TaskStore(ports);
  const last = entries.at(-1)!;
  const [head, { events }] = [await tasks.require(ref), await tasks.log.open(last)];
  return {
    seen,
    records: ports.records,
    performOwn: () => tasks.outbox.performOwn(head, events),
    /** Gives the calls that relaying the last commit made. */
    async relay() {
      seen.calls = [];
      await createRelay(tasks, ports)([last]);
      return seen.calls;
    },
  };
}

const LISTING = `put ${keys.tasks('default')}`;

it("performs a commit's effects unless its own process has performed them all", async () => {
  const { performOwn, relay } = await startRelay();

  expect(await relay()).toContain(LISTING);
  expect(await relay()).toContain(LISTING);
  await performOwn();
  expect(await relay()).not.toContain(LISTING);
});

it('does not take a commit for that of an erased task which had its id and number', async () => {
  const { seen, performOwn, relay } = await startRelay();
  await performOwn();

  seen.isDown = true;
  await expect(performOwn()).rejects.toThrow('Down.');
  seen.isDown = false;

  expect(await relay()).toContain(LISTING);
});

it('reads each subscription once for a batch, and afresh for the next', async () => {
  const { seen, records, relay } = await startRelay();
  const addressees = () => [...new Set(seen.published.splice(0).flatMap(({ subscribers }) => subscribers))];
  const reads = async () => (await relay()).filter((call) => call.endsWith('#subscriptions')).length;

  await setSubscribed(records, 'default', 'courier', true);
  expect(await reads()).toBeLessThanOrEqual(SUBSCRIBER_NAMES.length);
  expect(addressees()).toEqual(['courier']);

  await setSubscribed(records, 'default', 'learner', true);
  await setSubscribed(records, 'default', 'courier', false);
  expect(await reads()).toBeLessThanOrEqual(SUBSCRIBER_NAMES.length);
  expect(addressees()).toEqual(['learner']);
});
