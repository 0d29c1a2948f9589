/** A worker's side of a run: it offers the run, and waits for it with no compute and no slot. */
import type { z } from 'zod';
import type { AgentContext } from '../agents/context.js';
import { describeProblems, MusterError, problemsOf } from '../errors.js';
import { parseJson } from '../json.js';
import { postOffer } from './offers.js';
import { onlineRunners } from './presence.js';
import { type Order, type RunError } from './protocol.js';
import { describeAbsence, describeNeeds, profileFor, type Needs } from './routing.js';
import { Runs, type Address, type Finish, type Holder, type Run } from './runs.js';

/** How often a waiting subtask looks whether its runner is still there. */
const LOOK_MS = 60_000;
/** A claim also expires while the deployment is down, so its runner is given this long to be heard again. */
const LAST_CHANCE_MS = 15_000;
/** What a run may take beyond its timeout, for fetching its files and handing in. */
const TRANSFERS_MS = 15 * 60_000;

/** Runs that end for no fault of the work, as when the runner is stopped, use up no attempt until there are this many. */
export const MAX_SETBACKS = 5;

const LOST: RunError = {
  code: 'lost',
  message: 'It stopped answering, or handed in nothing in time, so its claim expired.',
};

export type Ending<Result> = { readonly holder: Holder } & (
  { readonly error: RunError } | { readonly result: Result; readonly finish: Finish }
);

function addressIn({ execution: { task, dispatch } }: AgentContext): Address {
  return { task_id: task.task_id, subtask_id: dispatch.subtask_id, execution_id: dispatch.execution_id };
}

export function timeoutSecondsOf({ execution, agent }: AgentContext): number {
  return execution.dispatch.timeout_seconds ?? agent.timeout_seconds;
}

/** Halts, and asks a person, unless a runner that meets the needs is online. The first that comes answers for them. */
export async function requireRunner(context: AgentContext, needs: Needs): Promise<void> {
  const { execution, storage } = context;
  const { project } = execution.task;
  const online = await onlineRunners(storage, project);
  if (online.some((runner) => profileFor(needs, runner))) return;
  const question = describeAbsence(needs, online);
  const rank = { priority: execution.dispatch.task_priority, at_ms: storage.clock.now() };
  await postOffer(storage.records, project, { ...addressIn(context), needs, ...rank, question });
  execution.haltToAsk({ reason: 'runner', question });
}

export interface Errand {
  readonly id: string;
  readonly needs: Needs;
  readonly holdsBudget: boolean;
  /** Called only if the run has not been offered yet. */
  readonly order: () => Promise<Order> | Order;
}

/** Resolves to the run once it has ended, and until then halts. It is safe to repeat. */
export async function awaitRun(
  context: AgentContext,
  { id, needs, holdsBudget, order }: Errand,
): Promise<Run> {
  const { execution, storage } = context;
  const { project } = execution.task;
  const runs = new Runs(storage.records, project);
  if (!(await runs.get(id))) {
    const hash = await execution.contents.put(Buffer.from(JSON.stringify(await order())));
    await runs.create({
      ...addressIn(context),
      id,
      order: hash,
      offered_ms: storage.clock.now(),
      limit_ms: timeoutSecondsOf(context) * 1_000 + TRANSFERS_MS,
      holder: null,
      end: null,
    });
  }

  const hasTaker = (await onlineRunners(storage, project)).some((runner) => profileFor(needs, runner));
  const nowMs = storage.clock.now();
  const run = await runs.update(id, ({ end, holder }) => {
    if (end || (holder ? holder.expires_ms > nowMs : hasTaker)) return undefined;
    if (!holder || holder.doubted) return { end: 'withdrawn' };
    return { holder: { ...holder, doubted: true, expires_ms: nowMs + LAST_CHANCE_MS } };
  });
  if (!run)
    throw new MusterError('agent_failed', `The record of the run ${id} has gone.`, { retryable: true });
  if (run.end) return run;

  const { holder, offered_ms: at_ms } = run;
  if (!holder) {
    const offer = {
      ...addressIn(context),
      needs,
      priority: execution.dispatch.task_priority,
      at_ms,
      run_id: id,
    };
    await postOffer(storage.records, project, offer);
  }
  return execution.waitForOutside({
    holds_budget: holdsBudget,
    reason: holder
      ? `Waiting for the runner "${holder.ran_on.runner}".`
      : `Waiting for a runner's result (${describeNeeds(needs)}).`,
    until_ms: holder?.doubted ? holder.expires_ms : nowMs + LOOK_MS,
  });
}

/** How a run ended, or undefined if no runner began it. Nothing in a result is believed until it fits the schema. */
export async function endingOf<Result>(
  { execution }: AgentContext,
  { holder, end }: Run,
  schema: z.ZodType<Result>,
): Promise<Ending<Result> | undefined> {
  if (!holder || !end) return undefined;
  if (end === 'withdrawn') return holder.started_ms === null ? undefined : { holder, error: LOST };
  if ('error' in end.outcome) return { holder, error: end.outcome.error };

  const unusable = (why: string): Ending<Result> => ({
    holder,
    error: { code: 'bad_output', message: `Its result ${why}.` },
  });
  const bytes = await execution.contents.get(end.outcome.result);
  const value = parseJson(new TextDecoder().decode(bytes));
  if (value === undefined) return unusable('is not JSON');
  const { data, error } = schema.safeParse(value);
  return error
    ? unusable(`has the wrong shape: ${describeProblems(problemsOf(error))}`)
    : { holder, finish: end, result: data };
}

export function describeFailure({ ran_on, profile }: Holder, { code, message }: RunError): string {
  return `The runner "${ran_on.runner}" failed with ${profile} (${code}): ${message}`;
}
