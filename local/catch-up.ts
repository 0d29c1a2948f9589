/** A command with no server ends with its task or its rating. That should still be learned from, and announced. */
import { setTimeout as sleep } from 'node:timers/promises';
import { keys } from '../shared/core/keys.js';
import { DEFAULT_PROJECT } from '../shared/access/projects.js';
import { isSubscribed } from '../shared/bus/subscriptions.js';
import { SUBSCRIBER_NAMES, type SubscriberName } from '../shared/topology.js';
import type { LocalStore } from './adapters/index.js';

/** Whatever is left then is delivered after the next start. */
const PATIENCE_MS = 3_000;
const POLL_MS = 10;

async function isInUse({ records }: LocalStore, name: SubscriberName): Promise<boolean> {
  const projects = new Set([
    DEFAULT_PROJECT,
    ...(await records.query(keys.projects)).map(({ sort }) => sort),
  ]);
  for (const project of projects) if (await isSubscribed(records, project, name)) return true;
  return false;
}

/** Lets the relay, and then these subscribers, catch up. It does nothing unless a project uses one of them. */
export async function catchUp(
  store: LocalStore,
  startRelay: () => void,
  drains: Partial<Record<SubscriberName, () => Promise<void>>>,
): Promise<void> {
  if (store.failure()) return;
  const wanted: (() => Promise<void>)[] = [];
  for (const name of SUBSCRIBER_NAMES)
    if (drains[name] && (await isInUse(store, name))) wanted.push(drains[name]);
  if (wanted.length === 0) return;
  const deadlineMs = performance.now() + PATIENCE_MS;
  startRelay();
  await store.flush();
  while (!store.isRelayed() && performance.now() < deadlineMs) await sleep(POLL_MS);
  await Promise.race([
    Promise.all(wanted.map((drain) => drain())),
    sleep(Math.max(0, deadlineMs - performance.now()), undefined, { ref: false }),
  ]);
}
