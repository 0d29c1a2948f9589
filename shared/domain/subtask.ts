import type { CacheUse } from './cache-use.js';
import type { Review, Validation } from './evidence.js';
import type { Handoff } from './handoff.js';
import type { SubtaskSpec } from './plan.js';
import type { Wait } from './requests.js';
import type { SandboxUse } from './sandbox-use.js';
import { staffingOf } from './staffing.js';
import type { StoredText } from './stored-text.js';
import type { Usage } from './usage.js';

export const SUBTASK_STATUSES = [
  'pending',
  'queued',
  'running',
  'blocked',
  'completed',
  'failed',
  'cancelled',
  'skipped',
] as const;

export type SubtaskStatus = (typeof SUBTASK_STATUSES)[number];

export const STAGES = ['designed', 'implemented', 'verified', 'reviewed', 'approved'] as const;

export type Stage = (typeof STAGES)[number];

/** One attempt at a subtask. */
export interface Execution {
  readonly id: string;
  /** Who pays for it. An edit may give the subtask to another agent before its last calls are charged. */
  readonly agent: string;
  readonly model: string | null;
  readonly usage: Usage;
  /** How many of its tool calls were denied. Absent for none. */
  readonly denials?: number;
  readonly sandbox?: SandboxUse;
  /** Absent if it used no cache. */
  readonly cache?: CacheUse;
  readonly queued_at: string;
  readonly started_at: string | null;
  readonly finished_at: string | null;
}

export interface Subtask extends SubtaskSpec {
  readonly status: SubtaskStatus;
  readonly stage: Stage | null;
  /** Counts dispatches. Only a report from the current one can change the subtask. */
  readonly generation: number;
  /** Oldest first. While the last is unfinished, a dispatch resumes it. */
  readonly executions: readonly Execution[];
  readonly retry_count: number;
  readonly attempts_left: number;
  /** How often the current execution lost its worker. */
  readonly crashes: number;
  readonly manual: boolean;
  readonly last_error: string | null;
  /** What a person told the agent when sending the subtask back. */
  readonly hint: string | null;
  /** The model that a person chose in place of the agent's. */
  readonly model: string | null;
  /** The answer to the current execution's latest question. A null text means that none will come. */
  readonly answer: { readonly request_id: number; readonly text: string | null } | null;
  /** The current execution's latest requests. */
  readonly wait: Wait | null;
  /** Something outside has news for it, which came after its last dispatch. */
  readonly woken: boolean;
  /** A runner may be spending its reservation, which stays open although no worker has it. */
  readonly holds_budget: boolean;
  /** The agents that said they could not do it. */
  readonly declined_by: readonly string[];
  /** The skill for which each of them had been chosen. Absent if none declined. */
  readonly declined_skills?: readonly (string | null)[];
  /** The execution whose agent made the claim, if the plan did not. In a fork it may be "inherited". */
  readonly claimed_in: string | null;
  readonly lock_number: number | null;
  readonly handoff: Handoff | null;
  readonly not_before: string | null;
  /** Why its execution was put off, until it is dispatched again. */
  readonly waiting_for: string | null;
  /** Its next call did not fit the budget, so others go first. */
  readonly passed_over: boolean;
  readonly output: StoredText | null;
  /** The files as the subtask left them, or null if there are none. */
  readonly workspace: string | null;
  readonly wrote_files: boolean;
  readonly validation: Validation | null;
  readonly review: Review | null;
  /** Its place in the order in which subtasks completed. */
  readonly completion: number;
  /** Whether it failed because its dispatch could not be delivered. */
  readonly dead_lettered: boolean;
  /** It was removed from the plan or rolled back, and stays only as a record of its executions. */
  readonly retired: boolean;
  /** It was skipped by its own condition, so its dependants run. */
  readonly bypassed?: true;
  readonly created_at: string;
  readonly queued_at: string | null;
  readonly finished_at: string | null;
}

export function newSubtask(spec: SubtaskSpec, at: string): Subtask {
  return {
    ...spec,
    status: 'pending',
    stage: null,
    generation: 0,
    executions: [],
    retry_count: 0,
    attempts_left: spec.max_attempts,
    crashes: 0,
    manual: false,
    last_error: null,
    hint: null,
    model: null,
    answer: null,
    wait: null,
    woken: false,
    holds_budget: false,
    declined_by: [],
    claimed_in: null,
    lock_number: null,
    handoff: null,
    not_before: null,
    waiting_for: null,
    passed_over: false,
    output: null,
    workspace: null,
    wrote_files: false,
    validation: null,
    review: null,
    completion: 0,
    dead_lettered: false,
    retired: false,
    created_at: at,
    queued_at: null,
    finished_at: null,
  };
}

/** Whether a worker has the subtask, or is about to. */
export function isActive({ status }: Pick<Subtask, 'status'>): boolean {
  return status === 'queued' || status === 'running';
}

/** Whether the subtask has ended without a result, so that its dependants cannot run. */
export function isDeadEnd({ status, bypassed }: Subtask): boolean {
  return status === 'failed' || status === 'cancelled' || (status === 'skipped' && !bypassed);
}

/** Whether its dependants need wait for it no longer. */
export function isDone({ status, bypassed }: Subtask): boolean {
  return status === 'completed' || bypassed === true;
}

export function isOpen(subtask: Subtask): boolean {
  return !isDone(subtask) && !isDeadEnd(subtask);
}

/** Whether it waits for its own requests, rather than for a person. */
export function isWaiting({ status, wait }: Subtask): boolean {
  return status === 'blocked' && wait !== null && wait.errands.some(({ state }) => state !== 'answered');
}

/** Whether it does the task's work, rather than plan, judge or package it. */
export function isWorker({ kind }: Pick<Subtask, 'kind'>): boolean {
  return kind === 'work' || kind === 'mend' || isChild({ kind });
}

/** Whether a running agent made it. Its result goes to that agent, and its failure too. */
export function isChild({ kind }: Pick<Subtask, 'kind'>): boolean {
  return kind === 'delegate' || kind === 'consult';
}

/** A child's changes count through its parent, which takes them over. */
export function isAuthor({ kind, wrote_files }: Subtask): boolean {
  return wrote_files && (kind === 'work' || kind === 'mend');
}

export function openExecution({ executions }: Subtask): Execution | undefined {
  const last = executions.at(-1);
  return last?.finished_at === null ? last : undefined;
}

/** What the plan says of it. A claim that its agent made is not part of that. */
export function specOf(subtask: SubtaskSpec & Partial<Pick<Subtask, 'claimed_in'>>): SubtaskSpec {
  const { id, kind, agent, role, instructions, depends_on, priority, max_attempts, timeout_seconds } =
    subtask;
  const { claims, claimed_in, origin } = subtask;
  return {
    ...{ id, kind, agent, role, instructions, depends_on, priority, max_attempts, timeout_seconds },
    ...(claims && !claimed_in && { claims }),
    ...(subtask.cache && { cache: true }),
    ...(origin && { origin }),
    ...(subtask.flow && { flow: subtask.flow }),
    ...(subtask.member && { member: subtask.member }),
    ...staffingOf(subtask),
  };
}

/** Whether the subtask is part of the plan as it now stands. */
export function isPlanned({ kind, retired }: Subtask): boolean {
  return (kind === 'work' || kind === 'flow') && !retired;
}

export function isGateStep({ kind, retired }: Subtask): boolean {
  return !retired && (kind === 'validate' || kind === 'mend' || kind === 'review' || kind === 'package');
}

/** Whether it comes after the gate has opened. */
export function isRelease({ kind }: Pick<Subtask, 'kind'>): boolean {
  return kind === 'package' || kind === 'publish';
}

/** Whether the subtask only helps the task along, so that the task does not fail with it. */
export function isAuxiliary({ kind }: Pick<Subtask, 'kind'>): boolean {
  return kind === 'replan' || kind === 'coordinate';
}

/** Whether the task needs it to complete. It goes on without any other, so those cannot be retried. */
export function isEssential(subtask: Pick<Subtask, 'kind'>): boolean {
  return !isAuxiliary(subtask) && !isChild(subtask);
}
