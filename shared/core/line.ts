/**
 * The tasks that wait for a place under the cap. Projects take turns, the one served longest ago first, so that neither
 * many tasks nor a high priority can starve another project. Each project's tickets are in its own order.
 */
import { PRIORITY_LIMIT } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord, TaskRef } from '../ports/storage.js';
import { keys } from './keys.js';
import { decodeRecord, encodeRecord } from './versions.js';

/** A task in the line, and how many of its subtasks could start. */
export type Waiter = StoredRecord & TaskRef & { readonly wants: number };

/** How the line looks to one task. */
export interface Standing {
  readonly ahead: readonly Waiter[];
  /** Its own tickets, of those that were read. */
  readonly own: readonly Waiter[];
  readonly isEmpty: boolean;
  /** Whether the line may go on beyond what was read. */
  readonly isCutOff: boolean;
  /** The latest turn that any waiting project has had, if another project waits. */
  readonly lastTurn: number | undefined;
}

/** How much of each project's line is looked at, and so how many of its tasks one freed batch of places can wake. */
const PAGE = 50;

/** Higher priority first, and then whoever was served longest ago, so that a large task cannot starve a small one. */
function ticketOf({ priority, served_at, project, task_id }: Task): string {
  return `${project}#${String(PRIORITY_LIMIT - priority).padStart(7, '0')}#${served_at}#${task_id}`;
}

export class Line {
  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    private readonly pool: number,
  ) {}

  /** The first of every project's tickets, in the order in which they are to be served. */
  async front(): Promise<Waiter[]> {
    return (await this.#inTurns(await this.#read())).order;
  }

  async standingOf(task: Task): Promise<Standing> {
    const { project, task_id } = task;
    const isOwn = (waiter: Waiter): boolean => waiter.project === project && waiter.task_id === task_id;
    const waiters = await this.#read();
    const self = {
      project,
      task_id,
      partition: keys.line(this.pool),
      sort: ticketOf(task),
      version: 0,
      body: '',
      wants: 0,
    };
    const others = waiters.filter((waiter) => !isOwn(waiter));
    const { order, lastTurn } = await this.#inTurns(
      [...others, self].sort((a, b) => (a.sort < b.sort ? -1 : 1)),
    );
    return {
      ahead: order.slice(0, order.indexOf(self)),
      own: waiters.filter(isOwn),
      isEmpty: waiters.length === 0,
      isCutOff: waiters.length >= PAGE,
      lastTurn,
    };
  }

  /** Sends the project to the back. With no other waiting there are no turns to keep, and nothing is written. */
  async noteServed(project: string, { lastTurn }: Standing): Promise<void> {
    if (lastTurn === undefined) return;
    const version = Math.max(this.ports.clock.now(), lastTurn + 1);
    await this.ports.records.put({ ...keys.served(this.pool, project), version, body: '{}' });
  }

  /** Gives the task one ticket if it still `wants` places, and takes away any others. */
  async update(before: Task | undefined, task: Task, wants: number, standing: Standing): Promise<void> {
    const { records, clock } = this.ports;
    const { project, task_id } = task;
    const sort = wants > 0 ? ticketOf(task) : undefined;
    if (sort) {
      // A ticket wakes its task once for each version, so it must get a new one, even within a millisecond.
      const version = Math.max(clock.now(), ...standing.own.map((ticket) => ticket.version + 1));
      await records.put({
        partition: keys.line(this.pool),
        sort,
        version,
        body: encodeRecord({ project, task_id, wants }),
      });
    }
    const earlier = new Set(standing.own.map((ticket) => ticket.sort));
    if (before && standing.isCutOff) earlier.add(ticketOf(before));
    for (const old of earlier)
      if (old !== sort) await records.delete({ partition: keys.line(this.pool), sort: old });
  }

  async dropStale(renewedMs: number): Promise<void> {
    const { records } = this.ports;
    const stale = (await records.query(keys.line(this.pool))).filter(({ version }) => version < renewedMs);
    await Promise.all(stale.map((record) => records.delete(record)));
  }

  /** A short line is one query. A long one takes another for each project that fills a page. */
  async #read(): Promise<Waiter[]> {
    const waiters: Waiter[] = [];
    let after: string | undefined;
    do {
      const rows = await this.ports.records.query(keys.line(this.pool), { after, limit: PAGE });
      const page = rows.map((row) => ({ ...(decodeRecord(row.body) as Waiter), ...row }));
      waiters.push(...page);
      const last = page[PAGE - 1];
      after = last && (page[0]?.project === last.project ? `${last.project}#~` : last.sort);
    } while (after !== undefined);
    return waiters;
  }

  /** Each project's first, then each one's second, and so on. */
  async #inTurns(waiters: readonly Waiter[]): Promise<{ order: Waiter[]; lastTurn: number | undefined }> {
    const counts = new Map<string, number>();
    const ranked = waiters.map((waiter) => {
      const round = counts.get(waiter.project) ?? 0;
      counts.set(waiter.project, round + 1);
      return { waiter, round };
    });
    if (counts.size < 2) return { order: [...waiters], lastTurn: undefined };

    const turns = new Map<string, number>();
    await Promise.all(
      [...counts.keys()].map(async (project) => {
        turns.set(project, (await this.ports.records.get(keys.served(this.pool, project)))?.version ?? 0);
      }),
    );
    const turnOf = ({ project }: Waiter): number => turns.get(project) ?? 0;
    ranked.sort((a, b) => a.round - b.round || turnOf(a.waiter) - turnOf(b.waiter));
    return { order: ranked.map(({ waiter }) => waiter), lastTurn: Math.max(...turns.values()) };
  }
}
