/**
 * The deployment's cap on running executions. Work that has no place stays `pending` in its ledger, so it holds
 * no function and no message. In each pool, a counter says how many places are held, and a line says which tasks are next.
 */
import type { Decided } from '../domain/decide.js';
import type { Task } from '../domain/task.js';
import type { Capacity, Ports } from '../ports/index.js';
import type { Counters, TaskRef } from '../ports/storage.js';
import type { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { Line, type Waiter } from './line.js';
import { reportMessage } from './messages.js';
import { poolOf, poolsOf, type Pool } from './pools.js';

export interface Admitted extends Decided {
  /** Called once it is known whether the events were committed. Frees what is not used, and moves the line on. */
  readonly settle: (isCommitted: boolean) => Promise<void>;
}

/** A live task, and how many of its executions are active. */
export interface Holder extends TaskRef {
  readonly places: number;
}

/** Longer than passes between a change of the counter and the commit that goes with it. */
const SECOND_LOOK_MS = 2_000;

export class Admission {
  constructor(
    private readonly ports: Pick<Ports, 'records' | 'queues' | 'clock'>,
    private readonly capacity: Capacity,
    private readonly contents: ContentStore,
  ) {}

  /** `wanted` is the decision with no cap. If it starts more than there is room for, it is made again with less. */
  async admit(
    before: Task | undefined,
    wanted: Decided,
    decideWithin: (maxStarts: number) => Decided,
  ): Promise<Admitted> {
    const held = before?.graph.activeCount ?? 0;
    const freed = held + wanted.starts - wanted.task.graph.activeCount;
    const asker = { ...wanted.task, served_at: before?.served_at ?? wanted.task.created_at };
    const pool = poolOf(asker, await this.capacity.maxRunning());
    const line = new Line(this.ports, pool.index);

    for (;;) {
      const [standing, room] = await Promise.all([line.standingOf(asker), this.#room(pool)]);
      const promised = standing.ahead.reduce((sum, { wants }) => sum + wants, 0);
      const allowed = Math.max(0, Math.min(wanted.starts, room + freed - promised));
      const taken = Math.max(0, allowed - freed);
      if (taken > 0 && !(await this.#move(pool, taken, { held: pool.limit }))) continue;

      const decided = allowed === wanted.starts ? wanted : decideWithin(allowed);
      const settle = async (isCommitted: boolean): Promise<void> => {
        const unused = taken - (isCommitted ? decided.task.graph.activeCount - held : 0);
        const wants = wanted.starts - allowed;
        if (isCommitted && allowed > 0) await line.noteServed(asker.project, standing);
        if (unused !== 0) await this.#move(pool, -unused);
        if (isCommitted) await line.update(before, decided.task, wants, standing);
        if (unused > 0 || wants > 0 || !standing.isEmpty) await this.#wakeNext(pool);
      };
      return { ...decided, settle };
    }
  }

  /**
   * Makes good what crashes left, or a change in the number of pools. `readLive` gives the ledgers' tasks, which are the truth,
   * and tickets from before `renewedMs` belong to tasks that no longer wait. If `isAlone`, nothing else is changing either.
   */
  async reconcile(
    readLive: () => Promise<readonly Holder[]>,
    renewedMs: number,
    isAlone: boolean,
  ): Promise<void> {
    const cap = await this.capacity.maxRunning();
    const first = await this.#drifts(cap, readLive);
    let second = first;
    if (first.some((drift) => drift !== 0) && !isAlone) {
      // A writer between its commit and the counter looks like drift too, but not twice.
      await this.ports.clock.sleep(SECOND_LOOK_MS);
      second = await this.#drifts(cap, readLive);
    }
    await Promise.all(
      poolsOf(cap).map(async (pool) => {
        const [once = 0, again = 0] = [first[pool.index], second[pool.index]];
        const drift = once > 0 ? Math.max(0, Math.min(once, again)) : Math.min(0, Math.max(once, again));
        if (drift !== 0) await this.#move(pool, -drift);
        await new Line(this.ports, pool.index).dropStale(renewedMs);
        await this.#wakeNext(pool);
      }),
    );
  }

  /** How far each pool's counter is certainly off: whatever moved during the count may explain as much. */
  async #drifts(cap: number, readLive: () => Promise<readonly Holder[]>): Promise<number[]> {
    const readCounters = (): Promise<Counters[]> =>
      Promise.all(poolsOf(cap).map(({ index }) => this.ports.records.counters(keys.places(index))));
    const before = await readCounters();
    const active = before.map(() => 0);
    for (const holder of await readLive()) {
      const { index } = poolOf(holder, cap);
      active[index] = (active[index] ?? 0) + holder.places;
    }
    return (await readCounters()).map(({ held = 0, moved = 0 }, index) => {
      const excess = held - (active[index] ?? 0);
      return Math.sign(excess) * Math.max(0, Math.abs(excess) - (moved - (before[index]?.moved ?? 0)));
    });
  }

  /** A task joins the line before it looks for room, and frees a place before it looks at the line, so none is missed. */
  async #wakeNext(pool: Pool): Promise<void> {
    const line = await new Line(this.ports, pool.index).front();
    let room = line.length > 0 ? await this.#room(pool) : 0;
    const next: Waiter[] = [];
    for (const waiter of line) {
      if (room > 0) next.push(waiter);
      room -= waiter.wants;
    }
    if (next.length === 0) return;
    // However many writers see a ticket, the queue's deduplication wakes its task once.
    const messages = next.map((waiter) =>
      reportMessage(this.contents, waiter, { type: 'woken' }, `${waiter.sort} ${waiter.version}`),
    );
    await this.ports.queues.send('reports', await Promise.all(messages));
  }

  async #room({ index, limit }: Pool): Promise<number> {
    const { held = 0 } = await this.ports.records.counters(keys.places(index));
    return limit - held;
  }

  #move({ index }: Pool, places: number, ceilings?: Counters): Promise<boolean> {
    return this.ports.records.add(keys.places(index), { held: places, moved: Math.abs(places) }, ceilings);
  }
}
