/** A command with no server ends with its task or its rating, and the next command should find what that taught. */
import { setTimeout as sleep } from 'node:timers/promises';
import { keys } from '../shared/core/keys.js';
import { DEFAULT_PROJECT } from '../shared/access/projects.js';
import { isSubscribed } from '../shared/bus/subscriptions.js';
import type { LocalStore } from './adapters/index.js';

/** Whatever is left then is delivered after the next start. */
const PATIENCE_MS = 3_000;
const POLL_MS = 10;

async function isAnyLearning({ records }: LocalStore): Promise<boolean> {
  const projects = new Set([
    DEFAULT_PROJECT,
    ...(await records.query(keys.projects)).map(({ sort }) => sort),
  ]);
  for (const project of projects) if (await isSubscribed(records, project, 'learner')) return true;
  return false;
}

/** Lets the relay, and then the learner, catch up. It does nothing unless a project has learning on. */
export async function finishLearning(
  store: LocalStore,
  { startRelay, drainLearner }: { startRelay: () => void; drainLearner: () => Promise<void> },
): Promise<void> {
  if (store.failure() || !(await isAnyLearning(store))) return;
  const deadlineMs = performance.now() + PATIENCE_MS;
  startRelay();
  await store.flush();
  while (!store.isRelayed() && performance.now() < deadlineMs) await sleep(POLL_MS);
  await Promise.race([
    drainLearner(),
    sleep(Math.max(0, deadlineMs - performance.now()), undefined, { ref: false }),
  ]);
}
