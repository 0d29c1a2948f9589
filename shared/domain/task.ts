import type { Check } from './checks.js';
import type { Package, Review, Validation } from './evidence.js';
import type { Graph } from './graph.js';
import type { Cap, Spend, Usage } from './usage.js';

export const TASK_STATUSES = [
  'planning',
  'running',
  'paused',
  'blocked',
  'completed',
  'failed',
  'cancelled',
] as const;

export type TaskStatus = (typeof TASK_STATUSES)[number];

export const ESCALATION_KINDS = ['question', 'refusal', 'stalled', 'budget', 'gate'] as const;

export type EscalationKind = (typeof ESCALATION_KINDS)[number];

export const ESCALATION_STATUSES = ['open', 'resolved', 'closed'] as const;

export interface Escalation {
  /** The task's id, a hyphen and a number. */
  readonly id: string;
  readonly kind: EscalationKind;
  readonly subtask_id: string;
  /** The step of the execution's journal that waits for the answer, if one does. */
  readonly request_id: number | null;
  readonly question: string;
  /** `closed` means that it needs no answer any more. */
  readonly status: (typeof ESCALATION_STATUSES)[number];
  readonly answer: string | null;
  readonly created_at: string;
  readonly finished_at: string | null;
}

/** What the user asked for. It never changes. */
export interface TaskSpec {
  readonly project: string;
  readonly task_id: string;
  /** Tells a repeated request from another with the same idempotency key. */
  readonly request_sha256: string;
  readonly goal: string;
  /** The workspace of the user's own files. */
  readonly supplied: string | null;
  readonly checks: readonly Check[];
  /** Null means: if files were written. */
  readonly package: boolean | null;
  readonly allow_unchecked: boolean;
  readonly max_parallel: number;
}

export interface Budget {
  readonly cap: Cap;
  /** Counts changes of the cap. */
  readonly revision: number;
  /** Names the counter that reservations go to. Each recount starts a new one. */
  readonly epoch: number;
  /** What had been spent when that counter started. */
  readonly baseline: Spend;
  /** How many executions the rest of the budget can carry at once, or null while it carries all. */
  readonly slots: number | null;
}

export interface Gate {
  readonly validation: Validation | null;
  readonly review: Review | null;
  /** The last round that may run before a person is asked. */
  readonly last_round: number;
  /** What that person answered. */
  readonly guidance: string | null;
}

export interface RevokedExecution {
  readonly subtask_id: string;
  readonly execution_id: string;
}

export interface Task extends TaskSpec {
  readonly status: TaskStatus;
  /** Counts how often the task was opened: once when created, and once for each retry after it failed. */
  readonly life: number;
  readonly error: string | null;
  readonly graph: Graph;
  readonly usage: Usage;
  readonly budget: Budget;
  readonly gate: Gate;
  readonly escalations: readonly Escalation[];
  /** Executions that were stopped from outside, and whose last calls have yet to be charged. */
  readonly revoked: readonly RevokedExecution[];
  readonly released: Package | null;
  readonly created_at: string;
  readonly finished_at: string | null;
}

export function isFinished({ status }: Pick<Task, 'status'>): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

/** Whether nothing more will happen to the task unless a person reopens it. */
export function isAtRest(task: Task): boolean {
  return isFinished(task) && task.revoked.length === 0;
}

export function openEscalations({ escalations }: Task): Escalation[] {
  return escalations.filter(({ status }) => status === 'open');
}

export function taskIdOfEscalation(escalationId: string): string {
  return escalationId.replace(/-\d+$/, '');
}
