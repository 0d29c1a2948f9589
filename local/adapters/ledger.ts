import { assertBodyFits, assertKeysFit } from '../../shared/ports/limits.js';
import type { Ledger, LedgerEntry, TaskRef } from '../../shared/ports/storage.js';
import type { Database } from './database.js';
import { promised } from './promised.js';

const NO_LIMIT = -1;

export function createLedger(database: Database): Ledger {
  return {
    append: promised(({ project, task_id, seq, body }: LedgerEntry) => {
      assertKeysFit(project, task_id);
      assertBodyFits(body);
      return database.write(
        'INSERT INTO ledger (project, task_id, seq, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING',
        project,
        task_id,
        seq,
        body,
      );
    }),

    read: promised(({ project, task_id }: TaskRef, afterSeq: number, limit?: number) => {
      assertKeysFit(project, task_id);
      return database
        .read<Pick<LedgerEntry, 'seq' | 'body'>>(
          'SELECT seq, body FROM ledger WHERE project = ? AND task_id = ? AND seq > ? ORDER BY seq LIMIT ?',
          project,
          task_id,
          afterSeq,
          limit ?? NO_LIMIT,
        )
        .map(({ seq, body }) => ({ project, task_id, seq, body }));
    }),

    trim: promised(({ project, task_id }: TaskRef, throughSeq: number) => {
      assertKeysFit(project, task_id);
      database.erase(
        'DELETE FROM ledger WHERE project = ? AND task_id = ? AND seq <= ?',
        project,
        task_id,
        throughSeq,
      );
    }),
  };
}
