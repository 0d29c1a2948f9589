import { forEachAtOnce } from '../concurrency.js';
import type { Contents } from '../core/contents.js';
import { keys } from '../core/keys.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { CACHE_KINDS, type CacheKind, type CacheRef, type Saving } from '../domain/cache-use.js';
import type { Verdicts } from '../domain/caching.js';
import { hasCode } from '../errors.js';
import { sha256 } from '../hash.js';
import type { Ports } from '../ports/index.js';
import type { RecordKey, StoredRecord } from '../ports/storage.js';
import { readCacheSettings, type CacheLimits, type CacheSettings } from './settings.js';
import { isLive, maxEntryBytes, needsPromoting, shelfOf, withinLimits, type Entry } from './shelf.js';

const PARTITIONS = 8;
const SHELVES_AT_ONCE = 8;
/** Past this many rivals for one shelf, a new entry is not worth the wait. */
const STORE_TRIES = 32;

/** What is cached, with what it cost to make. */
export interface Costed {
  readonly saving: Saving;
}

export interface Hit<Value> {
  readonly ref: CacheRef;
  readonly value: Value;
}

type Maker = Pick<Entry, 'maker' | 'task_id' | 'awaits_gate'>;
type Change = (entries: readonly Entry[]) => readonly Entry[];

export function cacheKeyOf(parts: unknown): string {
  return sha256(JSON.stringify(parts)).slice(0, 40);
}

function entriesIn(record: StoredRecord | undefined): readonly Entry[] {
  return record ? (decodeRecord(record.body) as { entries: Entry[] }).entries : [];
}

/** One project's caches. An entry's blob holds all of its value, so it needs nothing of the task that made it. */
export class ProjectCache {
  #settings: CacheSettings | undefined;

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    private readonly contents: Contents,
    private readonly project: string,
  ) {}

  /** They are read once, so an instance should not outlive its request or its delivery. */
  async limitsOf(kind: CacheKind): Promise<CacheLimits> {
    this.#settings ??= await readCacheSettings(this.ports.records, this.project);
    return this.#settings[kind];
  }

  /** An entry that the task `exceptOf` made is a miss. So is one whose blob is lost. */
  async find<Value extends Costed>(
    kind: CacheKind,
    key: string,
    exceptOf?: string,
  ): Promise<Hit<Value> | undefined> {
    const limits = await this.limitsOf(kind);
    if (!limits.enabled) return undefined;
    const shelf = this.#shelfKey(kind, shelfOf(key, limits));
    const record = await this.ports.records.get(shelf);
    const entries = entriesIn(record);
    const entry = entries.find((candidate) => candidate.key === key);
    if (!entry || entry.awaits_gate || entry.task_id === exceptOf) return undefined;
    if (!isLive(entry, limits, this.ports.clock.now())) return undefined;

    try {
      const value = decodeRecord(await this.contents.getText({ blob: entry.blob })) as Value;
      if (needsPromoting(entries, entry))
        await this.#write(shelf, record, [...entries.filter((other) => other !== entry), entry]);
      return { ref: { kind, key, maker: entry.maker }, value };
    } catch (error) {
      if (hasCode(error, 'unreadable_data')) return undefined;
      throw error;
    }
  }

  /** Why an entry of this size would not be stored, if it would not. */
  async obstacleTo(kind: CacheKind, bytes: number): Promise<string | undefined> {
    const limits = await this.limitsOf(kind);
    if (!limits.enabled) return "The project's cache is off.";
    const most = maxEntryBytes(limits);
    return bytes > most ? `It is larger than the ${most} bytes that one entry may have.` : undefined;
  }

  /** Replaces any entry with that key. Resolves to why it did not, if it did not. */
  async store(kind: CacheKind, key: string, value: Costed, maker: Maker): Promise<string | undefined> {
    const body = Buffer.from(encodeRecord(value));
    const obstacle = await this.obstacleTo(kind, body.length);
    if (obstacle) return obstacle;

    const limits = await this.limitsOf(kind);
    const stored_ms = this.ports.clock.now();
    const entry = { key, ...maker, blob: await this.contents.put(body), bytes: body.length, stored_ms };
    const add: Change = (entries) =>
      withinLimits([...entries.filter((other) => other.key !== key), entry], limits, stored_ms);
    const wasStored = await this.#change(this.#shelfKey(kind, shelfOf(key, limits)), add, STORE_TRIES);
    return wasStored ? undefined : 'The cache was too busy.';
  }

  /** It adds no entry, so doing it again, or late, is harmless. */
  async settle({ accepted, rejected }: Verdicts): Promise<void> {
    const nameOf = ({ key, maker }: Omit<CacheRef, 'kind'>): string => `${key} ${maker}`;
    const [toServe, toDrop] = [new Set(accepted.map(nameOf)), new Set(rejected.map(nameOf))];
    const shelves = new Map<string, RecordKey>();
    for (const { kind, key } of [...accepted, ...rejected]) {
      const shelf = this.#shelfKey(kind, shelfOf(key, await this.limitsOf(kind)));
      shelves.set(`${kind} ${shelf.sort}`, shelf);
    }
    const judge: Change = (entries) =>
      entries
        .filter((entry) => !toDrop.has(nameOf(entry)))
        .map((entry) => (toServe.has(nameOf(entry)) ? { ...entry, awaits_gate: false } : entry));
    await forEachAtOnce(shelves.values(), SHELVES_AT_ONCE, (shelf) => this.#change(shelf, judge));
  }

  /** The entries that have not expired. */
  async list(kind: CacheKind): Promise<Entry[]> {
    const limits = await this.limitsOf(kind);
    const nowMs = this.ports.clock.now();
    return (await this.#shelves(kind)).flatMap(entriesIn).filter((entry) => isLive(entry, limits, nowMs));
  }

  /** Drops the entries that `isUnwanted` picks, and all that the limits no longer allow. */
  async prune(
    isUnwanted: (entry: Entry) => boolean = () => false,
    kinds: readonly CacheKind[] = CACHE_KINDS,
  ): Promise<void> {
    for (const kind of kinds) {
      const limits = await this.limitsOf(kind);
      await forEachAtOnce(await this.#shelves(kind), SHELVES_AT_ONCE, async (record) => {
        // A change of `max_entries` leaves some on a shelf where nobody would look for them.
        const stays = (entry: Entry): boolean =>
          limits.enabled && String(shelfOf(entry.key, limits)) === record.sort && !isUnwanted(entry);
        const trim: Change = (entries) => withinLimits(entries.filter(stays), limits, this.ports.clock.now());
        const entries = entriesIn(record);
        if (trim(entries).length < entries.length) await this.#change(record, trim);
      });
    }
  }

  #shelfKey(kind: CacheKind, shelf: number): RecordKey {
    return { partition: keys.cache(this.project, kind, shelf % PARTITIONS), sort: String(shelf) };
  }

  async #shelves(kind: CacheKind): Promise<StoredRecord[]> {
    const partitions = Array.from({ length: PARTITIONS }, (_, index) =>
      keys.cache(this.project, kind, index),
    );
    return (await Promise.all(partitions.map((partition) => this.ports.records.query(partition)))).flat();
  }

  async #change(shelf: RecordKey, change: Change, tries = Infinity): Promise<boolean> {
    for (let tried = 0; tried < tries; tried++) {
      const record = await this.ports.records.get(shelf);
      const before = entriesIn(record);
      const after = change(before);
      if (JSON.stringify(after) === JSON.stringify(before) || (await this.#write(shelf, record, after)))
        return true;
    }
    return false;
  }

  /** An empty shelf stays, so that a writer who read it before it was cleared cannot put its entries back. */
  #write(
    { partition, sort }: RecordKey,
    read: StoredRecord | undefined,
    entries: readonly Entry[],
  ): Promise<boolean> {
    const version = (read?.version ?? 0) + 1;
    return this.ports.records.put({ partition, sort, version, body: encodeRecord({ entries }) });
  }
}
