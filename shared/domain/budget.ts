/** The ledger's side of the budget. Workers reserve against a counter; this decides what a refusal means. */
import type { Decision } from './decision.js';
import type { Outcome } from './report.js';
import type { Subtask } from './subtask.js';
import type { Task } from './task.js';
import {
  fitsWithin,
  NANO_PER_USD,
  remainder,
  spendOf,
  subtractUsage,
  type Spend,
  type Usage,
} from './usage.js';

const WARNING_SHARE = 0.8;
const REVOKED_WAIT_MS = 500;

function isNearCap({ usage, budget: { cap } }: Task): boolean {
  const spent = spendOf(usage);
  const dollars = spent.nano_usd / NANO_PER_USD;
  return (
    spent.tokens >= cap.max_tokens * WARNING_SHARE || dollars >= (cap.max_usd ?? Infinity) * WARNING_SHARE
  );
}

/** Charges whatever part of an execution's total is new. */
export function charge(decision: Decision, subtask: Subtask, executionId: string, total: Usage): void {
  const charged = subtask.executions.find(({ id }) => id === executionId)?.usage;
  if (!charged || total.calls <= charged.calls) return;

  const wasNearCap = isNearCap(decision.task);
  const usage = subtractUsage(total, charged);
  decision.record({ type: 'execution.charged', subtask_id: subtask.id, execution_id: executionId, usage });
  if (!wasNearCap && isNearCap(decision.task)) {
    decision.record({
      type: 'budget.warning',
      spent: spendOf(decision.task.usage),
      cap: decision.task.budget.cap,
    });
  }
}

/**
 * A call did not fit. While others run, their reservations may yet shrink, so the subtask waits and fewer
 * run at once. With nothing else open the ledger's total is exact: either the budget really is spent, or
 * a crash left the counter too high and a new one is started from that total.
 */
export function decideStarved(
  decision: Decision,
  subtask: Subtask,
  { needed, budget_revision }: Extract<Outcome, { kind: 'starved' }>,
): void {
  const { graph, budget, usage, revoked } = decision.task;
  const defer = (not_before: string | null): void =>
    decision.record({
      type: 'subtask.deferred',
      subtask_id: subtask.id,
      reason: 'Waiting for budget.',
      not_before,
    });
  if (budget_revision < budget.revision) return defer(null);

  const others = graph.activeCount - 1;
  const isExact = others === 0 && revoked.length === 0;

  if (isExact && !fitsWithin(needed, remainder(budget.cap, spendOf(usage)))) {
    decision.record({ type: 'subtask.blocked', subtask_id: subtask.id });
    const question = describeShortfall(decision.task, needed);
    decision.escalate({ kind: 'budget', subtask_id: subtask.id, request_id: null, question });
    return;
  }

  defer(others === 0 && !isExact ? decision.timeIn(REVOKED_WAIT_MS) : null);
  const slots = Math.max(1, others);
  if (slots !== budget.slots) decision.record({ type: 'budget.throttled', slots });
  if (isExact) decision.record({ type: 'budget.recounted' });
}

function describeShortfall({ usage, budget: { cap } }: Task, needed: Spend): string {
  const spent = spendOf(usage);
  const dollars = (nanoUsd: number): string => `$${(nanoUsd / NANO_PER_USD).toFixed(4)}`;
  return spent.tokens + needed.tokens > cap.max_tokens
    ? `The budget is spent: ${spent.tokens} of ${cap.max_tokens} tokens are used, and the next call could take ${needed.tokens}. Raise max_tokens, or cancel the task.`
    : `The budget is spent: ${dollars(spent.nano_usd)} of $${cap.max_usd ?? 0} is used, and the next call could cost ${dollars(needed.nano_usd)}. Raise max_usd, or cancel the task.`;
}
