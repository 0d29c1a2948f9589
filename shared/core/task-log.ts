import { agentOf } from '../domain/attribution.js';
import type { TaskEvent } from '../domain/events.js';
import { evolve } from '../domain/evolve.js';
import { buildGraph } from '../domain/graph.js';
import type { Subtask } from '../domain/subtask.js';
import type { Task } from '../domain/task.js';
import { hasCode, MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { LedgerEntry, TaskRef } from '../ports/storage.js';
import { tallyOfCommit } from '../statistics/tally.js';
import { Archives } from './archives.js';
import type { ContentStore } from './contents.js';
import { HeadCache } from './head-cache.js';
import { keys } from './keys.js';
import { withReceipt, type Receipt } from './repeats.js';
import { openSpan, sealSpan, spanAfter, spansEnded, type Span } from './spans.js';
import { readable, versioned } from './versions.js';

/** The events of one decision. They are one ledger entry, so a reader never sees half a change. */
export interface Commit {
  readonly at: string;
  /** The number of the first event, counted through the whole task from 1. */
  readonly first_event: number;
  readonly events: readonly TaskEvent[];
  /** Whose each event is, so that a reader need not replay the task to know. */
  readonly agents: readonly (string | null)[];
  readonly receipt?: Receipt | undefined;
}

/** A task as of one commit. */
export interface Head {
  readonly task: Task;
  readonly seq: number;
  readonly event_count: number;
  readonly span: Span;
  /** Those of the latest commands that came with an idempotency key. */
  readonly receipts: readonly Receipt[];
}

interface Snapshot extends Omit<Head, 'task'> {
  readonly shape: number;
  readonly task: Omit<Task, 'graph'>;
  readonly subtasks: readonly Subtask[];
}

/** Raise this whenever `Task` changes. A snapshot of another shape is ignored, and the ledger is replayed. */
const SNAPSHOT_SHAPE = 6;
const MIN_EVENTS_PER_SNAPSHOT = 500;

function applyEvents(
  head: Head | undefined,
  events: readonly TaskEvent[],
  at: string,
  receipt: Receipt | undefined,
): { next: Head; commit: Commit } {
  const agents: (string | null)[] = [];
  const task = events.reduce((state, event) => {
    agents.push(state ? agentOf(event, state) : null);
    return evolve(state, event, at);
  }, head?.task);
  if (!task) throw new MusterError('unreadable_data', 'A ledger begins with an empty commit.');

  const [seq, before] = [(head?.seq ?? 0) + 1, head?.event_count ?? 0];
  const types = events.map(({ type }) => type);
  const span = spanAfter(head?.span, {
    seq,
    atMs: Date.parse(at),
    types,
    agents,
    tally: tallyOfCommit(events, task, Date.parse(at)),
    isIdle: task.graph.activeCount === 0,
  });
  return {
    next: {
      task,
      seq,
      event_count: before + events.length,
      span,
      receipts: withReceipt(head?.receipts, receipt),
    },
    commit: { at, first_event: before + 1, events, agents, receipt },
  };
}

const applyCommit = (head: Head | undefined, { events, at, receipt }: Commit): Head =>
  applyEvents(head, events, at, receipt).next;

/** Reads and appends commits. A warm process reads only a ledger's tail, and snapshots bound a cold load. */
export class TaskLog {
  readonly #heads = new HeadCache<Head>();

  readonly archives: Archives;

  constructor(
    private readonly ports: Pick<Ports, 'ledger' | 'records'>,
    private readonly contents: ContentStore,
  ) {
    this.archives = new Archives(ports.records, contents);
  }

  /** Resolves to undefined if there is no such task, or it has been deleted. */
  async load(ref: TaskRef): Promise<Head | undefined> {
    const head = await this.loadRemains(ref);
    return head === 'erased' || head?.task.deleted ? undefined : head;
  }

  /** Also gives a deleted task. Once that has been erased, only its last commit is left to say so. */
  async loadRemains(ref: TaskRef): Promise<Head | 'erased' | undefined> {
    let head = this.#heads.get(cacheKey(ref)) ?? (await this.#readSnapshot(ref));
    const entries = await this.entries(ref, head?.seq ?? 0);
    if (!entries) return 'erased';
    for (const entry of entries) head = applyCommit(head, await this.open(entry));
    if (head) this.#remember(head);
    return head;
  }

  /**
   * The entries after `afterSeq`, with the archive standing in for those that were trimmed. A ledger keeps its last
   * entry, so a gap always shows. Resolves to undefined if the task has been erased.
   */
  async entries(ref: TaskRef, afterSeq: number, limit = Infinity): Promise<LedgerEntry[] | undefined> {
    const stored = await this.ports.ledger.read(ref, afterSeq, Number.isFinite(limit) ? limit : undefined);
    if (stored.every(({ seq }, index) => seq === afterSeq + index + 1)) return stored;

    const { project, task_id } = ref;
    const { ledger = [] } = (await this.archives.read(ref)) ?? {};
    const archived = ledger
      .slice(afterSeq)
      .map((body, index) => ({ project, task_id, seq: afterSeq + index + 1, body }));
    const all = [...archived, ...stored.filter(({ seq }) => seq > ledger.length)].slice(0, limit);
    if (all.every(({ seq }, index) => seq === afterSeq + index + 1)) return all;
    if (await this.deletionOf(ref)) return undefined;
    throw new MusterError('unreadable_data', `The ledger of ${task_id} has a gap. Restore it from a backup.`);
  }

  /** The number of the commit that deleted the task, if one did. */
  async deletionOf(ref: TaskRef): Promise<number | undefined> {
    const last = (await this.ports.ledger.read(ref, 0)).at(-1);
    return last && (await this.open(last)).events.some(({ type }) => type === 'task.deleted')
      ? last.seq
      : undefined;
  }

  evict(ref: TaskRef): void {
    this.#heads.delete(cacheKey(ref));
  }

  /** Resolves to the new head, or to undefined if another writer came first. */
  async append(
    ref: TaskRef,
    head: Head | undefined,
    events: readonly TaskEvent[],
    nowMs: number,
    receipt?: Receipt,
  ): Promise<Head | undefined> {
    const { next, commit } = applyEvents(head, events, new Date(nowMs).toISOString(), receipt);
    const { project, task_id } = ref;
    const body = await this.contents.of(project).pack(versioned(commit));
    if (!next.task.deleted) await openSpan(this.ports.records, ref, next.span);
    if (!(await this.ports.ledger.append({ project, task_id, seq: next.seq, body }))) return undefined;
    this.#remember(next);
    return next;
  }

  /** Follows an append that took the task from `head` to `next`. */
  async sealSpans(head: Head | undefined, { task, span }: Head): Promise<void> {
    if (task.deleted) return;
    for (const ended of spansEnded(head?.span, span)) await sealSpan(this.ports.records, task, ended);
  }

  /** Replays a ledger for its spans that have ended. For a task at rest, that is all of them. */
  async *spansOf(ref: TaskRef): AsyncGenerator<Span> {
    let head: Head | undefined;
    for (const entry of (await this.entries(ref, 0)) ?? []) {
      const before = head?.span;
      head = applyCommit(head, await this.open(entry));
      yield* spansEnded(before, head.span);
    }
  }

  async open({ project, body }: LedgerEntry): Promise<Commit> {
    return readable(await this.contents.of(project).unpack(body), 'commit') as Commit;
  }

  /** Up to `limit` commits, starting with the one that holds the event numbered `eventSeq`. */
  async commitsFrom({ task, seq, event_count }: Head, eventSeq: number, limit: number): Promise<Commit[]> {
    // Every commit holds at least one event, which bounds the search, and tightly for a reader near either end.
    let low = Math.max(1, seq - (event_count - eventSeq));
    let high = Math.min(seq, eventSeq);
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      const [entry] = (await this.entries(task, middle - 1, 1)) ?? [];
      if (entry && (await this.open(entry)).first_event <= eventSeq) low = middle;
      else high = middle - 1;
    }
    const entries = (await this.entries(task, low - 1, limit)) ?? [];
    return Promise.all(entries.map((entry) => this.open(entry)));
  }

  /** Snapshots grow rarer as they grow larger, so that their cost per subtask stays flat. */
  async snapshotIfDue(head: Head, newEvents: number): Promise<void> {
    const { graph, ...task } = head.task;
    const interval = Math.max(MIN_EVENTS_PER_SNAPSHOT, 2 * graph.subtasks.length);
    if (head.event_count % interval >= newEvents) return;
    const snapshot: Snapshot = { ...head, shape: SNAPSHOT_SHAPE, task, subtasks: graph.subtasks };
    const body = await this.contents.of(task.project).packApart(JSON.stringify(snapshot));
    await this.ports.records.put({ ...keys.snapshot(task), version: head.seq, body });
  }

  async #readSnapshot(ref: TaskRef): Promise<Head | undefined> {
    const record = await this.ports.records.get(keys.snapshot(ref));
    if (!record) return undefined;
    try {
      const { shape, task, subtasks, ...position } = (await this.contents
        .of(ref.project)
        .unpack(record.body)) as Snapshot;
      return shape === SNAPSHOT_SHAPE
        ? { ...position, task: { ...task, graph: buildGraph(subtasks) } }
        : undefined;
    } catch (error) {
      // It is only a cache of the ledger.
      if (hasCode(error, 'unreadable_data')) return undefined;
      throw error;
    }
  }

  #remember(head: Head): void {
    this.#heads.offer(cacheKey(head.task), head);
  }
}

export function cacheKey({ project, task_id }: TaskRef): string {
  return `${project}#${task_id}`;
}
