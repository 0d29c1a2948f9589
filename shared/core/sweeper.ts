import { activeChat, openTurn } from '../domain/chat.js';
import { pendingWakeUps } from '../domain/effects.js';
import type { Report } from '../domain/report.js';
import { isActive, type Subtask } from '../domain/subtask.js';
import { isAtRest, type RevokedExecution, type Task } from '../domain/task.js';
import { hasCode, messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord } from '../ports/storage.js';
import { idsIn } from '../telemetry/ids.js';
import { SWEEP_INTERVAL_SECONDS } from '../topology.js';
import type { Holder } from './admission.js';
import { sealJournal } from './journal.js';
import { keys, LIVE_PARTITIONS } from './keys.js';
import { readLease, revokeLease } from './lease.js';
import { writeEscalationRow, writeTaskRow } from './listings.js';
import { writeSpendRows } from './spend.js';
import type { LiveMarker, TaskStore } from './task-store.js';
import { decodeRecord } from './versions.js';

/** How long a message may be on its way before it is presumed lost. */
const GRACE_MS = 20_000;
const ORPHAN_MARKER_MS = 3_600_000;
const DEDUPLICATION_MS = 300_000;
const RESEND_MS = { second: 120_000, longestGap: 3_840_000 } as const;
const TASKS_AT_ONCE_PER_SHARD = 8;
/** Its multiples spread evenly over any range. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** When the current round of resending began. The gaps double, so that copies do not pile up behind a backlog. */
function resendRound(waitedMs: number): number {
  const { second, longestGap } = RESEND_MS;
  if (waitedMs < second) return 0;
  if (waitedMs >= longestGap) return waitedMs - (waitedMs % longestGap);
  return second * 2 ** Math.floor(Math.log2(waitedMs / second));
}

/** Ends an execution whose worker may never report, and resolves to the report of all that it cost. */
export async function closeRevoked(
  tasks: TaskStore,
  { records }: Ports,
  { project }: Task,
  { subtask_id, execution_id }: RevokedExecution,
): Promise<Report> {
  await revokeLease(records, keys.lease(project, execution_id));
  const bill = await sealJournal(records, tasks.contents.of(project), project, execution_id);
  return { type: 'ended', subtask_id, execution_id, generation: 0, ...bill, outcome: { kind: 'stopped' } };
}

export interface SweepOptions {
  /** No worker and no message has survived, as after a restart of the local server, so nothing is waited for. */
  readonly afterRestart?: boolean;
}

/** Reconciles every live task with its leases, dispatches and wake-ups. */
export function createSweeper(tasks: TaskStore, ports: Ports): (options?: SweepOptions) => Promise<void> {
  const { records, clock, logger } = ports;

  /** A dispatch that nobody has claimed may only be waiting its turn, so it is sent again, not replaced. */
  async function fateOf(task: Task, subtask: Subtask): Promise<'alive' | 'unclaimed' | 'lost'> {
    const lease = await readLease(records, keys.lease(task.project, subtask.executions.at(-1)?.id ?? ''));
    if (lease === 'revoked') return 'lost';
    if (lease?.generation === subtask.generation)
      return lease.expires_ms + GRACE_MS < clock.now() ? 'lost' : 'alive';
    return Date.parse(subtask.queued_at ?? '') + GRACE_MS < clock.now() ? 'unclaimed' : 'alive';
  }

  /**
   * Under a new group, since a worker that died before its claim holds the old one until the queue gives up
   * on it. Within a round, the queue's deduplication makes one copy of however many are sent.
   */
  async function resend(task: Task, subtask: Subtask): Promise<void> {
    const waitedMs = clock.now() - Date.parse(subtask.queued_at ?? '');
    const roundMs = resendRound(waitedMs);
    if (waitedMs - roundMs < DEDUPLICATION_MS) await tasks.outbox.send(task, [subtask], `after ${roundMs}`);
  }

  async function reconcile(task: Task, afterRestart: boolean): Promise<void> {
    const active = [...task.graph.subtasks.filter(isActive), ...activeChat(task)];
    const fates = await Promise.all(
      active.map(async (subtask) => (afterRestart ? 'lost' : fateOf(task, subtask))),
    );
    const unclaimed = active.filter((_, index) => fates[index] === 'unclaimed');
    await Promise.all(unclaimed.map((subtask) => resend(task, subtask)));
    if (afterRestart) await tasks.outbox.wake(task, pendingWakeUps(task));
    // The orchestrator takes a reply's actions, and may have died before it had taken them all.
    if (openTurn(task)?.reply) await tasks.outbox.wake(task, [new Date(clock.now()).toISOString()]);

    const losses = active
      .filter((_, index) => fates[index] === 'lost')
      .map(({ id: subtask_id, generation, executions }): Report => {
        return {
          type: 'lost',
          subtask_id,
          execution_id: executions.at(-1)?.id ?? '',
          generation,
          crashed: !afterRestart,
        };
      });
    const closures = await Promise.all(
      task.revoked.map((revoked) => closeRevoked(tasks, ports, task, revoked)),
    );
    // Even with nothing to report, deciding releases work whose wake-up was lost.
    await tasks.update(task, { reports: [...closures, ...losses] });
  }

  async function sweepOne(record: StoredRecord, afterRestart: boolean): Promise<void> {
    const marker = decodeRecord(record.body) as LiveMarker;
    const head = await tasks.log.load(marker);
    if (!head || head.task.life < marker.life) {
      if (record.version + ORPHAN_MARKER_MS < clock.now()) await records.delete(record);
      return;
    }
    const { task } = head;
    const contents = tasks.contents.of(task.project);
    await Promise.all([
      writeTaskRow(records, head),
      writeSpendRows(records, head),
      ...task.escalations.map((escalation) => writeEscalationRow(records, contents, head, escalation)),
    ]);
    // A crash may have kept a request, a release or a grant from the table, or from this task.
    if (task.locks_taken > 0) await tasks.outbox.shareLocks(task, { isRepair: true });
    if (isAtRest(task) || task.life > marker.life) return records.delete(record);
    await reconcile(task, afterRestart);
  }

  /** A sweep may run out of time, so each starts at another place in the shard. */
  async function sweepShard(partition: string, afterRestart: boolean): Promise<void> {
    const markers = await records.query(partition);
    const turn = Math.floor(clock.now() / (SWEEP_INTERVAL_SECONDS * 1_000));
    const start = Math.floor(((turn * GOLDEN_RATIO) % 1) * markers.length);
    const waiting = [...markers.slice(start), ...markers.slice(0, start)].values();
    const work = async (): Promise<void> => {
      for (const record of waiting) {
        // The local store answers without leaving the event loop, which would hold up every request.
        if (!afterRestart) await clock.sleep(0);
        await sweepOne(record, afterRestart).catch((error: unknown) => {
          logger.error('Could not sweep a task', { ...idsIn([record.body]), error: messageOf(error) });
        });
      }
    };
    await Promise.all(Array.from({ length: TASKS_AT_ONCE_PER_SHARD }, work));
  }

  async function readHolders(): Promise<Holder[]> {
    const holders: Holder[] = [];
    const readings = LIVE_PARTITIONS.map(async (partition) => {
      for (const { body } of await records.query(partition)) {
        const marker = decodeRecord(body) as LiveMarker;
        const head = await tasks.log.load(marker).catch((error: unknown) => {
          // The sweep has logged it. It will start nothing more, so it must not keep its places for ever.
          if (hasCode(error, 'unreadable_data')) return undefined;
          throw error;
        });
        if (head?.task.life === marker.life) holders.push({ ...marker, places: head.task.graph.activeCount });
      }
    });
    await Promise.all(readings);
    return holders;
  }

  return async ({ afterRestart = false } = {}) => {
    const startedMs = clock.now();
    // Every task that still waits for a place renews its ticket as it is swept.
    await Promise.all(LIVE_PARTITIONS.map((partition) => sweepShard(partition, afterRestart)));
    await tasks.admission?.reconcile(readHolders, startedMs - GRACE_MS, afterRestart);
    await records.put({ ...keys.lastSweep, version: startedMs, body: '{}' });
  };
}
