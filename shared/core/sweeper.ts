import { allOf, forEachAtOnce } from '../concurrency.js';
import { isAtRest } from '../domain/task.js';
import { hasCode, messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord } from '../ports/storage.js';
import { idsIn } from '../telemetry/ids.js';
import { SWEEP_INTERVAL_SECONDS } from '../topology.js';
import type { Holder } from './admission.js';
import { LIVE_PARTITIONS } from './keys.js';
import { writeEscalationRow, writeTaskRow } from './listings.js';
import { GRACE_MS, recoverTask } from './recovery.js';
import { writeSpendRows } from './spend.js';
import { recordSweep } from './sweep-record.js';
import type { LiveMarker, TaskStore } from './task-store.js';
import { decodeRecord } from './versions.js';

/** How long a marker waits for the commit that should have followed it. */
const ORPHAN_MARKER_MS = 3_600_000;
const TASKS_AT_ONCE_PER_SHARD = 8;
/** Its multiples spread evenly over any range. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export interface SweepOptions {
  /** No worker and no message has survived, as after a restart of the local server, so nothing is waited for. */
  readonly afterRestart?: boolean;
}

interface Visit {
  hasWrittenSpend: boolean;
}

/** Reconciles every live task with its leases, dispatches and wake-ups. */
export function createSweeper(tasks: TaskStore, ports: Ports): (options?: SweepOptions) => Promise<void> {
  const { records, clock } = ports;
  return async ({ afterRestart = false } = {}) => {
    const startedMs = clock.now();
    // Every task that still waits for a place renews its ticket as it is swept.
    const shards = LIVE_PARTITIONS.map((partition) => sweepShard(tasks, ports, partition, afterRestart));
    const failed = (await Promise.all(shards)).flat();
    await tasks.admission?.reconcile(() => readHolders(tasks, ports), startedMs - GRACE_MS, afterRestart);
    const lacksSpend = failed.some(({ hasWrittenSpend }) => !hasWrittenSpend);
    await recordSweep(records, { startedMs, failures: failed.length, lacksSpend });
  };
}

/** A sweep may run out of time, so each starts at another place in the shard. Gives the visits that failed. */
async function sweepShard(
  tasks: TaskStore,
  ports: Ports,
  partition: string,
  afterRestart: boolean,
): Promise<Visit[]> {
  const { records, clock, logger } = ports;
  const markers = await records.query(partition);
  const turn = Math.floor(clock.now() / (SWEEP_INTERVAL_SECONDS * 1_000));
  const start = Math.floor(((turn * GOLDEN_RATIO) % 1) * markers.length);
  const rotated = [...markers.slice(start), ...markers.slice(0, start)];
  const failed: Visit[] = [];
  await forEachAtOnce(rotated, TASKS_AT_ONCE_PER_SHARD, async (record) => {
    // The local store answers without leaving the event loop, which would hold up every request.
    if (!afterRestart) await clock.sleep(0);
    const visit: Visit = { hasWrittenSpend: false };
    await sweepTask(tasks, ports, record, afterRestart, visit).catch((error: unknown) => {
      failed.push(visit);
      logger.error('Could not sweep a task', { ...idsIn([record.body]), error: messageOf(error) });
    });
  });
  return failed;
}

async function sweepTask(
  tasks: TaskStore,
  ports: Ports,
  record: StoredRecord,
  afterRestart: boolean,
  visit: Visit,
): Promise<void> {
  const { records, clock } = ports;
  const marker = decodeRecord(record.body) as LiveMarker;
  const head = await tasks.log.load(marker);
  if (!head || head.task.life < marker.life) {
    if (record.version + ORPHAN_MARKER_MS < clock.now()) await records.delete(record);
    return;
  }
  const { task } = head;
  const contents = tasks.contents.of(task.project);
  await allOf([
    writeTaskRow(records, head),
    writeSpendRows(records, head).then(() => (visit.hasWrittenSpend = true)),
    ...task.escalations.map((escalation) => writeEscalationRow(records, contents, head, escalation)),
  ]);
  // A crash may have kept a request, a release or a grant from the table, or from this task.
  if (task.locks_taken > 0) await tasks.outbox.shareLocks(task, { isRepair: true });
  if (isAtRest(task) || task.life > marker.life) return records.delete(record);
  await recoverTask(tasks, ports, task, afterRestart);
}

async function readHolders(tasks: TaskStore, { records }: Ports): Promise<Holder[]> {
  const holders: Holder[] = [];
  const readings = LIVE_PARTITIONS.map(async (partition) => {
    for (const { body } of await records.query(partition)) {
      try {
        const marker = decodeRecord(body) as LiveMarker;
        const head = await tasks.log.load(marker);
        if (head?.task.life === marker.life) holders.push({ ...marker, places: head.task.graph.activeCount });
      } catch (error) {
        // The sweep has logged it. It will start nothing more, so it must not keep its places for ever.
        if (!hasCode(error, 'unreadable_data')) throw error;
      }
    }
  });
  await Promise.all(readings);
  return holders;
}
