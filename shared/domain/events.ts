/** The facts that a ledger records. They are stored, so a change to one needs a new commit version. */
import type { Package, Review, Validation } from './evidence.js';
import type { SubtaskSpec } from './plan.js';
import type { StoredText } from './stored-text.js';
import type { Stage } from './subtask.js';
import type { Escalation, TaskSpec } from './task.js';
import type { Cap, Spend, Usage } from './usage.js';

export interface TaskCreated {
  type: 'task.created';
  spec: TaskSpec;
  cap: Cap;
}

export type LifecycleEvent =
  | { type: 'task.planning' | 'task.running' | 'task.paused' | 'task.blocked' | 'task.resumed' }
  | { type: 'task.reopened' | 'task.completed' | 'task.cancelled' }
  | { type: 'task.failed'; error: string };

export type PlanEvent =
  | { type: 'subtasks.added'; subtasks: SubtaskSpec[] }
  | { type: 'subtasks.skipped' | 'subtasks.cancelled'; subtask_ids: string[]; reason: string }
  | { type: 'subtasks.reopened' | `work.${Stage}`; subtask_ids: string[] };

export type SubtaskEvent = { subtask_id: string } & (
  | { type: 'subtask.queued'; execution_id: string; generation: number }
  | { type: 'subtask.started'; model: string | null }
  | { type: 'subtask.completed'; output: StoredText; workspace: string | null; wrote_files: boolean }
  | { type: 'subtask.failed'; error: string }
  | { type: 'subtask.retrying'; error: string; not_before: string }
  | { type: 'subtask.retried'; hint: string | null }
  | { type: 'subtask.deferred'; reason: string; not_before: string | null }
  | { type: 'subtask.recovered'; crashed: boolean }
  | { type: 'subtask.blocked' }
  | { type: 'subtask.unblocked'; answer: { request_id: number; text: string } | null }
  | { type: 'subtask.prioritized'; priority: number }
);

export type ExecutionEvent = { subtask_id: string; execution_id: string } & (
  | { type: 'execution.charged'; usage: Usage }
  | { type: 'execution.progressed'; activity: string }
  | { type: 'execution.revoked' | 'execution.closed' }
);

export type BudgetEvent =
  | { type: 'budget.changed'; cap: Cap }
  | { type: 'budget.throttled'; slots: number }
  | { type: 'budget.warning'; spent: Spend; cap: Cap }
  | { type: 'budget.recounted' };

export type GateEvent =
  | { type: 'gate.validated'; validation: Validation }
  | { type: 'gate.reviewed'; review: Review }
  | { type: 'gate.extended'; last_round: number; guidance: string }
  | { type: 'package.released'; package: Package };

export type EscalationEvent = { escalation_id: string } & (
  | ({ type: 'escalation.opened' } & Pick<Escalation, 'kind' | 'subtask_id' | 'request_id' | 'question'>)
  | { type: 'escalation.resolved'; answer: string }
  | { type: 'escalation.closed' }
);

export type TaskEvent =
  | TaskCreated
  | LifecycleEvent
  | PlanEvent
  | SubtaskEvent
  | ExecutionEvent
  | BudgetEvent
  | GateEvent
  | EscalationEvent;

/** Narrows an event to its family, the part of its type before the dot. */
export function isAbout<Family extends string>(
  event: TaskEvent,
  ...families: Family[]
): event is Extract<TaskEvent, { type: `${Family}.${string}` }> {
  return families.some((family) => event.type.startsWith(`${family}.`));
}
