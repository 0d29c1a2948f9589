import type { z } from 'zod';
import type { AgentCatalog } from '../agents/catalog.js';
import type { TaskStore } from '../core/task-store.js';
import type { Ports } from '../ports/index.js';
import type { Models } from '../ports/models.js';

export interface Services {
  readonly ports: Ports;
  readonly tasks: TaskStore;
  readonly models: Models;
  readonly agents: AgentCatalog;
}

/** A request whose key has been checked. */
export interface Caller extends Services {
  readonly project: string;
  readonly request: Request;
}

type ParameterNames<Path extends string> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParameterNames<Rest>
  : never;

interface RouteSpec<Path extends string, Query, Body, Result> {
  readonly method: 'get' | 'post' | 'put';
  readonly path: Path;
  /** The operation's id in OpenAPI, and the method's name in the SDK. */
  readonly name: string;
  readonly summary: string;
  readonly query?: z.ZodType<Query>;
  readonly headers?: z.ZodObject;
  readonly body?: z.ZodType<Body>;
  /** Default: 200. */
  readonly status?: 202;
  readonly response: z.ZodType<Result>;
  handle(
    input: { params: Record<ParameterNames<Path>, string>; query: Query; body: Body },
    caller: Caller,
  ): Promise<NoInfer<Result>>;
}

/** One operation of the API. Both hosts serve it, and the OpenAPI document describes it, from this. */
export type Route = RouteSpec<string, unknown, unknown, unknown>;

export function route<Path extends string, Result, Query = undefined, Body = undefined>(
  spec: RouteSpec<Path, Query, Body, Result>,
): Route {
  return spec;
}
