/** In one process a worker can be told that its lease was written, which spares a thousand of them from polling. */
import { keys } from '../shared/core/keys.js';
import type { WatchLease } from '../shared/execution/supervision.js';
import type { Records } from '../shared/ports/storage.js';

const LEASE_SORT = keys.lease('', '').sort;

export function watchingLeases(records: Records): { records: Records; watchLease: WatchLease } {
  const watchers = new Map<string, Set<() => void>>();
  return {
    records: {
      ...records,
      put(record) {
        const listeners = record.sort === LEASE_SORT ? watchers.get(record.partition) : undefined;
        const written = records.put(record);
        if (listeners) setImmediate(() => listeners.forEach((listener) => listener()));
        return written;
      },
    },
    watchLease({ partition }, listener) {
      const listeners = watchers.get(partition) ?? new Set();
      watchers.set(partition, listeners.add(listener));
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) watchers.delete(partition);
      };
    },
  };
}
