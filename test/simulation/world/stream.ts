import type { LedgerEntry } from '../../../shared/ports/storage.js';
import type { Ending } from './queues.js';
import type { World } from './world.js';

const MAX_RETRIES = 10;

/** The ledger's stream: in order, in batches and at least once, but for a batch that the relay keeps failing. */
export class Stream {
  readonly setAside = new Set<LedgerEntry>();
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
      await this.#deliver(batch);
      if (!world.strikes('message duplicated')) this.#waiting.splice(0, batch.length);
    }
  }

  async #deliver(batch: LedgerEntry[]): Promise<void> {
    for (let retries = 0; retries <= MAX_RETRIES; retries++) {
      if ((await this.relay(batch)) === 'returned') return;
      await this.world.scheduler.sleep(100);
    }
    this.world.note('stream batch set aside');
    for (const entry of batch) this.setAside.add(entry);
  }
}
