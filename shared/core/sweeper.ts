import { pendingWakeUps } from '../domain/effects.js';
import type { Report } from '../domain/report.js';
import { isActive, type Subtask } from '../domain/subtask.js';
import { isAtRest, type RevokedExecution, type Task } from '../domain/task.js';
import { messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord } from '../ports/storage.js';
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

  async function close(task: Task, { subtask_id, execution_id }: RevokedExecution): Promise<Report> {
    await revokeLease(records, keys.lease(task.project, execution_id));
    const bill = await sealJournal(records, tasks.contents.of(task.project), task.project, execution_id);
    return { type: 'ended', subtask_id, execution_id, generation: 0, ...bill, outcome: { kind: 'stopped' } };
  }

  async function reconcile(task: Task, afterRestart: boolean): Promise<void> {
    const active = task.graph.subtasks.filter(isActive);
    const fates = await Promise.all(
      active.map(async (subtask) => (afterRestart ? 'lost' : fateOf(task, subtask))),
    );
    await tasks.outbox.send(
      task,
      active.filter((_, index) => fates[index] === 'unclaimed'),
    );
    if (afterRestart) await tasks.outbox.wake(task, pendingWakeUps(task));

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
    const closures = await Promise.all(task.revoked.map((revoked) => close(task, revoked)));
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
    if (isAtRest(task) || task.life > marker.life) return records.delete(record);
    await reconcile(task, afterRestart);
  }

  return async ({ afterRestart = false } = {}) => {
    await Promise.all(
      LIVE_PARTITIONS.map(async (partition) => {
        for (const record of await records.query(partition)) {
          await sweepOne(record, afterRestart).catch((error: unknown) => {
            logger.error('Could not sweep a task', { marker: record.sort, error: messageOf(error) });
          });
        }
      }),
    );
  };
}
