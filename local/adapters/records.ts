import { LRUCache } from 'lru-cache';
import { assertBodyFits, assertKeysFit } from '../../shared/ports/limits.js';
import type { Counters, RecordKey, RecordQuery, Records, StoredRecord } from '../../shared/ports/storage.js';
import type { Database } from './database.js';
import { promised } from './promised.js';

const NO_LIMIT = -1;
const REMEMBERED_KEYS = 5_000;

const nameOf = ({ partition, sort }: RecordKey): string => `${partition.length}:${partition}${sort}`;

export function createRecords(database: Database): Records {
  // This process is the one writer. Every step asks for settings that are seldom there, and adds to a counter twice.
  const absent = new LRUCache<string, true>({ max: REMEMBERED_KEYS });
  const counted = new LRUCache<string, Counters>({ max: REMEMBERED_KEYS });

  function select(partition: string, clauses: string, ...values: (string | number)[]): StoredRecord[] {
    const sql = `SELECT sort, version, body FROM records WHERE partition = ? ${clauses}`;
    return database
      .readTuples<[string, number, string]>(sql, partition, ...values)
      .map(([sort, version, body]) => ({ partition, sort, version, body }));
  }

  function counters({ partition, sort }: RecordKey): Counters {
    assertKeysFit(partition, sort);
    database.assertOpen();
    const known = counted.get(nameOf({ partition, sort }));
    if (known) return known;
    const [row] = database.read<{ totals: string }>(
      'SELECT totals FROM counters WHERE partition = ? AND sort = ?',
      partition,
      sort,
    );
    return row ? (JSON.parse(row.totals) as Counters) : {};
  }

  return {
    get: promised(({ partition, sort }: RecordKey) => {
      assertKeysFit(partition, sort);
      database.assertOpen();
      const name = nameOf({ partition, sort });
      if (absent.get(name)) return undefined;
      const [record] = select(partition, 'AND sort = ?', sort);
      if (!record) absent.set(name, true);
      return record;
    }),

    put: promised(({ partition, sort, version, body }: StoredRecord) => {
      assertKeysFit(partition, sort);
      assertBodyFits(body);
      absent.delete(nameOf({ partition, sort }));
      return database.write(
        `INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT
         DO UPDATE SET version = excluded.version, body = excluded.body WHERE excluded.version > version`,
        partition,
        sort,
        version,
        body,
      );
    }),

    delete: promised(({ partition, sort }: RecordKey) => {
      assertKeysFit(partition, sort);
      counted.delete(nameOf({ partition, sort }));
      database.write('DELETE FROM records WHERE partition = ? AND sort = ?', partition, sort);
      database.write('DELETE FROM counters WHERE partition = ? AND sort = ?', partition, sort);
    }),

    query: promised((partition: string, { after, descending, limit = NO_LIMIT }: RecordQuery = {}) => {
      assertKeysFit(partition, after ?? '');
      const order = `ORDER BY sort ${descending ? 'DESC' : 'ASC'} LIMIT ?`;
      return after === undefined
        ? select(partition, order, limit)
        : select(partition, `AND sort ${descending ? '<' : '>'} ? ${order}`, after, limit);
    }),

    // Atomic because nothing else runs between this read and this write.
    add: promised((key: RecordKey, amounts: Counters, ceilings: Counters = {}) => {
      const totals = new Map(Object.entries(counters(key)));
      for (const [name, amount] of Object.entries(amounts))
        totals.set(name, (totals.get(name) ?? 0) + amount);
      if (Object.entries(ceilings).some(([name, ceiling]) => (totals.get(name) ?? 0) > ceiling)) return false;

      const added = Object.fromEntries(totals);
      database.write(
        'REPLACE INTO counters VALUES (?, ?, ?)',
        key.partition,
        key.sort,
        JSON.stringify(added),
      );
      counted.set(nameOf(key), added);
      return true;
    }),

    counters: promised(counters),
  };
}
