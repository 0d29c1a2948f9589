/** Gets one live task moving again, whichever of its workers, dispatches and wake-ups were lost. */
import { activeChat, openTurn } from '../domain/chat.js';
import { pendingWakeUps } from '../domain/effects.js';
import type { Report } from '../domain/report.js';
import { isActive, type Subtask } from '../domain/subtask.js';
import type { RevokedExecution, Task } from '../domain/task.js';
import type { Ports } from '../ports/index.js';
import { DEDUPLICATION_MS } from '../ports/messaging.js';
import { sealJournal } from './journal.js';
import { keys } from './keys.js';
import { readLease, revokeLease } from './lease.js';
import type { TaskStore } from './task-store.js';

/** How long a message may be on its way before it is presumed lost. */
export const GRACE_MS = 20_000;
const RESEND_MS = { second: 120_000, longestGap: 3_840_000 } as const;

type Fate = 'alive' | 'unclaimed' | 'lost';

const executionIdOf = ({ executions }: Subtask): string => executions.at(-1)?.id ?? '';

/** After a restart no worker and no message has survived, so nothing is waited for. */
export async function recoverTask(
  tasks: TaskStore,
  ports: Ports,
  task: Task,
  afterRestart: boolean,
): Promise<void> {
  const active = [...task.graph.subtasks.filter(isActive), ...activeChat(task)];
  const fates = await Promise.all(
    active.map(async (subtask) => (afterRestart ? 'lost' : fateOf(ports, task, subtask))),
  );
  const withFate = (fate: Fate): Subtask[] => active.filter((_, index) => fates[index] === fate);

  await Promise.all(withFate('unclaimed').map((subtask) => resend(tasks, ports, task, subtask)));
  if (afterRestart) await tasks.outbox.wake(task, pendingWakeUps(task));
  // The orchestrator takes a reply's actions, and may have died before it had taken them all.
  if (openTurn(task)?.reply) await tasks.outbox.wake(task, [new Date(ports.clock.now()).toISOString()]);

  const losses = withFate('lost').map((subtask): Report => ({
    type: 'lost',
    subtask_id: subtask.id,
    execution_id: executionIdOf(subtask),
    generation: subtask.generation,
    crashed: !afterRestart,
  }));
  const closures = await Promise.all(
    task.revoked.map((revoked) => closeRevoked(tasks, ports, task, revoked)),
  );
  // Even with nothing to report, deciding releases work whose wake-up was lost.
  await tasks.update(task, { reports: [...closures, ...losses] });
}

/** A dispatch that nobody has claimed may only be waiting its turn, so it is sent again, not replaced. */
async function fateOf({ records, clock }: Ports, task: Task, subtask: Subtask): Promise<Fate> {
  const lease = await readLease(records, keys.lease(task.project, executionIdOf(subtask)));
  if (lease === 'revoked') return 'lost';
  if (lease?.generation === subtask.generation)
    return lease.expires_ms + GRACE_MS < clock.now() ? 'lost' : 'alive';
  return Date.parse(subtask.queued_at ?? '') + GRACE_MS < clock.now() ? 'unclaimed' : 'alive';
}

/**
 * Under a new group, since a worker that died before its claim holds the old one until the queue gives up
 * on it. Within a round, the queue's deduplication makes one copy of however many are sent.
 */
async function resend(tasks: TaskStore, { clock }: Ports, task: Task, subtask: Subtask): Promise<void> {
  const waitedMs = clock.now() - Date.parse(subtask.queued_at ?? '');
  const roundMs = resendRound(waitedMs);
  if (waitedMs - roundMs < DEDUPLICATION_MS) await tasks.outbox.send(task, [subtask], `after ${roundMs}`);
}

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
