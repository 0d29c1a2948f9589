import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { LocalStore } from '../../local/adapters/index.js';
import type { LedgerEntry } from '../../shared/ports/storage.js';
import { aDataDir, anEntry, aStore, range, settle } from './support/fixtures.js';
import { manualClock } from './support/manual-clock.js';

function relayed(store: LocalStore): LedgerEntry[] {
  const seen: LedgerEntry[] = [];
  store.relayTo(
    async (entries) => void seen.push(...entries),
    (error) => expect.fail(String(error)),
  );
  return seen;
}

describe("the local ledger's stream", () => {
  it('holds an entry back until it is flushed', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const store = aStore();
    await store.ledger.append(anEntry(1));
    const seen = relayed(store);
    await settle();
    expect(seen).toEqual([]);

    vi.advanceTimersByTime(50);
    await settle();

    expect(seen).toEqual([anEntry(1)]);
  });

  it('delivers a backlog in order', async () => {
    const store = aStore();
    const entries = range(250).map((index) => anEntry(index + 1));
    for (const entry of entries) await store.ledger.append(entry);
    await store.flush();

    const seen = relayed(store);
    await settle();

    expect(seen).toEqual(entries);
  });

  it('repeats a batch that failed', async () => {
    const store = aStore(aDataDir(), manualClock());
    const failure = new Error('once');
    const handler = vi.fn().mockRejectedValueOnce(failure).mockResolvedValue(undefined);
    const onError = vi.fn();
    store.relayTo(handler, onError);

    await store.ledger.append(anEntry(1));
    await store.flush();
    await settle();

    expect(handler.mock.calls).toEqual([[[anEntry(1)]], [[anEntry(1)]]]);
    expect(onError.mock.calls).toEqual([[failure]]);
  });

  it('goes on after a restart from where it stopped', async () => {
    const dataDir = aDataDir();
    const store = aStore(dataDir);
    const stop = store.relayTo(async () => undefined, vi.fn());
    await store.ledger.append(anEntry(1));
    await store.flush();
    await settle();
    await stop();
    await store.ledger.append(anEntry(2));
    await store.close();

    const seen = relayed(aStore(dataDir));
    await settle();

    expect(seen).toEqual([anEntry(2)]);
  });
});
