import type { SubtaskSpec } from './plan.js';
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
  readonly model: string | null;
  readonly usage: Usage;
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
  /** The answer to the current execution's latest question. */
  readonly answer: { readonly request_id: number; readonly text: string } | null;
  readonly not_before: string | null;
  readonly output: StoredText | null;
  /** The files as the subtask left them, or null if there are none. */
  readonly workspace: string | null;
  readonly wrote_files: boolean;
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
    answer: null,
    not_before: null,
    output: null,
    workspace: null,
    wrote_files: false,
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
export function isDeadEnd({ status }: Subtask): boolean {
  return status === 'failed' || status === 'cancelled' || status === 'skipped';
}

export function isOpen(subtask: Subtask): boolean {
  return subtask.status !== 'completed' && !isDeadEnd(subtask);
}

export function isAuthor({ kind, wrote_files }: Subtask): boolean {
  return wrote_files && (kind === 'work' || kind === 'mend');
}

export function openExecution({ executions }: Subtask): Execution | undefined {
  const last = executions.at(-1);
  return last?.finished_at === null ? last : undefined;
}
