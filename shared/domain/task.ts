import { openTurn, type Turn } from './chat.js';
import type { Check } from './checks.js';
import type { Escalation } from './escalation.js';
import type { Override, Package } from './evidence.js';
import type { WorkflowRun } from './flow.js';
import type { Graph } from './graph.js';
import type { Lock } from './locks.js';
import type { Mailbag } from './mail.js';
import type { Rating } from './rating.js';
import type { StoredText } from './stored-text.js';
import { FINISHED_STATUSES, type TaskStatus } from './task-status.js';
import type { Target } from './target.js';
import type { Terms } from './terms.js';
import type { Cap, SpendLine, Usage } from './usage.js';

export { TASK_STATUSES, type TaskStatus } from './task-status.js';

export interface EscalationPolicy {
  readonly coordinator: boolean;
  readonly deadline_seconds: number | null;
  readonly default_action: 'dismiss' | 'cancel_task';
}

export interface Trigger {
  readonly schedule: string;
  /** The schedules whose firings led to the event that fired this one, earliest first. */
  readonly causes: readonly string[];
  /** The range that its firing covers, in the schedule's time zone. */
  readonly dates?: { readonly from_date: string; readonly to_date: string };
}

/** What the user asked for. It never changes, unless a finished task is given somewhere to publish. */
export interface TaskSpec extends Readonly<Terms> {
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
  /** Whether the planner may revise the plan. Null means: if it wrote it, and no person has edited it. */
  readonly revise_plan: boolean | null;
  readonly approvals: readonly ('plan' | 'package')[];
  readonly escalation_policy: EscalationPolicy;
  readonly max_parallel: number;
  readonly workflow?: WorkflowRun;
  /** Where its package goes. Forks and revisions do not keep this. */
  readonly publish?: readonly Target[];
  /** Set if a schedule started the task. */
  readonly trigger?: Trigger;
  /** `models` are those behind the work that a fork inherits. */
  readonly forked_from: {
    readonly task_id: string;
    readonly subtask_id: string;
    readonly models: readonly string[];
  } | null;
}

export interface Budget {
  readonly cap: Cap;
  /** Counts changes of the cap. */
  readonly revision: number;
  /** Names the counter that reservations go to. Each recount starts a new one. */
  readonly epoch: number;
  /** What had been spent when that counter started. */
  readonly baseline: readonly SpendLine[];
  /** How many executions the rest of a budget can carry at once: the task's, where `agent` is null, or an agent's. */
  readonly throttles: readonly { readonly agent: string | null; readonly slots: number }[];
}

export interface Gate {
  /** The last round that may run before a person is asked. */
  readonly last_round: number;
  /** What that person answered. */
  readonly guidance: string | null;
  /** The hash of the files whose release a person approved. */
  readonly approved: string | null;
  readonly override: Override | null;
}

export interface PlanHistory {
  readonly approved: boolean;
  readonly edited_by_person: boolean;
  /** The failed executions over which the planner was asked to revise the plan. */
  readonly revised_for: readonly string[];
}

export interface RevokedExecution {
  readonly subtask_id: string;
  readonly execution_id: string;
}

export interface Task extends TaskSpec {
  readonly status: TaskStatus;
  /** Counts how often the task was opened: once when created, and again each time it is reopened, or chatted about once finished. */
  readonly life: number;
  readonly error: string | null;
  readonly priority: number;
  /** Subtasks before which the task pauses. */
  readonly stop_before: readonly string[];
  /** Subtasks that a person stepped. They run to their end, through waits and retries, though the task is paused. */
  readonly stepping: readonly string[];
  readonly graph: Graph;
  /** How many subtasks have completed so far, counting those that were rolled back. */
  readonly completions: number;
  readonly plan: PlanHistory;
  readonly usage: Usage;
  /** The same usage, by day, agent and model. */
  readonly spend: readonly SpendLine[];
  readonly budget: Budget;
  /** How each of the user's checks stood before the work. */
  readonly baseline: StoredText | null;
  readonly gate: Gate;
  readonly escalations: readonly Escalation[];
  readonly chat: readonly Turn[];
  readonly mail: Mailbag;
  readonly locks: readonly Lock[];
  readonly locks_taken: number;
  /** Executions that were stopped from outside, and whose last calls have yet to be charged. */
  readonly revoked: readonly RevokedExecution[];
  readonly released: Package | null;
  /** All that it has published, which no rollback takes back. */
  readonly published?: readonly (Target & { readonly subtask_id: string; readonly url: string | null })[];
  readonly ratings: readonly Rating[];
  /** From then on it is not found, and the janitor erases it. */
  readonly deleted: boolean;
  readonly created_at: string;
  /** When a subtask was last dispatched. Under a cap, the task that has waited longest goes first. */
  readonly served_at: string;
  readonly finished_at: string | null;
}

export function isFinished({ status }: Pick<Task, 'status'>): boolean {
  return FINISHED_STATUSES.includes(status);
}

/** Whether nothing more will happen to the task unless a person reopens it, or chats about it. */
export function isAtRest(task: Task): boolean {
  return isFinished(task) && task.revoked.length === 0 && !openTurn(task);
}

export function openEscalations({ escalations }: Task): Escalation[] {
  return escalations.filter(({ status }) => status === 'open');
}

/** Every model whose work the task holds. */
export function modelsOf({ spend, forked_from, graph }: Task): string[] {
  const reused = graph.subtasks.flatMap(({ executions }) => executions.at(-1)?.cache?.model ?? []);
  return [...new Set([...(forked_from?.models ?? []), ...reused, ...spend.map(({ model }) => model)])].sort();
}

export function executionIdsOf({ graph, chat }: Task): string[] {
  return [
    ...graph.subtasks.flatMap(({ executions }) => executions),
    ...chat.map(({ execution }) => execution),
  ].map(({ id }) => id);
}
