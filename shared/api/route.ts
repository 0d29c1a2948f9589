import type { z } from 'zod';
import type { Principal } from '../access/api-keys.js';
import type { AccessRole } from '../access/roles.js';
import type { Sessions } from '../access/sessions.js';
import type { AgentCatalog, BuiltIns } from '../agents/catalog.js';
import type { TaskStore } from '../core/task-store.js';
import type { ProjectDefinitions } from '../definitions/store.js';
import type { CourierOffice } from '../delivery/office.js';
import type { Patient } from '../diagnostics/deployment.js';
import type { Diagnosis } from '../diagnostics/diagnosis.js';
import type { Trigger } from '../domain/task.js';
import type { Terms } from '../domain/terms.js';
import type { Desk } from '../integrations/desk.js';

/** What it takes to check a request for a task, and to start it. */
export interface TaskServices extends Patient {
  readonly tasks: TaskStore;
  readonly agents: BuiltIns;
  readonly desk: Desk;
}

export interface Services extends TaskServices {
  /** Examines what only this kind of deployment has. */
  readonly diagnoseHost: () => Promise<Diagnosis[]>;
  /** Default: none, and webhooks and notifications are refused. */
  readonly courier?: CourierOffice;
  /** Whether an MCP server may be a command. Default: false. */
  readonly runsMcpCommands?: boolean;
}

/** A request whose key has been checked, or one that a schedule makes with its maker's. */
export interface Caller extends Omit<TaskServices, 'agents'> {
  readonly key: Principal;
  /** Always the key's. No part of a request can name another. */
  readonly project: string;
  readonly request: Request;
  readonly trigger?: Trigger;
  readonly definitions: ProjectDefinitions;
  /** The project's agents and templates as they are now, which a new task would pin. */
  readonly agents: AgentCatalog;
  /** As they were when the task began. */
  readonly agentsOf: (task: Pick<Terms, 'definitions'>) => AgentCatalog;
}

/** A caller that came over HTTP. */
export interface Visitor extends Caller, Omit<Services, keyof TaskServices> {
  readonly sessions: Sessions;
}

type ParameterNames<Path extends string> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterNames<Rest>
  : never;

interface RouteSpec<Path extends string, Query, Body, Result> {
  readonly method: 'get' | 'post' | 'put' | 'delete';
  readonly path: Path;
  /** The operation's id in OpenAPI, and the method's name in the SDK. */
  readonly name: string;
  readonly summary: string;
  /** The least that a key needs. Default: `viewer` to read, and `operator` to change anything. */
  readonly role?: AccessRole;
  /** Leaves it out of the audit log unless it is forbidden. For one that changes nothing, or comes every few seconds. */
  readonly isUnaudited?: true;
  readonly query?: z.ZodType<Query>;
  readonly headers?: z.ZodObject;
  readonly body?: z.ZodType<Body>;
  /** Describes a body of JSON, YAML or Markdown. The handler reads that itself, so as to give lines and columns. */
  readonly document?: z.ZodType;
  /** Default: 200. */
  readonly status?: 201 | 202;
  readonly response: z.ZodType<Result>;
  handle(
    input: { params: Record<ParameterNames<Path>, string>; query: Query; body: Body },
    caller: Visitor,
  ): Promise<NoInfer<Result>>;
}

/** One operation of the API. Both hosts serve it, and the OpenAPI document describes it, from this. */
export type Route = RouteSpec<string, unknown, unknown, unknown>;

export function route<Path extends string, Result, Query = undefined, Body = undefined>(
  spec: RouteSpec<Path, Query, Body, Result>,
): Route {
  return spec;
}

export function roleFor({ role, method }: Route): AccessRole {
  return role ?? (method === 'get' ? 'viewer' : 'operator');
}
