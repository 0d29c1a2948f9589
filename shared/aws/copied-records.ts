/**
 * One partition's records, with a copy under each of several keys, of which a reader takes any. Reads stay strongly
 * consistent: a writer marks every copy as stale before it changes the original, and a stale copy sends its reader
 * to the original. So a crash between the two costs only speed, until the next write.
 */
import { randomInt } from 'node:crypto';
import type { RecordKey, Records, StoredRecord } from '../ports/storage.js';

/** A copy of version N has 2N, and the mark that comes before it 2N - 1, so a slow writer can undo neither. */
const isStale = ({ version }: StoredRecord): boolean => version % 2 !== 0;

function originalOf(copy: StoredRecord, partition: string): StoredRecord {
  return { ...copy, partition, version: copy.version / 2 };
}

/** Counters are not copied. A record may be deleted only once nobody will write it again. */
export function copied(table: Records, keys: readonly string[]): Records {
  const anyKey = (): string => keys[randomInt(keys.length)] ?? '';
  const anyCopyOf = ({ sort }: RecordKey): Promise<StoredRecord | undefined> =>
    table.get({ partition: anyKey(), sort });
  const putCopies = (sort: string, version: number, body: string): Promise<unknown> =>
    Promise.all(keys.map((partition) => table.put({ partition, sort, version, body })));

  return {
    ...table,

    async get(key) {
      const copy = await anyCopyOf(key);
      return copy && (isStale(copy) ? table.get(key) : originalOf(copy, key.partition));
    },

    async put(record) {
      const { sort, version, body } = record;
      // Many may bring the same news, such as that an endpoint works. All but the first few then write nothing.
      const copy = await anyCopyOf(record);
      if (copy && !isStale(copy) && copy.version >= 2 * version) return false;

      await putCopies(sort, 2 * version - 1, '{}');
      const isWritten = await table.put(record);
      if (isWritten) await putCopies(sort, 2 * version, body);
      return isWritten;
    },

    async delete(key) {
      await table.delete(key);
      await Promise.all(keys.map((partition) => table.delete({ partition, sort: key.sort })));
    },

    async query(partition, query) {
      const copies = await table.query(anyKey(), query);
      return copies.some(isStale)
        ? table.query(partition, query)
        : copies.map((copy) => originalOf(copy, partition));
    },
  };
}
