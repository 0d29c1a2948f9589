import type { Purse } from '../domain/learning.js';
import { addUsage, NO_USAGE, spendOf, type ProjectCap, type Spend } from '../domain/usage.js';
import type { RecordKey, Records } from '../ports/storage.js';
import { keys } from './keys.js';
import { readSpend } from './spend.js';
import { decodeRecord, encodeRecord } from './versions.js';

interface Stored {
  readonly cap: ProjectCap | null;
  /** Names the counters. They are kept only while there is a cap, so each new cap starts its own. */
  readonly epoch: number;
  /** What had been spent, in the period in which this epoch began. */
  readonly baseline: { readonly period: string; readonly spent: Spend };
}

/** A project's cap as it applies now. */
export interface ProjectBudget {
  readonly cap: ProjectCap;
  readonly revision: number;
  readonly counter: RecordKey;
  /** What was spent in this period that the counter does not hold. */
  readonly baseline: Spend;
  readonly renews_ms: number;
}

export function periodOf({ period }: ProjectCap, nowMs: number): { name: string; endMs: number } {
  const now = new Date(nowMs);
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  return period === 'day'
    ? { name: now.toISOString().slice(0, 10), endMs: Date.UTC(year, month, day + 1) }
    : { name: now.toISOString().slice(0, 7), endMs: Date.UTC(year, month + 1) };
}

export async function readProjectBudget(
  records: Records,
  project: string,
  nowMs: number,
  purse: Purse = 'project',
): Promise<ProjectBudget | undefined> {
  const record = await records.get(keys.projectCap(project, purse));
  if (!record) return undefined;
  const { cap, epoch, baseline } = decodeRecord(record.body) as Stored;
  if (!cap) return undefined;
  const { name, endMs } = periodOf(cap, nowMs);
  return {
    cap,
    revision: record.version,
    counter: keys.projectCounter(project, name, epoch, purse),
    baseline: baseline.period === name ? baseline.spent : spendOf(NO_USAGE),
    renews_ms: endMs,
  };
}

/** What the project's ledgers have been charged in the cap's current period. */
export async function spentThisPeriod(
  records: Records,
  project: string,
  cap: ProjectCap,
  nowMs: number,
  purse: Purse = 'project',
): Promise<Spend> {
  const { name } = periodOf(cap, nowMs);
  let usage = NO_USAGE;
  for (const line of await readSpend(records, project, name, name))
    if (line.purse === purse) usage = addUsage(usage, line.usage);
  return spendOf(usage);
}

/** Sets the cap, or removes it. What was spent earlier in the period counts against it. */
export async function writeProjectBudget(
  records: Records,
  project: string,
  cap: ProjectCap | null,
  nowMs: number,
  purse: Purse = 'project',
): Promise<void> {
  const key = keys.projectCap(project, purse);
  for (;;) {
    const record = await records.get(key);
    const before = record && (decodeRecord(record.body) as Stored);
    if (JSON.stringify(before?.cap ?? null) === JSON.stringify(cap)) return;
    const version = (record?.version ?? 0) + 1;

    let next: Stored;
    if (before && (!cap || before.cap?.period === cap.period)) next = { ...before, cap };
    else if (!cap) return;
    else {
      const spent = await spentThisPeriod(records, project, cap, nowMs, purse);
      next = { cap, epoch: version, baseline: { period: periodOf(cap, nowMs).name, spent } };
    }
    if (await records.put({ ...key, version, body: encodeRecord(next) })) return;
  }
}
