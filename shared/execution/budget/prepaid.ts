/**
 * A project's counter is one item, which every call would write twice. So under a large cap, calls draw on one of
 * several stripes, which buy their credit from the counter in blocks. The counter always holds all that was bought,
 * so a crash can only leave it too high, and unused credit goes back before any call is refused.
 */
import type { ProjectBudget } from '../../core/project-budget.js';
import { fitsWithin, remainder, type Spend } from '../../domain/usage.js';
import { derivedId } from '../../hash.js';
import type { Counters, RecordKey, Records } from '../../ports/storage.js';
import { asCounters, fromCounters, minus, NOTHING, type Stake } from './account.js';

/** Beside the counters of what is spent or reserved stand those of what is spent for certain. */
export const SETTLED = 'settled/';

/** How much of what a stripe has settled it has passed on to the counter. */
const PASSED = 'passed/';
const DEBT = /^debt\/\d+\//;

const STRIPES = 32;
const CALLS_A_BLOCK = 50;
/** A cap is large if a block for each stripe comes to a hundredth of it. */
const CALLS_IN_A_LARGE_CAP = 100 * STRIPES * CALLS_A_BLOCK;

const times = ({ tokens, nano_usd }: Spend, factor: number): Spend => ({
  tokens: tokens * factor,
  nano_usd: nano_usd * factor,
});

export class Prepaid {
  /** Credit is a debt below zero, since a counter has a ceiling and no floor. It holds only under the cap that sold it. */
  readonly #debt: string;

  constructor(
    private readonly records: Records,
    private readonly budget: ProjectBudget,
  ) {
    this.#debt = `debt/${budget.revision}/`;
  }

  /** Resolves to undefined if the cap is small, or no block is left. `onPurchase` is awaited when the counter has moved. */
  async reserve(
    amount: Spend,
    executionId: string,
    onPurchase: () => Promise<void>,
  ): Promise<Stake | undefined> {
    const { records } = this;
    const { cap, counter, baseline } = this.budget;
    if (!fitsWithin(times(amount, CALLS_IN_A_LARGE_CAP), remainder(cap, NOTHING))) return undefined;

    const stripe = this.#stripe(parseInt(derivedId(executionId).slice(0, 4), 16) % STRIPES);
    const stake = { counter: stripe, held: [this.#debt], settled: SETTLED };
    if (await records.add(stripe, asCounters(this.#debt, amount), asCounters(this.#debt, NOTHING)))
      return stake;

    const block = times(amount, CALLS_A_BLOCK);
    const settled = await this.#takeSettled(stripe, await records.counters(stripe));
    if (!(await records.add(counter, { ...block, ...settled, blocks: 1 }, remainder(cap, baseline)))) {
      if (settled) await records.add(counter, settled);
      return undefined;
    }
    await records.add(stripe, asCounters(this.#debt, minus(amount, block)));
    await onPurchase();
    return stake;
  }

  /** Moves all that the stripes hold to the counter, and says whether they held any credit. */
  async takeBack(): Promise<boolean> {
    if (!(await this.records.counters(this.budget.counter)).blocks) return false;
    const stripes = Array.from({ length: STRIPES }, (_, index) => this.#empty(this.#stripe(index)));
    return (await Promise.all(stripes)).includes(true);
  }

  async #empty(stripe: RecordKey): Promise<boolean> {
    const { records } = this;
    const counters = await records.counters(stripe);
    let hasMoved = false;
    for (const [name, total] of Object.entries(counters)) {
      if (total === 0 || !DEBT.test(name)) continue;
      // Credit that a call has drawn on meanwhile stays where it is.
      if (!(await records.add(stripe, { [name]: -total }, { [name]: 0 }))) continue;
      await records.add(this.budget.counter, { [name.replace(DEBT, '')]: total });
      hasMoved = true;
    }
    const settled = await this.#takeSettled(stripe, counters);
    if (settled) await records.add(this.budget.counter, settled);
    return hasMoved;
  }

  /** What the stripe has settled and not yet passed on. Of all who read the same `counters`, only the first gets it. */
  async #takeSettled(stripe: RecordKey, counters: Counters): Promise<Counters | undefined> {
    const settled = fromCounters(SETTLED, counters);
    const due = minus(settled, fromCounters(PASSED, counters));
    if (fitsWithin(due, NOTHING)) return undefined;
    const isFirst = await this.records.add(stripe, asCounters(PASSED, due), asCounters(PASSED, settled));
    return isFirst ? asCounters(SETTLED, due) : undefined;
  }

  /** Its partition ends as the counter's does, so that an agent may reach it. */
  #stripe(index: number): RecordKey {
    const { partition, sort } = this.budget.counter;
    return { partition: partition.replace('#', `#${index}#`), sort };
  }
}
