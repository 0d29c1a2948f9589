/** Sets aside what a run may spend, before it is offered. */
import type { AgentContext } from '../agents/context.js';
import { JournalConflict } from '../core/journal.js';
import { fitsWithin, NANO_PER_USD, type Spend, type Usage } from '../domain/usage.js';
import { NOTHING, type Account } from '../execution/budget/account.js';
import { bookAll, type Booked } from '../execution/budget/funding.js';
import { ProjectAccount } from '../execution/budget/project-account.js';
import { TaskAccount } from '../execution/budget/task-account.js';
import { Halt } from '../execution/execution.js';
import { runnerModel, type RunnerChoice } from './choice.js';
import { requireRunner } from './errand.js';
import type { Hold } from './hold.js';
import { runIdOf } from './runs.js';

/** These programs send a long prompt of their own, so with less than this they get nothing done. */
const LEAST: Spend = { tokens: 20_000, nano_usd: 0.05 * NANO_PER_USD };

const lesser = (a: Spend, b: Spend): Spend => ({
  tokens: Math.min(a.tokens, b.tokens),
  nano_usd: Math.min(a.nano_usd, b.nano_usd),
});

export function limitOf({ max_tokens, max_usd }: RunnerChoice): Spend {
  return { tokens: max_tokens, nano_usd: Math.ceil(max_usd * NANO_PER_USD) };
}

/** Reserves the run's limit in every account, or halts. The last of a budget goes to a run with a lower limit. */
async function book(
  accounts: readonly Account[],
  model: string,
  most: Spend,
): Promise<Booked & { reservation: Usage }> {
  const least = lesser(most, LEAST);
  for (let amount = most; ;) {
    const reservation = {
      input_tokens: amount.tokens,
      output_tokens: 0,
      cost_nano_usd: amount.nano_usd,
      calls: 1,
      estimated_calls: 1,
    };
    const booked = await bookAll(accounts, model, reservation);
    if ('settle' in booked) return { ...booked, reservation };
    if (!booked.room || !fitsWithin(least, booked.room)) throw new Halt(booked.outcome(least));
    amount = lesser(amount, booked.room);
  }
}

/** Journals a reservation for the next run. It halts, holding nothing, if there is no budget or no runner. */
export async function placeHold(context: AgentContext, choice: RunnerChoice): Promise<Hold> {
  const { execution, storage } = context;
  const { task, dispatch } = execution;
  execution.signal.throwIfAborted();
  const model = runnerModel(choice.program, choice.model);
  const accounts = [new TaskAccount(storage.records, task, dispatch), new ProjectAccount(storage, execution)];
  const { reservation, stakes, capsDollars, settle } = await book(accounts, model, limitOf(choice));

  const needsCost = capsDollars && !(choice.model && (await context.model.isPriced(choice.model)));
  const capabilities = [...new Set([...choice.needs, ...(needsCost ? (['cost'] as const) : [])])];
  const needs = { program: choice.program, capabilities };
  const run_id = runIdOf(task.task_id, dispatch.execution_id, execution.position);
  const hold: Hold = { type: 'hold', run_id, needs, model, reservation, stakes, caps_dollars: capsDollars };
  try {
    await requireRunner(context, needs);
    await execution.record(hold);
  } catch (error) {
    // After any other fault the hold may have been written, and will then be settled from the journal.
    if (error instanceof Halt || error instanceof JournalConflict) await settle(NOTHING);
    throw error;
  }
  return hold;
}
