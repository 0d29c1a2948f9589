import type { LedgerEntry } from '../../../shared/ports/storage.js';
import type { Ending } from './queues.js';
import type { World } from './world.js';

/** The ledger's stream: in order, in batches, at least once, and retried until the relay takes it. */
export class Stream {
  readonly #waiting: LedgerEntry[] = [];

  constructor(
    private readonly world: World,
    private readonly relay: (entries: LedgerEntry[]) => Promise<Ending>,
  ) {}

  push(entry: LedgerEntry): void {
    if (this.#waiting.push(entry) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    const { world } = this;
    const { scheduler, random } = world;
    while (this.#waiting.length > 0) {
      await scheduler.sleep(random.spread(100, world.strikes('message delayed') ? 120_000 : 3_000));
      const batch = this.#waiting.slice(0, random.between(1, 20));
      const ending = await this.relay(batch);
      if (ending === 'returned' && !world.strikes('message duplicated'))
        this.#waiting.splice(0, batch.length);
    }
  }
}
