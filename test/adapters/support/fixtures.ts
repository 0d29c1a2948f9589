import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { openStore, type LocalStore } from '../../../local/adapters/index.js';
import type { Consumers } from '../../../local/adapters/queues.js';
import type { Clock } from '../../../shared/ports/clock.js';
import type { Logger } from '../../../shared/ports/index.js';
import type { QueueMessage } from '../../../shared/ports/messaging.js';
import type { LedgerEntry } from '../../../shared/ports/storage.js';
import { QUEUES, type QueueName } from '../../../shared/topology.js';

export const TASK = { project: 'default', task_id: 'task' };

export const silentLogger: Logger = { info: () => undefined, error: () => undefined };

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export const anEntry = (seq: number, body = '{}'): LedgerEntry => ({ ...TASK, seq, body });

export function aMessage(body: string, group = 'group'): QueueMessage {
  return { group, deduplicationId: body, body };
}

export function consumersOf(consume: (bodies: string[], queue: QueueName) => Promise<unknown>): Consumers {
  const queues = Object.keys(QUEUES) as QueueName[];
  return Object.fromEntries(
    queues.map((queue) => [queue, async (bodies: string[]) => void (await consume(bodies, queue))]),
  ) as Consumers;
}

/** Lets work that waits on nothing but the event loop run to its end. */
export async function settle(): Promise<void> {
  for (let turn = 0; turn < 200; turn++) await nextTurn();
}

/** A promise that the test resolves. */
export function aGate(): { opened: Promise<void>; open: () => void } {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** A path that does not exist yet, removed after the test. */
export function aDataDir(): string {
  const parent = mkdtempSync(join(tmpdir(), 'muster-store-'));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  return join(parent, 'data');
}

/** A store that is closed after the test. */
export function aStore(dataDir = aDataDir(), clock?: Clock): LocalStore {
  const store = openStore(dataDir, clock);
  onTestFinished(store.close);
  return store;
}
