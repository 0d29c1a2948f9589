/** The metrics that functions emit and the dashboard draws. */

export const METRICS_NAMESPACE = 'Muster';

/** Powertools' name for its one default dimension. It holds the deployment: each further one is billed. */
export const METRICS_DIMENSION = 'service';

/** Each counts the events of one type. */
export const EVENT_METRICS = {
  TasksCreated: 'task.created',
  TasksCompleted: 'task.completed',
  TasksFailed: 'task.failed',
  SubtasksCompleted: 'subtask.completed',
  SubtasksRetried: 'subtask.retrying',
  PackagesReleased: 'package.released',
  EscalationsOpened: 'escalation.opened',
} as const;

/** Each sums one field of the usage that executions are charged. */
export const USAGE_METRICS = {
  InputTokens: 'input_tokens',
  OutputTokens: 'output_tokens',
  CostUsd: 'cost_usd',
} as const;

export type MetricName =
  keyof typeof EVENT_METRICS | keyof typeof USAGE_METRICS | 'FailedDeliveries' | 'DeadLetters';
