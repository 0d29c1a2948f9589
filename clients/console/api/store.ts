import { useSyncExternalStore } from 'react';

export interface Store<Value> {
  readonly get: () => Value;
  readonly set: (value: Value) => void;
  readonly subscribe: (listener: () => void) => () => void;
}

/** A value that lives outside React, and that components can follow. */
export function createStore<Value>(initial: Value): Store<Value> {
  const listeners = new Set<() => void>();
  let value = initial;
  return {
    get: () => value,
    set(next) {
      if (Object.is(value, next)) return;
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

/** A text that outlasts the page, and that all of the console's tabs share. */
export function createSavedStore(name: string): Store<string | null> {
  const key = `muster.v1.${name}`;
  const store = createStore(orInMemory(() => localStorage.getItem(key)) ?? null);
  const onStorage = (event: StorageEvent): void => {
    if (event.key === key || event.key === null) store.set(event.newValue);
  };
  return {
    get: store.get,
    subscribe(listener) {
      const stopping = new AbortController();
      addEventListener('storage', (event) => onStorage(event), { signal: stopping.signal });
      const unsubscribe = store.subscribe(listener);
      return () => {
        stopping.abort();
        unsubscribe();
      };
    },
    set(value) {
      orInMemory(() => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value)));
      store.set(value);
    },
  };
}

/** A browser may forbid storage. The value then lasts as long as the page. */
function orInMemory<Result>(access: () => Result): Result | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

export function useStore<Value>({ subscribe, get }: Store<Value>): Value {
  return useSyncExternalStore(subscribe, get);
}
