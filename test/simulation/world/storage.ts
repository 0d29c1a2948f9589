import type { TaskEvent } from '../../../shared/domain/events.js';
import { assertBodyFits } from '../../../shared/ports/limits.js';
import type {
  Counters,
  LedgerEntry,
  RecordKey,
  RecordQuery,
  StoredRecord,
} from '../../../shared/ports/storage.js';

export interface LoggedCommit {
  readonly entry: LedgerEntry;
  readonly step: number;
  readonly at: string;
  readonly first_event: number;
  readonly events: readonly TaskEvent[];
}

/** What survives every crash. Each method is one atomic operation; `Process` puts time and faults around it. */
export class Storage {
  /** By task id. */
  readonly ledgers = new Map<string, LoggedCommit[]>();
  readonly blobs = new Map<string, Uint8Array>();
  readonly #partitions = new Map<string, Map<string, StoredRecord>>();
  readonly #counters = new Map<string, Counters>();

  append(entry: LedgerEntry, step: number): LoggedCommit | undefined {
    assertBodyFits(entry.body);
    const commits = this.ledgers.get(entry.task_id) ?? [];
    if (entry.seq <= commits.length) return undefined;
    const commit: LoggedCommit = { ...JSON.parse(entry.body), entry, step };
    commits.push(commit);
    this.ledgers.set(entry.task_id, commits);
    return commit;
  }

  read(taskId: string, afterSeq: number, limit = Infinity): LedgerEntry[] {
    return (this.ledgers.get(taskId) ?? []).slice(afterSeq, afterSeq + limit).map(({ entry }) => entry);
  }

  get({ partition, sort }: RecordKey): StoredRecord | undefined {
    return this.#partitions.get(partition)?.get(sort);
  }

  put(record: StoredRecord): boolean {
    assertBodyFits(record.body);
    if ((this.get(record)?.version ?? -Infinity) >= record.version) return false;
    const rows = this.#partitions.get(record.partition) ?? new Map();
    this.#partitions.set(record.partition, rows.set(record.sort, record));
    return true;
  }

  delete({ partition, sort }: RecordKey): void {
    this.#partitions.get(partition)?.delete(sort);
  }

  query(partition: string, { after, descending = false, limit }: RecordQuery = {}): StoredRecord[] {
    const precedes = (a: string, b: string): boolean => (descending ? a > b : a < b);
    return [...(this.#partitions.get(partition)?.values() ?? [])]
      .filter(({ sort }) => after === undefined || precedes(after, sort))
      .sort((a, b) => (precedes(a.sort, b.sort) ? -1 : 1))
      .slice(0, limit);
  }

  add(key: RecordKey, amounts: Counters, ceilings: Counters = {}): boolean {
    const sums = { ...this.counters(key) };
    for (const [name, amount] of Object.entries(amounts)) sums[name] = (sums[name] ?? 0) + amount;
    if (Object.entries(ceilings).some(([name, ceiling]) => (sums[name] ?? 0) > ceiling)) return false;
    this.#counters.set(`${key.partition} ${key.sort}`, sums);
    return true;
  }

  counters({ partition, sort }: RecordKey): Counters {
    return this.#counters.get(`${partition} ${sort}`) ?? {};
  }
}
