/** Apart from the task, so that a client can list these without loading any schema. */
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
