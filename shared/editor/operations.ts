import type { TaskRequest } from '../api/schemas/task-request.js';
import type { BudgetRequest } from '../api/schemas/budget.js';
import type { Page } from '../api/schemas/common.js';
import type { EscalationView } from '../api/schemas/escalation.js';
import type { EventView } from '../api/schemas/event.js';
import type { ChangeDiff, Changes, Evidence } from '../api/schemas/result.js';
import type { ReviseRequest } from '../api/schemas/steering.js';
import type { SubtaskDetailView } from '../api/schemas/subtask.js';
import type { TaskReading, TaskSummaryView, TaskView } from '../api/schemas/task.js';
import type { TaskStatus } from '../domain/task-status.js';
import type { InputSpec } from '../workflows/schema.js';

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly idempotencyKey?: string;
}

type Paging = { cursor?: string; limit?: number };
type Operation<Given extends unknown[], Result> = (...given: [...Given, CallOptions?]) => Promise<Result>;

interface Workflow {
  readonly name: string;
  readonly description?: string | undefined;
}

/**
 * All of the API that an editor's agent can reach, in the SDK's shape. What is for a person alone is
 * missing from these types: an answer has no `override`, and nothing here dismisses, deletes or grants.
 */
export interface Operations {
  createTask: Operation<[TaskRequest], TaskView>;
  reviseTask: Operation<[string, ReviseRequest], TaskView>;
  getTask: Operation<[string], TaskReading>;
  listTasks: Operation<[Paging & { status?: TaskStatus; search?: string }], Page<TaskSummaryView>>;
  listEvents: Operation<[string, { after: number; wait: number }], Page<EventView>>;
  getSubtask: Operation<[string, string], SubtaskDetailView>;
  listChanges: Operation<[string, Record<string, never>], Changes>;
  getChange: Operation<[string, { path: string }], ChangeDiff>;
  getEvidence: Operation<[string], Evidence>;
  listEscalations: Operation<[Paging & { status: 'open' }], Page<EscalationView>>;
  getEscalation: Operation<[string], EscalationView>;
  resolveEscalation: Operation<[string, { answer: string }], EscalationView>;
  cancelTask: Operation<[string], TaskView>;
  retrySubtask: Operation<[string, string, { hint?: string }], SubtaskDetailView>;
  changeBudget: Operation<[string, BudgetRequest], TaskView>;
  listWorkflows: Operation<[Paging], Page<Workflow>>;
  getWorkflow: Operation<[string, Record<string, never>], Workflow & { inputs: InputSpec[] }>;
}
