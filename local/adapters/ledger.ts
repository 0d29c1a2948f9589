import { LRUCache } from 'lru-cache';
import { assertBodyFits, assertKeysFit } from '../../shared/ports/limits.js';
import type { Ledger, LedgerEntry, TaskRef } from '../../shared/ports/storage.js';
import type { Database } from './database.js';
import { promised } from './promised.js';

const NO_LIMIT = -1;
const REMEMBERED_TASKS = 2_000;

export function createLedger(database: Database): Ledger {
  /** Where each busy ledger ends. Most reads ask only whether there is more, and this process is the one writer. */
  const lastSeqs = new LRUCache<string, number>({ max: REMEMBERED_TASKS });

  return {
    append: promised(({ project, task_id, seq, body }: LedgerEntry) => {
      assertKeysFit(project, task_id);
      assertBodyFits(body);
      const isNew = database.write(
        'INSERT INTO ledger (project, task_id, seq, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING',
        project,
        task_id,
        seq,
        body,
      );
      const key = `${project}#${task_id}`;
      if (isNew) lastSeqs.set(key, Math.max(seq, lastSeqs.get(key) ?? 0));
      return isNew;
    }),

    read: promised(({ project, task_id }: TaskRef, afterSeq: number, limit?: number) => {
      assertKeysFit(project, task_id);
      database.assertOpen();
      if (afterSeq >= (lastSeqs.get(`${project}#${task_id}`) ?? Infinity)) return [];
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
