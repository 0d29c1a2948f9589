/** What a worker does first with a subtask that a workflow has given a rule or quotes. */
import type { AgentCatalog } from '../agents/catalog.js';
import type { Contents } from '../core/contents.js';
import type { Dispatch } from '../domain/dispatch.js';
import type { Outcome } from '../domain/report.js';
import type { Ports } from '../ports/index.js';
import type { Models } from '../ports/models.js';
import type { TaskRef } from '../ports/storage.js';
import { refusal, required, requireInstructions } from './frame.js';
import { readResults } from './results.js';
import { fillQuotes } from './text.js';

export interface StepContext {
  readonly task: TaskRef;
  readonly dispatch: Dispatch;
  readonly contents: Contents;
  readonly ports: Ports;
  readonly agents: AgentCatalog;
  readonly models: Models;
}

export type AgentDispatch = Dispatch & { readonly kind: Exclude<Dispatch['kind'], 'flow'> };

type Settled = { outcome: Outcome } | { dispatch: AgentDispatch };

function forAgent({ kind, ...rest }: Dispatch): Settled {
  return { dispatch: { ...rest, kind: required(kind === 'flow' ? undefined : kind) } };
}

/** Resolves to how the dispatch ends, or else to the dispatch as its agent is to see it. */
export async function runWorkflowStep(context: StepContext, hasBegun: boolean): Promise<Settled> {
  const { flow, subtask_id, instructions: template } = context.dispatch;
  if (!flow) return forAgent(context.dispatch);
  const read = await readResults(flow.results, context.contents);
  const results = new Map(read.map((result) => [result.subtask_id, result]));
  const lost = flow.reads.find((id) => !results.has(id));
  if (lost !== undefined)
    throw refusal(`It reads "${lost}", which no longer comes before it in the plan. Edit it, or roll back.`);

  const instructions = fillQuotes(template, flow.quotes, (id) => required(results.get(id)).output);
  const dispatch = { ...context.dispatch, instructions };
  // An agent that has begun was let through. CEL takes a while to load, so only a rule loads it.
  if (flow.rule && !hasBegun) {
    const { applyRule } = await import('./apply-rule.js');
    const outcome = await applyRule({ ...context, dispatch }, flow, results);
    if (outcome) return { outcome };
  }
  requireInstructions(subtask_id, instructions);
  return forAgent(dispatch);
}
