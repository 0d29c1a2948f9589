/** A run's reservation. Unlike a model call's it outlasts its worker, so any process must be able to settle it. */
import type { Journal, JournalEntry } from '../core/journal.js';
import { spendOf, type Usage } from '../domain/usage.js';
import { settleStake, type Stake } from '../execution/budget/account.js';
import type { Records } from '../ports/storage.js';
import { runnerModel } from './choice.js';
import type { Needs } from './routing.js';
import { chargeFor, Runs, type Run } from './runs.js';

export interface Hold {
  readonly type: 'hold';
  readonly run_id: string;
  readonly needs: Needs;
  /** Until a runner says which it was. */
  readonly model: string;
  /** Its tokens and its cost are the run's limits. */
  readonly reservation: Usage;
  readonly stakes: readonly Stake[];
  /** Whether any of those budgets is in dollars. */
  readonly caps_dollars: boolean;
}

export function modelOf(hold: Hold, run: Run | undefined): string {
  if (!run?.holder) return hold.model;
  return runnerModel(run.holder.profile, typeof run.end === 'object' ? run.end?.model : null);
}

/** Charges a run that has ended. Writing the result claims the refund, so it is never made twice. */
export async function releaseHold(
  records: Records,
  hold: Hold,
  { run, value }: { readonly run: Run | undefined; readonly value: unknown },
  record: (entry: JournalEntry) => Promise<void>,
): Promise<void> {
  const usage = chargeFor(run, hold.reservation, hold.caps_dollars);
  const duration_ms = (typeof run?.end === 'object' ? run.end?.duration_ms : 0) ?? 0;
  await record({ type: 'result', usage, model: modelOf(hold, run), duration_ms, value });
  await Promise.all(
    hold.stakes.map((stake) => settleStake(records, stake, spendOf(hold.reservation), spendOf(usage))),
  );
}

/** For an execution that will not go on: withdraws the run that it was waiting for, if any, and charges it. */
export async function writeOffOpenHold(journal: Journal, records: Records, project: string): Promise<void> {
  const last = journal.entries.findLast(({ type }) => type !== 'end');
  if (last?.type !== 'hold') return;
  const run = await new Runs(records, project).withdraw(last.run_id);
  await releaseHold(records, last, { run, value: null }, (entry) => journal.append(entry));
}
