import type { Records } from '../../shared/ports/storage.js';
import { Storage } from '../simulation/world/storage.js';

/** Records in memory. `before` is awaited ahead of each operation, and may delay or refuse it. */
export function memoryRecords(
  before: (operation: keyof Records, partition: string) => unknown = () => {},
  storage = new Storage(),
): Records {
  const after = async <Result>(operation: keyof Records, partition: string, act: () => Result) => {
    await before(operation, partition);
    return act();
  };
  return {
    get: (key) => after('get', key.partition, () => storage.get(key)),
    put: (record) => after('put', record.partition, () => storage.put(record)),
    delete: (key) => after('delete', key.partition, () => storage.delete(key)),
    query: (partition, query) => after('query', partition, () => storage.query(partition, query)),
    add: (key, amounts, ceilings) => after('add', key.partition, () => storage.add(key, amounts, ceilings)),
    counters: (key) => after('counters', key.partition, () => storage.counters(key)),
  };
}
