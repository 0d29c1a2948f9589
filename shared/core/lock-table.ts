/**
 * Orders the locks of all tasks on one repository. The ledgers say who wants what; this one record says whose
 * turn it is. It is read before the ledgers and written by compare-and-set, so no stale writer can undo a release.
 */
import type { Lock } from '../domain/locks.js';
import { overlap } from '../domain/path-patterns.js';
import { MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import { MAX_BODY_BYTES, type StoredRecord, type TaskRef } from '../ports/storage.js';
import type { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { reportMessage } from './messages.js';
import type { TaskLog } from './task-log.js';
import { decodeRecord, encodeRecord } from './versions.js';

export interface LockEntry extends Pick<Lock, 'subtask_id' | 'number' | 'patterns' | 'held' | 'since'> {
  readonly task_id: string;
}

const MAX_CONFLICTS = 30;

export function entriesOf(record: StoredRecord | undefined): LockEntry[] {
  return record ? (decodeRecord(record.body) as { entries: LockEntry[] }).entries : [];
}

const isSame = (a: LockEntry, b: LockEntry): boolean => a.task_id === b.task_id && a.number === b.number;

/** The first that holds its paths, or asked for them before it. */
function aheadOf(entry: LockEntry, entries: readonly LockEntry[]): LockEntry | undefined {
  const place = entries.indexOf(entry);
  return entries.find(
    (other, index) =>
      other.task_id !== entry.task_id &&
      (other.held || index < place) &&
      overlap(other.patterns, entry.patterns),
  );
}

/** Keeps the places of the task's locks that are still wanted, and adds its new ones while there is room. */
function withLocks(entries: readonly LockEntry[], task_id: string, locks: readonly Lock[]): LockEntry[] {
  const own = locks.map(({ workspaces, ...lock }) => ({ ...lock, task_id }));
  const kept = entries.filter(
    (entry) => entry.task_id !== task_id || own.some((lock) => isSame(lock, entry)),
  );
  let room = MAX_BODY_BYTES - 1_024 - Buffer.byteLength(JSON.stringify(kept));
  const fresh = own.filter((lock) => !kept.some((entry) => isSame(entry, lock)));
  return [...kept, ...fresh.filter((lock) => (room -= Buffer.byteLength(JSON.stringify(lock)) + 1) >= 0)];
}

export class LockTable {
  constructor(
    private readonly ports: Pick<Ports, 'records' | 'timers' | 'clock'>,
    private readonly contents: ContentStore,
    private readonly log: TaskLog,
  ) {}

  /**
   * Brings the table into line with the task's ledger, and tells every task whose turn has come. After a commit it always
   * writes, which fences stale writers. A repair, which every task on the repository makes at every sweep, writes only news.
   */
  async sync(ref: TaskRef, repository: string, isRepair: boolean): Promise<void> {
    const { records, clock } = this.ports;
    const { project, task_id } = ref;
    const key = keys.locks(project, repository);
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const record = await records.get(key);
      const own = await this.#locksOf(ref);
      const before = await this.#withoutStale(withLocks(entriesOf(record), task_id, own), ref);
      const entries = before.map((entry) => ({
        ...entry,
        held: entry.held || !aheadOf(entry, before),
      }));
      const version = (record?.version ?? 0) + 1;
      const body = encodeRecord({ entries });
      const isUnchanged = isRepair && body === record?.body;
      if (!isUnchanged && !(await records.put({ ...key, version, body }))) continue;

      // A task that has yet to hear of its grant is told again, since the news may have been lost.
      const isNews = (entry: LockEntry, index: number): boolean =>
        entry.task_id === task_id
          ? own.some(({ number, held }) => number === entry.number && !held)
          : !before[index]?.held;
      return this.#tell(
        project,
        entries.filter((entry, index) => entry.held && isNews(entry, index)),
        `${version} at ${clock.now()}`,
      );
    }
    throw new MusterError('unavailable', `The locks of ${repository} are changing too fast.`, {
      retryable: true,
    });
  }

  async #locksOf(ref: TaskRef): Promise<readonly Lock[]> {
    return (await this.log.load(ref))?.task.locks ?? [];
  }

  /** A crash may have kept a release from the table, so those in the task's way are asked if they still are. */
  async #withoutStale(entries: LockEntry[], { project, task_id }: TaskRef): Promise<LockEntry[]> {
    const waiting = entries.filter((entry) => entry.task_id === task_id && !entry.held);
    const others = new Set(waiting.flatMap((entry) => aheadOf(entry, entries)?.task_id ?? []));
    let current = entries;
    for (const other of others)
      current = withLocks(current, other, await this.#locksOf({ project, task_id: other }));
    return current;
  }

  async #tell(project: string, granted: readonly LockEntry[], occasion: string): Promise<void> {
    const { timers, clock } = this.ports;
    await Promise.all(
      [...new Set(granted.map(({ task_id }) => task_id))].map(async (task_id) => {
        const numbers = granted.filter((entry) => entry.task_id === task_id).map(({ number }) => number);
        const report = { type: 'locks_granted', numbers } as const;
        await timers.schedule(
          await reportMessage(this.contents, { project, task_id }, report, occasion),
          clock.now(),
        );
      }),
    );
  }
}
