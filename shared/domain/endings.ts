/** The ways in which a subtask ends without a result, and what each does to those around it. */
import type { Decision } from './decision.js';
import { coordinatorOf, type Escalation } from './escalation.js';
import type { TaskEnded } from './events.js';
import { descendantsOf, findSubtask, subtaskOf } from './graph.js';
import { childrenAwaited } from './requests.js';
import { excerpt } from './stored-text.js';
import { isActive, isOpen, openExecution, type Subtask } from './subtask.js';
import { openEscalations } from './task.js';

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 60_000;
const MAX_ERROR_CHARACTERS = 2_000;

export function failAttempt(decision: Decision, subtask: Subtask, cause: string, retryable: boolean): void {
  const error = excerpt(cause, MAX_ERROR_CHARACTERS);
  if (retryable && subtask.attempts_left > 1) {
    const failures = subtask.max_attempts - subtask.attempts_left;
    const not_before = decision.timeIn(Math.min(FIRST_BACKOFF_MS * 2 ** failures, MAX_BACKOFF_MS));
    decision.record({ type: 'subtask.retrying', subtask_id: subtask.id, error, not_before });
  } else {
    decision.record({ type: 'subtask.failed', subtask_id: subtask.id, error });
    skipDependants(decision, { id: subtask.id, status: 'failed' });
  }
}

/** Takes the execution away from its worker or its runner, if it has one. What it spent is charged when it closes. */
export function revoke(decision: Decision, subtask: Subtask): void {
  const execution = openExecution(subtask);
  if (!execution || !(isActive(subtask) || subtask.holds_budget)) return;
  decision.record({ type: 'execution.revoked', subtask_id: subtask.id, execution_id: execution.id });
}

/** Cancels the subtasks, and every child that works for one of them. */
export function cancelSubtasks(decision: Decision, subtasks: readonly Subtask[], reason: string): void {
  if (subtasks.length === 0) return;
  const { graph } = decision.task;
  const ids = new Set(subtasks.map(({ id }) => id));
  for (const id of ids) {
    const subtask = subtaskOf(graph, id);
    revoke(decision, subtask);
    for (const child of childrenAwaited(subtask.wait)) if (isOpen(subtaskOf(graph, child))) ids.add(child);
  }
  decision.record({ type: 'subtasks.cancelled', subtask_ids: [...ids], reason });
  closeEscalations(
    decision,
    openEscalations(decision.task).filter(({ subtask_id }) => ids.has(subtask_id ?? '')),
  );
}

export function closeEscalations(decision: Decision, escalations: readonly Escalation[]): void {
  for (const { id } of escalations)
    decision.record({ type: 'escalation.closed', escalation_id: id, by: 'muster', note: null });
  const coordinators = escalations.flatMap(
    ({ id }) => findSubtask(decision.task.graph, coordinatorOf(id)) ?? [],
  );
  cancelSubtasks(decision, coordinators.filter(isOpen), 'The escalation has ended.');
}

/** Ends a task without a result, and everything in it that is still open. */
export function endTask(decision: Decision, ending: TaskEnded): void {
  const reason = ending.type === 'task.cancelled' ? 'Its task was cancelled.' : 'Its task failed.';
  cancelSubtasks(decision, decision.task.graph.subtasks.filter(isOpen), reason);
  closeEscalations(decision, openEscalations(decision.task));
  for (const { subtask_id, number } of decision.task.locks)
    decision.record({ type: 'lock.released', subtask_id, number });
  decision.record(ending);
}

function skipDependants(decision: Decision, { id, status }: Pick<Subtask, 'id' | 'status'>): void {
  const doomed = descendantsOf(decision.task.graph, [id], (subtask) => subtask.status === 'pending');
  if (doomed.size === 0) return;
  const reason = `It depends on "${id}", which ${status === 'failed' ? 'failed' : `was ${status}`}.`;
  decision.record({ type: 'subtasks.skipped', subtask_ids: [...doomed], reason });
}

/** After a person's change: skips exactly those subtasks that stand behind a failed or cancelled one. */
export function reconcileSkips(decision: Decision): void {
  const { graph } = decision.task;
  const broken = graph.subtasks.filter(({ status }) => status === 'failed' || status === 'cancelled');
  const doomed = descendantsOf(
    graph,
    broken.map(({ id }) => id),
    ({ status }) => status === 'pending' || status === 'skipped',
  );
  const skipped = graph.subtasks.filter(
    ({ status, retired, bypassed }) => status === 'skipped' && !retired && !bypassed,
  );

  const subtask_ids = skipped.map(({ id }) => id).filter((id) => !doomed.has(id));
  if (subtask_ids.length > 0) decision.record({ type: 'subtasks.reopened', subtask_ids });
  for (const subtask of [...broken, ...skipped.filter(({ id }) => doomed.has(id))])
    skipDependants(decision, subtask);
}
