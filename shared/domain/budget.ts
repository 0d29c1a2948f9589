/** The ledger's side of the budget. Workers reserve against a counter; this decides what a refusal means. */
import { activeChat } from './chat.js';
import type { Decision } from './decision.js';
import { endTask } from './endings.js';
import type { BudgetScope, Question } from './escalation.js';
import { readySubtasks, subtaskOf } from './graph.js';
import type { Outcome } from './report.js';
import { isActive, type Subtask } from './subtask.js';
import { openEscalations, type Task } from './task.js';
import {
  capOfAgent,
  fitsWithin,
  isNearCap,
  NANO_PER_USD,
  remainder,
  spentIn,
  subtractUsage,
  type Limit,
  type Spend,
  type Usage,
} from './usage.js';

type Starved = Extract<Outcome, { kind: 'starved' }>;

const RECOUNT_WAIT_MS = 500;
/** A runner keeps its reservation for minutes. */
const RUNNER_WAIT_MS = 10_000;
const MAX_PASSED_OVER = 20;

/** The task's own budget where `agent` is null, or else that agent's share of it. */
export function accountOf({ budget, spend }: Task, agent: string | null): { cap: Limit; spent: Spend } {
  return { cap: agent === null ? budget.cap : capOfAgent(budget.cap, agent), spent: spentIn(spend, agent) };
}

export function slotsOf({ budget }: Task, agent: string | null): number {
  return budget.throttles.find((throttle) => throttle.agent === agent)?.slots ?? Infinity;
}

export function activeCountOf({ graph }: Task, agent: string | null): number {
  return agent === null
    ? graph.activeCount
    : graph.subtasks.filter((subtask) => subtask.agent === agent && isActive(subtask)).length;
}

/** The agents whose budget is spent. Null stands for all of them. */
export function agentsOutOfBudget(task: Task): (string | null)[] {
  return openEscalations(task).flatMap(({ scope, subtask_id }) => {
    if (scope === null) return [];
    return [scope === 'agent' ? subtaskOf(task.graph, subtask_id ?? '').agent : null];
  });
}

/** Charges whatever part of an execution's total is new. */
export function charge(
  decision: Decision,
  subtask: Subtask,
  execution_id: string,
  total: Usage,
  model: string | null,
): void {
  const before = decision.task;
  const execution = subtask.executions.find(({ id }) => id === execution_id);
  if (!execution || total.calls <= execution.usage.calls) return;
  decision.record({
    type: 'execution.charged',
    subtask_id: subtask.id,
    execution_id,
    model: model ?? '',
    usage: subtractUsage(total, execution.usage),
  });

  for (const agent of [null, execution.agent]) {
    const { cap, spent } = accountOf(decision.task, agent);
    if (!isNearCap(cap, spent) || isNearCap(cap, accountOf(before, agent).spent)) continue;
    const { max_tokens, max_usd } = cap;
    decision.record({
      type: 'budget.warning',
      scope: agent === null ? 'task' : 'agent',
      agent,
      spent,
      cap: { max_tokens, max_usd },
    });
  }
}

/**
 * A call did not fit. While others run, their reservations may yet shrink, so the subtask waits and fewer
 * run at once. With nothing else open the ledger's total is exact: either the budget really is spent, or
 * a crash left the counter too high and a new one is started from that total.
 */
export function decideStarved(decision: Decision, subtask: Subtask, starved: Starved): void {
  const { task } = decision;
  const defer = (not_before: string | null): void =>
    decision.record({
      type: 'subtask.deferred',
      subtask_id: subtask.id,
      reason: 'Waiting for budget.',
      not_before,
    });
  const isAsked = agentsOutOfBudget(task).some((agent) => agent === null || agent === subtask.agent);
  if (isAsked || starved.budget_revision < task.budget.revision) return defer(null);
  if (starved.project) return exhaustProject(decision, subtask, starved.needed, starved.project);

  const agent = starved.scope === 'agent' ? subtask.agent : null;
  const { cap, spent } = accountOf(task, agent);
  const others = activeCountOf(task, agent) - 1;
  const isHeld = isHeldByRunner(task);
  if (
    others === 0 &&
    !isHeld &&
    task.revoked.length === 0 &&
    !fitsWithin(starved.needed, remainder(cap, spent))
  ) {
    if (!subtask.passed_over && !isNearCap(cap, spent) && hasOthersToTry(task, agent)) {
      decision.record({ type: 'subtask.passed_over', subtask_id: subtask.id });
      return defer(null);
    }
    const question = describeShortfall(
      agent === null ? 'The budget' : `The budget of the agent "${agent}"`,
      cap,
      spent,
      starved.needed,
    );
    return exhaust(decision, subtask, task.budget.cap.on_exhausted, { scope: starved.scope, question });
  }

  const canRecount = !hasOpenReservations(task, 1);
  const slots = Math.max(1, others);
  defer(others === 0 && !canRecount ? decision.timeIn(isHeld ? RUNNER_WAIT_MS : RECOUNT_WAIT_MS) : null);
  if (slots !== slotsOf(task, agent)) decision.record({ type: 'budget.throttled', agent, slots });
  if (canRecount) decision.record({ type: 'budget.recounted' });
}

/** Whether the ledger's total may lack a call. `stopped` executions count as active, but are known to have none open. */
export function hasOpenReservations(task: Task, stopped = 0): boolean {
  return (
    task.graph.activeCount + activeChat(task).length + task.revoked.length > stopped || isHeldByRunner(task)
  );
}

function isHeldByRunner({ graph }: Task): boolean {
  return graph.subtasks.some((subtask) => subtask.holds_budget && !isActive(subtask));
}

/** One large prompt need not stop smaller work, but a budget that fits nothing is not tried on a whole plan. */
function hasOthersToTry({ graph }: Task, agent: string | null): boolean {
  const rivals = [...readySubtasks(graph)].filter((other) => agent === null || other.agent === agent);
  const passedOver = rivals.filter(({ passed_over }) => passed_over).length;
  return (
    passedOver < MAX_PASSED_OVER &&
    rivals.some(({ passed_over, not_before }) => !passed_over && not_before === null)
  );
}

/** After a completion, lets one more run at once, unless the budget really is near its end. */
export function easeThrottles(decision: Decision, subtask: Subtask): void {
  for (const agent of [null, subtask.agent]) {
    const slots = slotsOf(decision.task, agent);
    if (slots >= decision.task.max_parallel) continue;
    const { cap, spent } = accountOf(decision.task, agent);
    if (!isNearCap(cap, spent)) decision.record({ type: 'budget.throttled', agent, slots: slots + 1 });
  }
}

function exhaustProject(
  decision: Decision,
  subtask: Subtask,
  needed: Spend,
  project: NonNullable<Starved['project']>,
): void {
  const { cap, spent, renews_ms } = project;
  const whose = decision.task.learning?.practice ? 'learning' : "project's";
  exhaust(decision, subtask, cap.on_exhausted, {
    scope: 'project',
    question: describeShortfall(`The ${whose} budget for the ${cap.period}`, cap, spent, needed),
    deadline: new Date(renews_ms).toISOString(),
    default_action: { type: 'answer', answer: `A new ${cap.period} has begun.` },
  });
}

function exhaust(
  decision: Decision,
  subtask: Subtask,
  action: 'block' | 'abort',
  asked: { scope: BudgetScope; question: string } & Partial<Question>,
): void {
  decision.record({ type: 'subtask.blocked', subtask_id: subtask.id });
  if (action === 'abort') return endTask(decision, { type: 'task.failed', error: asked.question });
  decision.escalate({ kind: 'budget', subtask_id: subtask.id, ...asked });
}

export function describeShortfall(name: string, cap: Limit, spent: Spend, needed: Spend): string {
  const dollars = (nanoUsd: number): string => `$${(nanoUsd / NANO_PER_USD).toFixed(4)}`;
  return cap.max_usd === null || needed.tokens > remainder(cap, spent).tokens
    ? `${name} is spent: ${spent.tokens} of ${cap.max_tokens ?? 0} tokens are used, and the next call could take ${needed.tokens}. Raise max_tokens to go on.`
    : `${name} is spent: ${dollars(spent.nano_usd)} of $${cap.max_usd} is used, and the next call could cost ${dollars(needed.nano_usd)}. Raise max_usd to go on.`;
}
