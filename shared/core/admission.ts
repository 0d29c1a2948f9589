/**
 * The deployment's cap on running executions. Work that has no place stays `pending` in its ledger, so it holds
 * no function and no message. A counter says how many places are held, and a line says which tasks are next.
 */
import type { Decided } from '../domain/decide.js';
import type { Task } from '../domain/task.js';
import type { Capacity, Ports } from '../ports/index.js';
import type { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { Line, type Waiter } from './line.js';
import { reportMessage } from './messages.js';

export interface Admitted extends Decided {
  /** Called once it is known whether the events were committed. Frees what is not used, and moves the line on. */
  readonly settle: (isCommitted: boolean) => Promise<void>;
}

/** Longer than passes between a change of the counter and the commit that goes with it. */
const SECOND_LOOK_MS = 2_000;

export class Admission {
  readonly #line: Line;

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'queues' | 'clock'>,
    private readonly capacity: Capacity,
    private readonly contents: ContentStore,
  ) {
    this.#line = new Line(ports);
  }

  /** `wanted` is the decision with no cap. If it starts more than there is room for, it is made again with less. */
  async admit(
    before: Task | undefined,
    wanted: Decided,
    decideWithin: (maxStarts: number) => Decided,
  ): Promise<Admitted> {
    const held = before?.graph.activeCount ?? 0;
    const freed = held + wanted.starts - wanted.task.graph.activeCount;
    const asker = { ...wanted.task, served_at: before?.served_at ?? wanted.task.created_at };

    for (;;) {
      const [standing, { limit, room }] = await Promise.all([this.#line.standingOf(asker), this.#room()]);
      const promised = standing.ahead.reduce((sum, { wants }) => sum + wants, 0);
      const allowed = Math.max(0, Math.min(wanted.starts, room + freed - promised));
      const taken = Math.max(0, allowed - freed);
      if (taken > 0 && !(await this.#move(taken, limit))) continue;

      const decided = allowed === wanted.starts ? wanted : decideWithin(allowed);
      const settle = async (isCommitted: boolean): Promise<void> => {
        const unused = taken - (isCommitted ? decided.task.graph.activeCount - held : 0);
        const wants = wanted.starts - allowed;
        if (isCommitted && allowed > 0) await this.#line.noteServed(asker.project, standing);
        if (unused !== 0) await this.#move(-unused);
        if (isCommitted) await this.#line.update(before, decided.task, wants, standing);
        if (unused > 0 || wants > 0 || !standing.isEmpty) await this.#wakeNext();
      };
      return { ...decided, settle };
    }
  }

  /**
   * Makes good what crashes left. `countActive` adds up the ledgers, which are the truth, and tickets from before
   * `renewedMs` belong to tasks that no longer wait. If `isAlone`, nothing else is changing either.
   */
  async reconcile(countActive: () => Promise<number>, renewedMs: number, isAlone: boolean): Promise<void> {
    const { clock } = this.ports;
    let drift = await this.#drift(countActive);
    if (drift !== 0 && !isAlone) {
      // A writer between its commit and the counter looks like drift too, but not twice.
      await clock.sleep(SECOND_LOOK_MS);
      const again = await this.#drift(countActive);
      drift = drift > 0 ? Math.max(0, Math.min(drift, again)) : Math.min(0, Math.max(drift, again));
    }
    if (drift !== 0) await this.#move(-drift);

    await this.#line.dropStale(renewedMs);
    await this.#wakeNext();
  }

  /** How far the counter is certainly off: whatever moved during the count may explain as much. */
  async #drift(countActive: () => Promise<number>): Promise<number> {
    const { moved: movedBefore = 0 } = await this.ports.records.counters(keys.places);
    const active = await countActive();
    const { held = 0, moved = 0 } = await this.ports.records.counters(keys.places);
    return Math.sign(held - active) * Math.max(0, Math.abs(held - active) - (moved - movedBefore));
  }

  /** A task joins the line before it looks for room, and frees a place before it looks at the line, so none is missed. */
  async #wakeNext(): Promise<void> {
    const line = await this.#line.front();
    let room = line.length > 0 ? (await this.#room()).room : 0;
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

  async #room(): Promise<{ limit: number; room: number }> {
    const [limit, { held = 0 }] = await Promise.all([
      this.capacity.maxRunning(),
      this.ports.records.counters(keys.places),
    ]);
    return { limit, room: limit - held };
  }

  #move(places: number, limit?: number): Promise<boolean> {
    const ceilings = limit === undefined ? undefined : { held: limit };
    return this.ports.records.add(keys.places, { held: places, moved: Math.abs(places) }, ceilings);
  }
}
