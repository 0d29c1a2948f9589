import type { BudgetRequest } from '../../../shared/api/schemas/budget.js';
import { DEFAULTS } from '../../../shared/domain/limits.js';
import type { Task } from '../../../shared/domain/task.js';
import { spentIn } from '../../../shared/domain/usage.js';
import { isAcknowledged, type Exchange } from '../actors/person.js';
import { nanoUsdOf } from '../actors/provider.js';
import { isSettled } from './promises.js';
import type { Run } from './run.js';
import type { Call } from './witness.js';

const MEASURES = [
  {
    field: 'max_tokens',
    unit: 'tokens',
    scale: 1,
    of: ({ billed }: Call) => billed.input_tokens + billed.output_tokens,
  },
  {
    field: 'max_usd',
    unit: 'nano_usd',
    scale: 1e9,
    of: ({ billed, request }: Call) => nanoUsdOf(request.model, billed),
  },
] as const;

type Measure = (typeof MEASURES)[number];
type Change = Exchange & { readonly cap: number };

/**
 * The highest cap that the person could believe to be in force at a step, from their own requests alone.
 * A request counts from when it is sent, until one that was sent after it has been acknowledged.
 */
function capAt(first: number, all: readonly Change[], step: number): number {
  const changes = all.filter(({ sentStep, reply }) => sentStep <= step && reply?.status !== 409);
  const binding = changes.filter((change) => isAcknowledged(change) && change.endedStep < step);
  const candidates = changes.filter(({ endedStep }) => !binding.some(({ sentStep }) => sentStep > endedStep));
  return Math.max(...candidates.map(({ cap }) => cap), binding.length === 0 ? first : 0);
}

/** Undefined if the request leaves this cap as it is. */
function capIn(budget: BudgetRequest, agent: string | null, { field, scale }: Measure): number | undefined {
  const cap = agent === null ? budget[field] : budget.agents && (budget.agents[agent]?.[field] ?? null);
  return cap === undefined ? undefined : (cap ?? Infinity) * scale;
}

function firstBudget(
  { submissions, commands, witness }: Run,
  { task_id, goal, forked_from }: Task,
): BudgetRequest {
  if (!forked_from) {
    const { request } = submissions.find((submission) => submission.request.goal === goal)!;
    return { max_tokens: DEFAULTS.maxTokens, ...request.budget };
  }
  const asked = commands.find(({ key, reply }) => key && reply?.body.id === task_id)?.body;
  return {
    ...witness.histories.get(task_id)![0]!.task.budget.cap,
    ...(asked as { budget?: object })?.budget,
  };
}

export function* budgetHolds(run: Run): Iterable<string> {
  for (const task of run.witness.tasks) {
    const calls = run.witness.calls
      .filter(({ request }) => request.attribution.task === task.task_id)
      .sort((a, b) => a.reservedStep - b.reservedStep);
    yield* accountHolds(run, task, null, calls);
    for (const agent of new Set(calls.map(({ request }) => request.attribution.agent))) {
      const own = calls.filter(({ request }) => request.attribution.agent === agent);
      yield* accountHolds(run, task, agent, own);
    }
  }
  yield* projectCapHolds(run);
}

function* accountHolds(run: Run, task: Task, agent: string | null, calls: readonly Call[]): Iterable<string> {
  const requests = run.commands.filter(({ name, task_id }) => name === 'budget' && task_id === task.task_id);
  for (const measure of MEASURES) {
    const unit = `${measure.unit} for ${agent ?? 'the task'}`;
    const first = capIn(firstBudget(run, task), agent, measure) ?? Infinity;
    const changes = requests.flatMap((request) => {
      const cap = capIn(request.body, agent, measure);
      return cap === undefined ? [] : [{ ...request, cap }];
    });

    let billed = 0;
    for (const call of calls) {
      billed += measure.of(call);
      const cap = capAt(first, changes, call.reservedStep);
      if (billed > cap) yield `Call ${call.id} took the bill to ${billed} ${unit}, over the cap of ${cap}.`;
    }

    const charged = spentIn(task.spend, agent)[measure.unit];
    const highest = Math.max(first, ...changes.map(({ sentStep }) => capAt(first, changes, sentStep)));
    if (charged > highest) yield `The ledger holds ${charged} ${unit}, over the cap of ${highest}.`;
    if (isSettled(task) && charged < billed)
      yield `The model billed ${billed} ${unit}, and the ledger holds only ${charged}.`;
  }
}

/** A project's cap binds the calls of one period that were reserved since it was set. */
function* projectCapHolds({ projectCaps, witness }: Run): Iterable<string> {
  const length = projectCaps[0]?.body.period === 'day' ? 10 : 7;
  const periodOf = (ms: number): string => new Date(ms).toISOString().slice(0, length);
  const removals = projectCaps.filter(({ body }) => !body.max_tokens && !body.max_usd);

  for (const measure of MEASURES) {
    const changes = projectCaps.map((change) => ({
      ...change,
      cap: (change.body[measure.field] ?? Infinity) * measure.scale,
    }));
    // A call that is reserved at midnight may count for either day.
    const bound = witness.calls.filter(
      (call) =>
        capAt(Infinity, changes, call.projectStep) < Infinity &&
        periodOf(call.reservedMs) === periodOf(call.atMs),
    );
    for (const call of bound) {
      const billed = bound
        .filter(
          ({ projectStep, atMs }) =>
            projectStep <= call.projectStep && periodOf(atMs) === periodOf(call.atMs),
        )
        .filter(
          ({ projectStep }) =>
            !removals.some((one) => one.endedStep > projectStep && one.sentStep < call.projectStep),
        )
        .reduce((sum, earlier) => sum + measure.of(earlier), 0);
      const cap = capAt(Infinity, changes, call.projectStep);
      if (billed > cap)
        yield `Call ${call.id} took the project's bill to ${billed} ${measure.unit}, over the cap of ${cap}.`;
    }
  }
}
