import { keys } from '../core/keys.js';
import { decodeRecord } from '../core/versions.js';
import type { Dispatch } from '../domain/dispatch.js';
import { remainder, type Cap, type Spend } from '../domain/usage.js';
import type { RecordKey, Records, TaskRef } from '../ports/storage.js';

/** The task's budget as one worker sees it: a counter of all that is spent or reserved, changed by atomic adds. */
export class Reservations {
  readonly #counter: RecordKey;
  #cap: Cap;
  #revision: number;

  constructor(
    private readonly records: Records,
    private readonly task: TaskRef,
    private readonly budget: Dispatch['budget'],
  ) {
    this.#counter = keys.counter(task, budget.epoch);
    this.#cap = budget.cap;
    this.#revision = budget.revision;
  }

  get cap(): Cap {
    return this.#cap;
  }

  get revision(): number {
    return this.#revision;
  }

  /** Says whether the amount fitted. The cap is read after the add, since it may be lowered just before it. */
  async reserve(amount: Spend): Promise<boolean> {
    for (;;) {
      const fitted = await this.records.add(this.#counter, amount, this.#ceiling());
      if (!(await this.#refreshCap())) return fitted;
      if (fitted) await this.release(amount);
    }
  }

  /** Gives back a reservation whose call will not be made. */
  release(reserved: Spend): Promise<void> {
    return this.settle(reserved, { tokens: 0, nano_usd: 0 });
  }

  /** Must be called at most once for a reservation. A crash before it can only leave the counter too high. */
  async settle(reserved: Spend, spent: Spend): Promise<void> {
    await this.records.add(this.#counter, {
      tokens: spent.tokens - reserved.tokens,
      nano_usd: spent.nano_usd - reserved.nano_usd,
    });
  }

  async room(): Promise<Spend> {
    const { tokens = 0, nano_usd = 0 } = await this.records.counters(this.#counter);
    const ceiling = this.#ceiling();
    return { tokens: ceiling.tokens - tokens, nano_usd: ceiling.nano_usd - nano_usd };
  }

  /** Picks up a cap that was changed after the dispatch, and says whether there was one. */
  async #refreshCap(): Promise<boolean> {
    const record = await this.records.get(keys.cap(this.task));
    if (!record || record.version <= this.#revision) return false;
    this.#cap = (decodeRecord(record.body) as { cap: Cap }).cap;
    this.#revision = record.version;
    return true;
  }

  #ceiling(): Spend {
    return remainder(this.#cap, this.budget.baseline);
  }
}
