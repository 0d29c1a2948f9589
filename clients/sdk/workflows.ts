import type {
  DryRunRequest,
  DryRunView as DryRun,
  SaveWorkflowRequest,
  WorkflowRequest,
  WorkflowSummaryView as WorkflowSummary,
  WorkflowView as Workflow,
} from '../../shared/api/schemas/workflow.js';
import type {
  ChangeOptions,
  DefinitionDiff,
  DefinitionQuery,
  DefinitionRemoval,
  DefinitionValidation,
  DefinitionVersion,
  DiffQuery,
  PinQuery,
} from './definitions.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type { DryRun, DryRunRequest, SaveWorkflowRequest, Workflow, WorkflowRequest, WorkflowSummary };

/** Workflows are kept as agents are. To run one, give `createTask` its name and inputs. */
export class WorkflowMethods extends Methods {
  listWorkflows(query?: DefinitionQuery, options?: RequestOptions): Promise<Page<WorkflowSummary>> {
    return this.transport.json('GET', ['workflows'], { query, ...options });
  }

  iterateWorkflows(query?: DefinitionQuery, options?: RequestOptions): AsyncGenerator<WorkflowSummary> {
    return itemsOf((cursor) => this.listWorkflows({ ...query, cursor }, options), query?.cursor);
  }

  getWorkflow(name: string, query?: PinQuery, options?: RequestOptions): Promise<Workflow> {
    return this.transport.json('GET', ['workflows', name], { query, ...options });
  }

  /** `body` is the fields, or a text of YAML or JSON. */
  putWorkflow(
    name: string,
    body: WorkflowRequest | string,
    { if_version, ...options }: ChangeOptions = {},
  ): Promise<Workflow> {
    return this.transport.json('PUT', ['workflows', name], { body, query: { if_version }, ...options });
  }

  /** Checks it as `putWorkflow` would, and stores nothing. A bad workflow resolves too. */
  validateWorkflow(
    name: string,
    body: WorkflowRequest | string,
    options?: RequestOptions,
  ): Promise<DefinitionValidation> {
    return this.transport.json('POST', ['workflows', name, 'validate'], { body, ...options });
  }

  /** Its graph and an estimate. No model is called, and nothing is stored. */
  dryRunWorkflow(name: string, body: DryRunRequest = {}, options?: RequestOptions): Promise<DryRun> {
    return this.transport.json('POST', ['workflows', name, 'dry-run'], { body, ...options });
  }

  /** Saves a finished task's plan under this name. */
  saveWorkflow(
    name: string,
    body: SaveWorkflowRequest,
    { if_version, ...options }: ChangeOptions = {},
  ): Promise<Workflow> {
    return this.transport.json('POST', ['workflows', name, 'save'], {
      body,
      query: { if_version },
      ...options,
    });
  }

  deleteWorkflow(name: string, { if_version, ...options }: ChangeOptions = {}): Promise<DefinitionRemoval> {
    return this.transport.json('DELETE', ['workflows', name], {
      query: { if_version },
      idempotent: false,
      ...options,
    });
  }

  listWorkflowVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): Promise<Page<DefinitionVersion>> {
    return this.transport.json('GET', ['workflows', name, 'versions'], { query, ...options });
  }

  iterateWorkflowVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): AsyncGenerator<DefinitionVersion> {
    return itemsOf((cursor) => this.listWorkflowVersions(name, { ...query, cursor }, options), query?.cursor);
  }

  getWorkflowVersion(name: string, version: number, options?: RequestOptions): Promise<Workflow> {
    return this.transport.json('GET', ['workflows', name, 'versions', String(version)], { ...options });
  }

  diffWorkflow(name: string, query?: DiffQuery, options?: RequestOptions): Promise<DefinitionDiff> {
    return this.transport.json('GET', ['workflows', name, 'diff'], { query, ...options });
  }

  restoreWorkflow(name: string, body: { version: number }, options?: RequestOptions): Promise<Workflow> {
    return this.transport.json('POST', ['workflows', name, 'restore'], { body, ...options });
  }
}
