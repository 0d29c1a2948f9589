/** The facts that a ledger records. They are stored, so a change to one needs a new commit version. */
import type { CacheUse } from './cache-use.js';
import type { ChatEvent } from './chat.js';
import type { Denial } from './denial.js';
import type { Actor, BudgetScope, Question } from './escalation.js';
import type { Override, Package, Review, Validation } from './evidence.js';
import type { Handoff } from './handoff.js';
import type { Mail } from './mail.js';
import type { SubtaskSpec } from './plan.js';
import type { NewRating } from './rating.js';
import type { AgentChoice, Errand, Wait } from './requests.js';
import type { SandboxUse } from './sandbox-use.js';
import type { StoredText } from './stored-text.js';
import type { Stage } from './subtask.js';
import type { Target } from './target.js';
import type { TaskSpec } from './task.js';
import type { Cap, Limit, Spend, Usage } from './usage.js';

export interface TaskCreated {
  type: 'task.created';
  spec: TaskSpec;
  cap: Cap;
  priority: number;
}

export type TaskEnded = { type: 'task.cancelled' } | { type: 'task.failed'; error: string };

export type LifecycleEvent =
  | TaskEnded
  | { type: 'task.planning' | 'task.running' | 'task.paused' | 'task.blocked' | 'task.resumed' }
  | { type: 'task.reopened' | 'task.completed' | 'task.deleted' }
  | ({ type: 'task.rated' } & NewRating)
  | { type: 'task.targets_set'; targets: Target[]; retired: string[] }
  | { type: 'task.published'; subtask_id: string; to: string; url: string | null }
  | { type: 'task.prioritized'; priority: number }
  | { type: 'task.stops_set'; subtask_ids: string[] }
  | { type: 'task.stop_reached' | 'task.stepped'; subtask_id: string }
  | { type: 'task.rolled_back'; subtask_id: string; reset: string[]; retired: string[]; last_round: number };

export type PlanEvent =
  | { type: 'plan.edited'; subtasks: SubtaskSpec[]; removed: string[]; by: 'person' | 'planner' }
  | { type: 'plan.revision_requested'; cause: string | null }
  | { type: 'plan.approved' };

export type SubtasksEvent =
  | { type: 'subtasks.added'; subtasks: SubtaskSpec[] }
  | { type: 'subtasks.skipped' | 'subtasks.cancelled'; subtask_ids: string[]; reason: string }
  | { type: 'subtasks.reopened' | `work.${Stage}`; subtask_ids: string[] };

export type SubtaskEvent = { subtask_id: string } & (
  | { type: 'subtask.queued'; execution_id: string; generation: number }
  | { type: 'subtask.started'; model: string | null }
  | {
      type: 'subtask.completed';
      output: StoredText;
      workspace: string | null;
      wrote_files: boolean;
      handoff?: Handoff;
      cache?: CacheUse;
    }
  | { type: 'subtask.failed'; error: string }
  | { type: 'subtask.skipped'; reason: string }
  | { type: 'subtask.expanded'; subtasks: SubtaskSpec[] }
  | { type: 'subtask.retrying'; error: string; not_before: string }
  | { type: 'subtask.retried'; hint: string | null; model: string | null }
  | { type: 'subtask.dead_lettered' | 'subtask.passed_over' }
  | { type: 'subtask.deferred'; reason: string; not_before: string | null }
  | { type: 'subtask.recovered'; crashed: boolean }
  | { type: 'subtask.blocked' }
  | { type: 'subtask.unblocked'; answer: { request_id: number; text: string | null } | null }
  | { type: 'subtask.prioritized'; priority: number }
  | { type: 'subtask.waiting'; wait: Wait }
  | { type: 'subtask.wait_changed'; index: number; errand: Errand }
  | { type: 'subtask.woken' }
  | { type: 'subtask.delegated'; child: SubtaskSpec }
  | { type: 'subtask.declined'; reason: string; agent: string; to: AgentChoice }
  | { type: 'subtask.claimed'; patterns: string[] }
);

export interface MessageSent {
  type: 'message.sent';
  message: Mail;
}

export type LockEvent = { subtask_id: string; number: number } & (
  | { type: 'lock.requested'; patterns: string[]; workspaces: string[] }
  | { type: 'lock.granted' | 'lock.released' }
);

export type ExecutionEvent = { subtask_id: string; execution_id: string } & (
  | { type: 'execution.charged'; model: string; usage: Usage }
  | ({ type: 'execution.used_sandbox' } & SandboxUse)
  | { type: 'execution.progressed'; activity: string }
  | ({ type: 'execution.denied'; agent: string; number: number; at: string } & Denial)
  | { type: 'execution.revoked' | 'execution.closed' }
);

export type BudgetEvent =
  | { type: 'budget.changed'; cap: Cap }
  | { type: 'budget.throttled'; agent: string | null; slots: number }
  | { type: 'budget.warning'; scope: BudgetScope; agent: string | null; spent: Spend; cap: Limit }
  | { type: 'budget.recounted' };

export type GateEvent =
  | { type: 'gate.baselined'; baseline: StoredText }
  | { type: 'gate.validated'; subtask_id: string; validation: Validation }
  | { type: 'gate.reviewed'; subtask_id: string; review: Review }
  | { type: 'gate.extended'; last_round: number; guidance: string | null }
  | { type: 'gate.approved'; files_sha256: string }
  | { type: 'gate.overridden'; override: Override }
  | { type: 'package.released'; package: Package };

export type EscalationEvent = { escalation_id: string } & (
  | ({ type: 'escalation.opened' } & Question)
  | {
      type: `escalation.${'acknowledged' | 'passed_on' | 'resolved' | 'dismissed' | 'closed'}`;
      by: Actor;
      note: string | null;
    }
);

export type TaskEvent =
  | TaskCreated
  | LifecycleEvent
  | PlanEvent
  | SubtasksEvent
  | SubtaskEvent
  | ExecutionEvent
  | BudgetEvent
  | GateEvent
  | EscalationEvent
  | ChatEvent
  | MessageSent
  | LockEvent;

/** Narrows an event to its family, the part of its type before the dot. */
export function isAbout<Family extends string>(
  event: TaskEvent,
  ...families: Family[]
): event is Extract<TaskEvent, { type: `${Family}.${string}` }> {
  return families.some((family) => event.type.startsWith(`${family}.`));
}

type VerbOf<Type> = Type extends `${string}.${infer Verb}` ? Verb : never;

/** The part of an event's type after the dot. */
export function verbOf<Type extends TaskEvent['type']>(type: Type): VerbOf<Type> {
  return type.slice(type.indexOf('.') + 1) as VerbOf<Type>;
}
