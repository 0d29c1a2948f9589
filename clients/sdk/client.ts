/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging -- The loop below supplies the methods. */
import { ActivityMethods } from './activity.js';
import { CacheMethods } from './cache.js';
import { ChatMethods } from './chat.js';
import { ContextMethods } from './context.js';
import { DefinitionMethods } from './definitions.js';
import { DeliveryMethods } from './deliveries.js';
import { DiagnosticMethods } from './diagnostics.js';
import { EscalationMethods } from './escalations.js';
import { HistoryMethods } from './history.js';
import { ExportMethods } from './export.js';
import { ExperienceMethods } from './experience.js';
import { IntegrationMethods } from './integrations.js';
import { KeyMethods } from './keys.js';
import { LearningMethods } from './learning.js';
import { McpServerMethods } from './mcp-servers.js';
import { Methods } from './methods.js';
import { OverviewMethods } from './overview.js';
import { ProjectMethods } from './projects.js';
import { ResultMethods } from './results.js';
import { RunnerMethods } from './runners.js';
import { ScheduleMethods } from './schedules.js';
import { SessionMethods } from './sessions.js';
import { SourceMethods } from './sources.js';
import { SteeringMethods } from './steering.js';
import { SubtaskMethods } from './subtasks.js';
import { TaskMethods } from './tasks.js';
import { TeamMethods } from './team.js';
import { WorkflowMethods } from './workflows.js';

/** One method for each operation of the API, named as in its OpenAPI document: ids, then body, then options. */
export class MusterClient extends Methods {}

// The methods are written in groups, by concept, and mixed in here, so that callers see one flat client.
export interface MusterClient
  extends
    TaskMethods,
    SourceMethods,
    SteeringMethods,
    SubtaskMethods,
    ResultMethods,
    TeamMethods,
    EscalationMethods,
    ActivityMethods,
    CacheMethods,
    ExportMethods,
    ChatMethods,
    ContextMethods,
    DefinitionMethods,
    WorkflowMethods,
    ProjectMethods,
    LearningMethods,
    HistoryMethods,
    ScheduleMethods,
    DeliveryMethods,
    ExperienceMethods,
    McpServerMethods,
    IntegrationMethods,
    KeyMethods,
    SessionMethods,
    OverviewMethods,
    RunnerMethods,
    DiagnosticMethods {}

for (const group of [
  TaskMethods,
  SourceMethods,
  SteeringMethods,
  SubtaskMethods,
  ResultMethods,
  TeamMethods,
  EscalationMethods,
  ActivityMethods,
  CacheMethods,
  ExportMethods,
  ChatMethods,
  ContextMethods,
  DefinitionMethods,
  WorkflowMethods,
  ProjectMethods,
  LearningMethods,
  HistoryMethods,
  ScheduleMethods,
  DeliveryMethods,
  ExperienceMethods,
  McpServerMethods,
  IntegrationMethods,
  KeyMethods,
  SessionMethods,
  OverviewMethods,
  RunnerMethods,
  DiagnosticMethods,
]) {
  const { constructor, ...methods } = Object.getOwnPropertyDescriptors(group.prototype);
  Object.defineProperties(MusterClient.prototype, methods);
}
