/** The ways in which a subtask ends without a result, and what each does to those around it. */
import type { Decision } from './decision.js';
import { descendantsOf } from './graph.js';
import { excerpt } from './stored-text.js';
import { isActive, openExecution, type Subtask } from './subtask.js';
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
    skipDependants(decision, subtask, 'failed');
  }
}

/** Takes the execution away from its worker, if it has one. What it spent is charged when it closes. */
export function revoke(decision: Decision, subtask: Subtask): void {
  const execution = openExecution(subtask);
  if (!execution || !isActive(subtask)) return;
  decision.record({ type: 'execution.revoked', subtask_id: subtask.id, execution_id: execution.id });
}

export function cancelSubtasks(decision: Decision, subtasks: readonly Subtask[], reason: string): void {
  if (subtasks.length === 0) return;
  const ids = new Set(subtasks.map(({ id }) => id));
  for (const subtask of subtasks) revoke(decision, subtask);
  for (const { id, subtask_id } of openEscalations(decision.task)) {
    if (ids.has(subtask_id)) decision.record({ type: 'escalation.closed', escalation_id: id });
  }
  decision.record({ type: 'subtasks.cancelled', subtask_ids: [...ids], reason });
}

export function skipDependants(decision: Decision, { id }: Subtask, fate: 'failed' | 'was cancelled'): void {
  const doomed = descendantsOf(decision.task.graph, [id], ({ status }) => status === 'pending');
  if (doomed.size === 0) return;
  decision.record({
    type: 'subtasks.skipped',
    subtask_ids: [...doomed],
    reason: `It depends on "${id}", which ${fate}.`,
  });
}
