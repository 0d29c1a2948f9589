/** The local stand-in for the ledger table's stream. */
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../shared/ports/clock.js';
import type { LedgerEntry } from '../../shared/ports/storage.js';
import { backOff } from './backoff.js';
import type { Database } from './database.js';

const BATCH_SIZE = 100;

export type StreamHandler = (entries: LedgerEntry[]) => Promise<void>;

export interface StreamOptions {
  readonly handler: StreamHandler;
  readonly onError: (error: unknown) => void;
  readonly clock: Clock;
  /** The pause between batches that are not full. */
  readonly gatherMs: number;
}

export interface LedgerStream {
  /** Waits for the batch in hand. */
  readonly stop: () => Promise<void>;
  readonly isCaughtUp: () => boolean;
}

/** Hands every flushed entry to the handler, in order and at least once. */
export function streamLedger(
  database: Database,
  { handler, onError, clock, gatherMs }: StreamOptions,
): LedgerStream {
  const stopping = new AbortController();
  const readNumber = (sql: string): number => database.read<{ value: number | null }>(sql)[0]?.value ?? 0;
  let cursor = readNumber("SELECT value FROM meta WHERE name = 'relay_cursor'");
  let flushedTo = cursor;
  let wake = (): void => undefined;

  const stopWatching = database.watchCommits(() => {
    flushedTo = readNumber('SELECT max(position) AS value FROM ledger');
    if (cursor < flushedTo) wake();
  });

  async function deliverBatch(): Promise<void> {
    const rows = database.read<LedgerEntry & { position: number }>(
      'SELECT * FROM ledger WHERE position > ? AND position <= ? ORDER BY position LIMIT ?',
      cursor,
      flushedTo,
      BATCH_SIZE,
    );
    const end = rows.at(-1)?.position ?? flushedTo;
    await handler(rows.map(({ project, task_id, seq, body }) => ({ project, task_id, seq, body })));
    cursor = end;
    // Whatever the handler wrote is in the same commit as this cursor, or in an earlier one.
    database.writeLazily("UPDATE meta SET value = ? WHERE name = 'relay_cursor'", cursor);
  }

  async function run(): Promise<void> {
    for (let failures = 0; !stopping.signal.aborted;) {
      try {
        if (cursor < flushedTo) await deliverBatch();
        else await new Promise<void>((resolve) => (wake = resolve));
        failures = 0;
      } catch (error) {
        onError(error);
        await backOff(clock, ++failures, stopping.signal);
      }
      // The writers' work is the more urgent, and a few large batches cost less than many small ones.
      await (gatherMs === 0 || cursor + BATCH_SIZE <= flushedTo ? nextTurn() : sleep(gatherMs));
    }
  }

  const running = nextTurn().then(run);
  function stop(): Promise<void> {
    stopWatching();
    stopping.abort();
    wake();
    return running;
  }
  void database.failed.then(stop);
  return { stop, isCaughtUp: () => cursor >= flushedTo };
}
