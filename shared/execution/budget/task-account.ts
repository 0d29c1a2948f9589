import { keys } from '../../core/keys.js';
import { decodeRecord } from '../../core/versions.js';
import type { Dispatch } from '../../domain/dispatch.js';
import { capOfAgent, fitsWithin, remainder, type Cap, type Spend } from '../../domain/usage.js';
import type { RecordKey, Records, TaskRef } from '../../ports/storage.js';
import {
  asCounters,
  fromCounters,
  minus,
  NOTHING,
  settleStake,
  type Account,
  type Booking,
  type Refusal,
} from './account.js';

/** The task's budget, and the agent's share of it. A crash before settling can only leave them too high. */
export class TaskAccount implements Account {
  readonly #counter: RecordKey;
  readonly #agentPrefix: string;
  #cap: Cap;
  #revision: number;

  constructor(
    private readonly records: Records,
    private readonly task: TaskRef,
    private readonly dispatch: Dispatch,
  ) {
    this.#counter = keys.counter(task, dispatch.budget.epoch);
    this.#agentPrefix = `${dispatch.agent}/`;
    this.#cap = dispatch.budget.cap;
    this.#revision = dispatch.budget.revision;
  }

  /** The cap is read after the add, since it may be lowered just before it. */
  async reserve(amount: Spend): Promise<Booking> {
    const stake = { counter: this.#counter, held: ['', this.#agentPrefix] };
    const settle = (spent: Spend): Promise<void> => settleStake(this.records, stake, amount, spent);
    for (;;) {
      const { task, agent } = this.#ceilings();
      const fitted = await this.records.add(
        this.#counter,
        this.#both(amount, amount),
        this.#both(task, agent),
      );
      if (!(await this.#refreshCap())) {
        const capsDollars =
          (this.#cap.max_usd ?? capOfAgent(this.#cap, this.dispatch.agent).max_usd) !== null;
        return fitted
          ? { capsDollars, settle, stake }
          : { capsDollars, refusal: await this.#explain(amount) };
      }
      if (fitted) await settle(NOTHING);
    }
  }

  async #explain(amount: Spend): Promise<Refusal> {
    const counters = await this.records.counters(this.#counter);
    const ceilings = this.#ceilings();
    const rooms = {
      task: minus(ceilings.task, fromCounters('', counters)),
      agent: minus(ceilings.agent, fromCounters(this.#agentPrefix, counters)),
    };
    const scope = fitsWithin(amount, rooms.task) && !fitsWithin(amount, rooms.agent) ? 'agent' : 'task';
    const mayUse = this.dispatch.budget.alone[scope] || fitsWithin(amount, rooms[scope]);
    return {
      room: mayUse ? rooms[scope] : undefined,
      outcome: (needed) => ({ kind: 'starved', scope, needed, budget_revision: this.#revision }),
    };
  }

  /** Picks up a cap that was changed after the dispatch, and says whether there was one. */
  async #refreshCap(): Promise<boolean> {
    const record = await this.records.get(keys.cap(this.task));
    if (!record || record.version <= this.#revision) return false;
    this.#cap = (decodeRecord(record.body) as { cap: Cap }).cap;
    this.#revision = record.version;
    return true;
  }

  #ceilings(): { task: Spend; agent: Spend } {
    const { agent, budget } = this.dispatch;
    return {
      task: remainder(this.#cap, budget.baseline.task),
      agent: remainder(capOfAgent(this.#cap, agent), budget.baseline.agent),
    };
  }

  #both(task: Spend, agent: Spend): Record<string, number> {
    return { ...asCounters('', task), ...asCounters(this.#agentPrefix, agent) };
  }
}
