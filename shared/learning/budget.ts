/** The budget that pays for practice tasks. It is kept and enforced as the project's own is. */
import { periodOf, readProjectBudget, spentThisPeriod, writeProjectBudget } from '../core/project-budget.js';
import { fitsWithin, remainder, type ProjectCap, type Spend } from '../domain/usage.js';
import { fromCounters, plus } from '../execution/budget/account.js';
import type { Ports } from '../ports/index.js';

export type LearningCap = Omit<ProjectCap, 'on_exhausted'>;

export interface LearningBudget {
  readonly cap: LearningCap;
  readonly spent: Spend;
  readonly renews_ms: number;
}

type Storage = Pick<Ports, 'records' | 'clock'>;

const DEFAULT_CAP: ProjectCap = {
  max_tokens: 1_000_000,
  max_usd: null,
  period: 'month',
  on_exhausted: 'abort',
};

/** What one reflection may reserve, at a dollar for a million tokens. */
const ONE_CALL: Spend = { tokens: 8_000, nano_usd: 8_000_000 };

/** Whether too little is left for a call. It goes by the counter, which also holds what is only reserved. */
export async function isLearningBudgetSpent({ records, clock }: Storage, project: string): Promise<boolean> {
  const budget = await readProjectBudget(records, project, clock.now(), 'learning');
  if (!budget) return false;
  const held = plus(budget.baseline, fromCounters('', await records.counters(budget.counter)));
  return !fitsWithin(ONE_CALL, remainder(budget.cap, held));
}

export async function readLearningBudget(
  { records, clock }: Storage,
  project: string,
): Promise<LearningBudget> {
  const nowMs = clock.now();
  const stored = (await readProjectBudget(records, project, nowMs, 'learning'))?.cap ?? DEFAULT_CAP;
  const spent = await spentThisPeriod(records, project, stored, nowMs, 'learning');
  const { on_exhausted, ...cap } = stored;
  return { cap, spent, renews_ms: periodOf(stored, nowMs).endMs };
}

/** With no cap given, it sees to it that there is one. A task that does not fit fails, for nobody waits for it. */
export async function writeLearningBudget(
  { records, clock }: Storage,
  project: string,
  cap: LearningCap | undefined,
): Promise<void> {
  if (!cap && (await readProjectBudget(records, project, clock.now(), 'learning'))) return;
  await writeProjectBudget(records, project, { ...DEFAULT_CAP, ...cap }, clock.now(), 'learning');
}
