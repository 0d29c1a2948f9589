/** One partition's records, dealt out over several keys. A query asks them all, and merges their answers. */
import { sha256 } from '../hash.js';
import type { RecordKey, RecordQuery, Records, StoredRecord } from '../ports/storage.js';

/** A task's rows stay under one key, so that a query which crosses the replacing of one meets the old or the new. */
const TASK_ID = /task_[0-9a-f]+/;
/** Each key is asked for twice its share and this many more, which seldom leaves one to be asked again. */
const SPARE_ROWS = 4;

async function queryAll(
  table: Records,
  keys: readonly string[],
  { after, descending = false, limit }: RecordQuery,
): Promise<StoredRecord[]> {
  const order = (a: StoredRecord, b: StoredRecord): number =>
    Buffer.compare(Buffer.from(a.sort), Buffer.from(b.sort)) * (descending ? -1 : 1);
  const share = limit && Math.min(limit, Math.ceil((2 * limit) / keys.length) + SPARE_ROWS);

  let rows: StoredRecord[] = [];
  for (let unread = keys.map((key) => ({ key, after })); unread.length > 0;) {
    const pages = await Promise.all(
      unread.map(({ key, after }) => table.query(key, { after, descending, limit: share })),
    );
    rows = [...rows, ...pages.flat()].sort(order).slice(0, limit);
    if (!limit || !share) break;
    const lastWanted = rows[limit - 1];
    unread = pages
      .flatMap((page) => page[share - 1] ?? [])
      .filter((lastRead) => !lastWanted || order(lastRead, lastWanted) < 0)
      .map(({ partition, sort }) => ({ key: partition, after: sort }));
  }
  return rows;
}

export function spread(table: Records, keys: readonly string[]): Records {
  function placed<Key extends RecordKey>(key: Key): Key {
    const hash = sha256(TASK_ID.exec(key.sort)?.[0] ?? key.sort);
    return { ...key, partition: keys[parseInt(hash.slice(0, 8), 16) % keys.length] };
  }
  return {
    async get(key) {
      const record = await table.get(placed(key));
      return record && { ...record, partition: key.partition };
    },
    put: (record) => table.put(placed(record)),
    delete: (key) => table.delete(placed(key)),
    async query(partition, query = {}) {
      return (await queryAll(table, keys, query)).map((record) => ({ ...record, partition }));
    },
    add: (key, amounts, ceilings) => table.add(placed(key), amounts, ceilings),
    counters: (key) => table.counters(placed(key)),
  };
}
