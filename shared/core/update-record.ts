import type { RecordKey, Records, StoredRecord } from '../ports/storage.js';
import { encodeRecord } from './versions.js';

/**
 * Replaces a record by compare-and-set, and resolves to what it wrote. `next` is given the record as it is, if there
 * is one, and is called again whenever another writer comes first.
 */
export async function updateRecord<Value extends object>(
  records: Records,
  key: RecordKey,
  next: (record: StoredRecord | undefined) => Value | Promise<Value>,
): Promise<Value> {
  for (;;) {
    const record = await records.get(key);
    const value = await next(record);
    if (await records.put({ ...key, version: (record?.version ?? 0) + 1, body: encodeRecord(value) }))
      return value;
  }
}
