/** Apart from the task, so that a client can use these without loading any schema. */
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

export const FINISHED_STATUSES: readonly TaskStatus[] = ['completed', 'failed', 'cancelled'];

/**
 * Whether a task has finished, or can go no further without a person. The API ends a wait by this rule and the SDK
 * stops asking by it. `isIdle` says that no subtask is queued or running.
 */
export function isResting(status: TaskStatus, isIdle: boolean): boolean {
  return status === 'paused' ? isIdle : status === 'blocked' || FINISHED_STATUSES.includes(status);
}
