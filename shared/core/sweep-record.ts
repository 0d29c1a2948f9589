/** What a sweep leaves behind: for the doctor, how it went, and for the janitor, up to when the rows of spend are whole. */
import type { Records } from '../ports/storage.js';
import { keys } from './keys.js';
import { decodeRecord, encodeRecord } from './versions.js';

/**
 * How long tasks whose spend cannot be written keep a day from being summed. Without a bound, one damaged ledger
 * would make every project's reports slower by the day.
 */
const PATIENCE_MS = 7 * 86_400_000;

export interface SweepOutcome {
  readonly startedMs: number;
  /** How many tasks could not be swept. */
  readonly failures: number;
  /** Whether any of those may lack a row of spend. */
  readonly lacksSpend: boolean;
}

interface SweeperRun {
  readonly started_ms: number;
  readonly failures: number;
  /** Since when every sweep has failed to write some task's spend. */
  readonly lacking_since_ms: number | null;
}

export async function readSweeperRun(records: Records): Promise<SweeperRun | undefined> {
  const record = await records.get(keys.sweeperRun);
  return record && (decodeRecord(record.body) as SweeperRun);
}

export async function recordSweep(
  records: Records,
  { startedMs, failures, lacksSpend }: SweepOutcome,
): Promise<void> {
  const sinceMs = lacksSpend ? ((await readSweeperRun(records))?.lacking_since_ms ?? startedMs) : null;
  const run: SweeperRun = { started_ms: startedMs, failures, lacking_since_ms: sinceMs };
  await records.put({ ...keys.sweeperRun, version: startedMs, body: encodeRecord(run) });

  const wholeMs = lacksSpend ? startedMs - PATIENCE_MS : startedMs;
  if (sinceMs === null || sinceMs <= wholeMs)
    await records.put({ ...keys.lastSweep, version: wholeMs, body: '{}' });
}
