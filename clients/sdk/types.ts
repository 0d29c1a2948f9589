/** The API's own types, under the names that a client uses. */
import type { z } from 'zod';
import type { spendQuerySchema } from '../../shared/api/schemas/budget.js';
import type { pageQuerySchema } from '../../shared/api/schemas/common.js';
import type { escalationQuerySchema } from '../../shared/api/schemas/escalation.js';
import type { eventQuerySchema, EventView } from '../../shared/api/schemas/event.js';
import type { taskQuerySchema } from '../../shared/api/schemas/task.js';
import type { LedgerEventType, Typed } from '../../shared/bus/catalogue/index.js';
import type { Envelope } from '../../shared/bus/envelope.js';

export type {
  AuditEntryView as AuditEntry,
  IssuedKeyView as IssuedKey,
  KeyRequest,
  KeyView as Key,
  NewProjectView as NewProject,
  OwnProjectView as OwnProject,
  ProjectRequest,
  ProjectView as Project,
  RetentionRequest,
} from '../../shared/api/schemas/access.js';
export type { TaskRequest } from '../../shared/api/schemas/task-request.js';
export type {
  ForkRequest,
  PlanEditRequest,
  RetryRequest,
  ReviseRequest,
} from '../../shared/api/schemas/steering.js';
export type { ResolveRequest } from '../../shared/api/schemas/escalation.js';
export type { BudgetRequest, ProjectBudgetRequest } from '../../shared/api/schemas/budget.js';
export type {
  TaskReading,
  TaskSummaryView as TaskSummary,
  TaskView as Task,
} from '../../shared/api/schemas/task.js';
export type {
  SubtaskDetailView as SubtaskDetail,
  SubtaskView as Subtask,
} from '../../shared/api/schemas/subtask.js';
export type { ExecutionView as Execution } from '../../shared/api/schemas/execution.js';
export type { FileContentView as FileContent, FileView as FileEntry } from '../../shared/api/schemas/file.js';
export type { EscalationView as Escalation } from '../../shared/api/schemas/escalation.js';
export type {
  ProjectBudgetView as ProjectBudget,
  SpendReportView as SpendReport,
} from '../../shared/api/schemas/budget.js';
export type { DeletionView as Deletion, Page } from '../../shared/api/schemas/common.js';
export type { Source, UploadsRequest, UploadView as Upload } from '../../shared/api/schemas/source.js';
export type {
  LockView as Lock,
  MessageQuery,
  MessageRequest,
  MessageView as Message,
} from '../../shared/api/schemas/team.js';
export type { Diagnosis } from '../../shared/diagnostics/diagnosis.js';

/** Checking its `type` narrows its `data`. A newer server may send types that are not named here. */
export type TaskEvent = Omit<EventView, 'type' | 'data'> & Typed<LedgerEventType>;
/** An event as the bus carries it. */
export type BusEvent = Omit<Envelope, 'type' | 'data'> & Typed;

export type PageQuery = Partial<z.output<typeof pageQuerySchema>>;
export type TaskQuery = Partial<z.output<typeof taskQuerySchema>>;
export type EscalationQuery = Partial<z.output<typeof escalationQuerySchema>>;
export type EventQuery = Partial<z.output<typeof eventQuerySchema>>;
export type SpendQuery = Partial<z.output<typeof spendQuerySchema>>;
