import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openStore } from '../../../local/adapters/index.js';
import { envelopeOf } from '../../../shared/bus/envelope.js';
import type { TaskStore } from '../../../shared/core/task-store.js';
import { carriersOf } from '../../../shared/delivery/carriers.js';
import { Courier } from '../../../shared/delivery/courier.js';
import {
  addDestination,
  HEALTHY,
  readDestination,
  type Target,
} from '../../../shared/delivery/destination.js';
import { takeIn } from '../../../shared/delivery/intake.js';
import { DeliveryLog } from '../../../shared/delivery/log.js';
import { nextReminderMs } from '../../../shared/delivery/reminders.js';
import type { ChannelHost } from '../../../shared/notifications/carrier.js';
import { systemClock } from '../../../shared/ports/clock.js';
import type { Records } from '../../../shared/ports/storage.js';
import { newSecret } from '../../../shared/webhooks/signature.js';

/** The courier on a real store, with a clock that only the test moves and writes that it can cut off. */
export function anOffice(host: Partial<ChannelHost> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'muster-courier-'));
  const store = openStore(folder);
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  const state = { nowMs: Date.now(), writesLeft: Infinity };
  const cuttable =
    <Item, Result>(write: (item: Item) => Promise<Result>) =>
    (item: Item) =>
      --state.writesLeft < 0 ? Promise.reject(new Error('Cut off.')) : write(item);
  const records: Records = {
    ...store.records,
    put: cuttable(store.records.put),
    delete: cuttable(store.records.delete),
  };
  const clock = { ...systemClock, now: () => state.nowMs };
  const ports = { records, clock, logger: { info: () => {}, error: () => {} } };
  const carrierFor = carriersOf({
    clock,
    allowHosts: ['127.0.0.1'],
    publicUrl: 'https://muster.test',
    mailer: () => Promise.reject(new Error('This office sends no mail.')),
    secrets: async () => ({}),
    ...host,
  });
  const courier = new Courier({ ports, carrierFor });
  const round = () => courier.round(new AbortController().signal);
  let serial = 0;

  async function add(target: Target, events = ['*']) {
    const to = { project: 'default', id: `to_${++serial}` };
    const rest = { description: '', disabled_reason: null, health: HEALTHY, created_at: '' };
    await addDestination(records, { ...to, ...rest, target, events });
    const log = new DeliveryLog(records, to);
    const deliveries = async () => (await log.page({ after: undefined, limit: 10_000 })).items;
    return { log, deliveries, read: async () => (await readDestination(records, to))! };
  }

  return {
    state,
    ports,
    courier,
    round,
    add,
    webhook: (url: string) => add({ kind: 'webhook', url, secret: newSecret(), old_secret: null }),
    anEvent: (reason = 'No.') =>
      envelopeOf({
        id: `event-${++serial}`,
        type: 'schedule.failed',
        project: 'default',
        subject: 'weekly',
        time: new Date(state.nowMs).toISOString(),
        data: { schedule: 'weekly', reason },
      }),
    // A schedule's events are worded without a task.
    take: (event: ReturnType<typeof envelopeOf>) => takeIn(event, ports, {} as TaskStore),
    /** Moves the clock from each reminder to the next, until there is none. */
    async playOut() {
      for (let atMs; (atMs = await nextReminderMs(records)) !== undefined; await round())
        state.nowMs = Math.max(state.nowMs, atMs);
    },
  };
}
