/** The API's own types, under the names that a client uses. */
import type { z } from 'zod';
import type { escalationQuerySchema, eventQuerySchema, taskQuerySchema } from '../../shared/api/requests.js';

export type { BudgetRequest, TaskRequest } from '../../shared/api/requests.js';
export type {
  EscalationView as Escalation,
  EventView as TaskEvent,
  ExecutionView as Execution,
  Page,
  SubtaskDetailView as SubtaskDetail,
  SubtaskView as Subtask,
  TaskSummaryView as TaskSummary,
  TaskView as Task,
} from '../../shared/api/responses.js';

export type TaskQuery = Partial<z.output<typeof taskQuerySchema>>;
export type EscalationQuery = Partial<z.output<typeof escalationQuerySchema>>;
export type EventQuery = Partial<z.output<typeof eventQuerySchema>>;
