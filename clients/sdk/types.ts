/** The API's own types, under the names that a client uses. */
import type { z } from 'zod';
import type {
  escalationQuerySchema,
  eventQuerySchema,
  pageQuerySchema,
  spendQuerySchema,
  taskQuerySchema,
} from '../../shared/api/requests.js';
import type { EventView } from '../../shared/api/responses.js';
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
export type {
  BudgetRequest,
  ForkRequest,
  PlanEditRequest,
  ProjectBudgetRequest,
  ResolveRequest,
  RetryRequest,
  ReviseRequest,
  TaskRequest,
} from '../../shared/api/requests.js';
export type {
  DeletionView as Deletion,
  EscalationView as Escalation,
  ExecutionView as Execution,
  FileContentView as FileContent,
  FileView as FileEntry,
  Page,
  ProjectBudgetView as ProjectBudget,
  SpendReportView as SpendReport,
  SubtaskDetailView as SubtaskDetail,
  SubtaskView as Subtask,
  TaskReading,
  TaskSummaryView as TaskSummary,
  TaskView as Task,
} from '../../shared/api/responses.js';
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
