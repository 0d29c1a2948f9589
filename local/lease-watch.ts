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
        // Watchers are looked up later, for a worker that has claimed its lease and not yet begun to watch it.
        if (record.sort === LEASE_SORT && record.version > 1)
          setImmediate(() => watchers.get(record.partition)?.forEach((listener) => listener()));
        return records.put(record);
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
