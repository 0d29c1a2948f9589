import type { z } from 'zod';
import type {
  AgentRequest,
  AgentSummaryView as AgentSummary,
  AgentView as Agent,
  conditionQuerySchema,
  definitionQuerySchema,
  diffQuerySchema,
  DiffView as DefinitionDiff,
  pinQuerySchema,
  PushRequest,
  PushResultView as PushResult,
  RemovalView as DefinitionRemoval,
  TemplateView as Template,
  ValidationView as DefinitionValidation,
  VersionView as DefinitionVersion,
} from '../../shared/api/schemas/definition.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type {
  Agent,
  AgentRequest,
  AgentSummary,
  DefinitionDiff,
  DefinitionRemoval,
  DefinitionValidation,
  DefinitionVersion,
  PushRequest,
  PushResult,
  Template,
};

export type DefinitionQuery = Partial<z.output<typeof definitionQuerySchema>>;
export type DiffQuery = z.output<typeof diffQuerySchema>;
export type PinQuery = z.output<typeof pinQuerySchema>;
export type ChangeOptions = RequestOptions & z.output<typeof conditionQuerySchema>;

/** Agents and prompt templates. A change is for the tasks that start after it. Version 0 is the built-in. */
export class DefinitionMethods extends Methods {
  /** Stores a folder's files, all or none. */
  pushDefinitions(body: PushRequest, options?: RequestOptions): Promise<PushResult> {
    return this.transport.json('POST', ['definitions'], { body, ...options });
  }

  listAgents(query?: DefinitionQuery, options?: RequestOptions): Promise<Page<AgentSummary>> {
    return this.transport.json('GET', ['agents'], { query, ...options });
  }

  iterateAgents(query?: DefinitionQuery, options?: RequestOptions): AsyncGenerator<AgentSummary> {
    return itemsOf((cursor) => this.listAgents({ ...query, cursor }, options), query?.cursor);
  }

  getAgent(name: string, query?: PinQuery, options?: RequestOptions): Promise<Agent> {
    return this.transport.json('GET', ['agents', name], { query, ...options });
  }

  /** `body` is the fields, or a text of YAML, JSON or Markdown with front matter. */
  putAgent(
    name: string,
    body: AgentRequest | string,
    { if_version, ...options }: ChangeOptions = {},
  ): Promise<Agent> {
    return this.transport.json('PUT', ['agents', name], { body, query: { if_version }, ...options });
  }

  /** Checks it as `putAgent` would, and stores nothing. A bad definition resolves too. */
  validateAgent(
    name: string,
    body: AgentRequest | string,
    options?: RequestOptions,
  ): Promise<DefinitionValidation> {
    return this.transport.json('POST', ['agents', name, 'validate'], { body, ...options });
  }

  /** For an override, this goes back to the built-in. */
  deleteAgent(name: string, { if_version, ...options }: ChangeOptions = {}): Promise<DefinitionRemoval> {
    return this.transport.json('DELETE', ['agents', name], {
      query: { if_version },
      idempotent: false,
      ...options,
    });
  }

  listAgentVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): Promise<Page<DefinitionVersion>> {
    return this.transport.json('GET', ['agents', name, 'versions'], { query, ...options });
  }

  iterateAgentVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): AsyncGenerator<DefinitionVersion> {
    return itemsOf((cursor) => this.listAgentVersions(name, { ...query, cursor }, options), query?.cursor);
  }

  getAgentVersion(name: string, version: number, options?: RequestOptions): Promise<Agent> {
    return this.transport.json('GET', ['agents', name, 'versions', String(version)], { ...options });
  }

  diffAgent(name: string, query?: DiffQuery, options?: RequestOptions): Promise<DefinitionDiff> {
    return this.transport.json('GET', ['agents', name, 'diff'], { query, ...options });
  }

  restoreAgent(name: string, body: { version: number }, options?: RequestOptions): Promise<Agent> {
    return this.transport.json('POST', ['agents', name, 'restore'], { body, ...options });
  }

  listTemplates(query?: DefinitionQuery, options?: RequestOptions): Promise<Page<DefinitionVersion>> {
    return this.transport.json('GET', ['templates'], { query, ...options });
  }

  iterateTemplates(query?: DefinitionQuery, options?: RequestOptions): AsyncGenerator<DefinitionVersion> {
    return itemsOf((cursor) => this.listTemplates({ ...query, cursor }, options), query?.cursor);
  }

  getTemplate(name: string, query?: PinQuery, options?: RequestOptions): Promise<Template> {
    return this.transport.json('GET', ['templates', name], { query, ...options });
  }

  putTemplate(
    name: string,
    body: { text: string },
    { if_version, ...options }: ChangeOptions = {},
  ): Promise<Template> {
    return this.transport.json('PUT', ['templates', name], { body, query: { if_version }, ...options });
  }

  validateTemplate(
    name: string,
    body: { text: string },
    options?: RequestOptions,
  ): Promise<DefinitionValidation> {
    return this.transport.json('POST', ['templates', name, 'validate'], { body, ...options });
  }

  deleteTemplate(name: string, { if_version, ...options }: ChangeOptions = {}): Promise<DefinitionRemoval> {
    return this.transport.json('DELETE', ['templates', name], {
      query: { if_version },
      idempotent: false,
      ...options,
    });
  }

  listTemplateVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): Promise<Page<DefinitionVersion>> {
    return this.transport.json('GET', ['templates', name, 'versions'], { query, ...options });
  }

  iterateTemplateVersions(
    name: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): AsyncGenerator<DefinitionVersion> {
    return itemsOf((cursor) => this.listTemplateVersions(name, { ...query, cursor }, options), query?.cursor);
  }

  getTemplateVersion(name: string, version: number, options?: RequestOptions): Promise<Template> {
    return this.transport.json('GET', ['templates', name, 'versions', String(version)], { ...options });
  }

  diffTemplate(name: string, query?: DiffQuery, options?: RequestOptions): Promise<DefinitionDiff> {
    return this.transport.json('GET', ['templates', name, 'diff'], { query, ...options });
  }

  restoreTemplate(name: string, body: { version: number }, options?: RequestOptions): Promise<Template> {
    return this.transport.json('POST', ['templates', name, 'restore'], { body, ...options });
  }
}
