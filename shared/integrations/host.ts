/** What a worker needs of the adapters. It is handed in, so that no other role's bundle holds a line of them. */
import type { AgentContext } from '../agents/context.js';
import type { Tool } from '../agents/tools/tool.js';
import type { Job } from '../execution/jobs/job.js';
import type { Desk } from './desk.js';

export interface GrantedTools {
  readonly tools: readonly Tool[];
  /** The grants that name no integration. */
  readonly rest: readonly string[];
}

export interface IntegrationHost {
  readonly desk: Desk;
  readonly publish: Job;
  readonly toolsFor: (context: AgentContext, grants: readonly string[]) => Promise<GrantedTools>;
}

/** Loads the host when it is first needed. */
export type LazyHost = () => Promise<IntegrationHost>;
