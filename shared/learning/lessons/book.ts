/**
 * A project's lessons, stored as a log of changes. Each change is put on condition that its number is free, so
 * caps and merges hold across writers, and a warm process keeps up by reading only the tail.
 */
import { setImmediate } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { keys } from '../../core/keys.js';
import { eachRecord } from '../../core/pages.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import type { Ports } from '../../ports/index.js';
import type { Records } from '../../ports/storage.js';
import type { Lesson } from './lesson.js';
import type { LessonIndex } from './search.js';

export type Storage = Pick<Ports, 'records' | 'clock'>;

export interface Kept {
  readonly lesson: Lesson;
  readonly fingerprint: string;
}

/** Stands for a lesson that is gone, and holds none of its text. */
export interface Grave {
  readonly id: string;
  readonly teachers: readonly string[];
  /** Set if a person deleted it, so that no model brings it back. */
  readonly fingerprint: string | null;
  readonly at_ms: number;
}

export type Change = Kept | { readonly grave: Grave };

/** A replaced row is blanked, and removed only later: a slow writer must not find its number free again. */
type Row = Change | { readonly blanked_ms: number };

const HOUR_MS = 3_600_000;
/** A full book leaves a grave for each lesson that it takes, and a cold process reads them all. */
const GRAVE_MS = 48 * HOUR_MS;
/** For a lesson that a person deleted. */
const UNWANTED_MS = 30 * 24 * HOUR_MS;
/** Well under what a grave lasts, so that no process can miss a deletion. */
const WARM_MS = 24 * HOUR_MS;
const WARM_PROJECTS = 64;
/** An indexed lesson takes about 4 KB, and the warm books may have a quarter of the heap. */
const WARM_LESSONS = getHeapStatistics().heap_size_limit / 4 / 4_000;
const INDEXED_AT_ONCE = 250;

const warm = new WeakMap<Records, LRUCache<string, LessonBook>>();

const idOf = (change: Change): string => ('grave' in change ? change.grave.id : change.lesson.id);

export class LessonBook {
  readonly #partition: string;
  readonly #openedMs: number;
  /** In the order in which they last changed. */
  readonly #kept = new Map<string, Kept>();
  readonly #graves = new Map<string, Grave>();
  /** Where the latest change to each lesson lies. */
  readonly #rows = new Map<string, string>();
  #last: string | undefined;
  #index: LessonIndex | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly storage: Storage,
    readonly project: string,
  ) {
    this.#partition = keys.learning(project, 'lessons');
    this.#openedMs = storage.clock.now();
  }

  /** Resolves to the book as it is now. In a warm process that takes one query. */
  static async open(storage: Storage, project: string): Promise<LessonBook> {
    const books = warm.get(storage.records) ?? new LRUCache<string, LessonBook>({ max: WARM_PROJECTS });
    const known = books.get(project);
    const isFresh = known && known.#openedMs + WARM_MS > storage.clock.now();
    const book = isFresh ? known : new LessonBook(storage, project);
    warm.set(storage.records, books.set(project, book));
    await book.#inTurn(() => book.#catchUp());
    const total = (): number => [...books.values()].reduce((sum, { kept }) => sum + kept.size, 0);
    while (books.size > 1 && total() > WARM_LESSONS) books.pop();
    return book;
  }

  get kept(): ReadonlyMap<string, Kept> {
    return this.#kept;
  }

  get graves(): ReadonlyMap<string, Grave> {
    return this.#graves;
  }

  /** The one that changed longest ago comes first. */
  get lessons(): Lesson[] {
    return Array.from(this.#kept.values(), ({ lesson }) => lesson);
  }

  /** It is built when first asked for, in slices, so that the process goes on serving meanwhile. */
  index(): Promise<LessonIndex> {
    return this.#inTurn(async () => {
      if (this.#index) return this.#index;
      const index = new (await import('./search.js')).LessonIndex();
      for (const [position, lesson] of this.lessons.entries()) {
        index.add(lesson);
        if ((position + 1) % INDEXED_AT_ONCE === 0) await setImmediate();
      }
      return (this.#index = index);
    });
  }

  /** Makes the change that `decide` gives, if any. It is asked again when another writer comes first. */
  commit<Made extends Change | undefined>(decide: () => Made): Promise<Made> {
    const { records, clock } = this.storage;
    const partition = this.#partition;
    return this.#inTurn(async () => {
      for (;;) {
        await this.#catchUp();
        const change = decide();
        if (!change) return change;
        const sort = String(Number(this.#last ?? 0) + 1).padStart(12, '0');
        if (!(await records.put({ partition, sort, version: 1, body: encodeRecord(change) }))) continue;
        const replaced = this.#rows.get(idOf(change));
        this.#fold(sort, change);
        const blank = encodeRecord({ blanked_ms: clock.now() });
        if (replaced) await records.put({ partition, sort: replaced, version: 2, body: blank });
        return change;
      }
    });
  }

  /** Removes the rows that nobody needs any more. The last stays, since the numbers go on from it. */
  tidy(): Promise<void> {
    const { records, clock } = this.storage;
    return this.#inTurn(async () => {
      const last = this.#last;
      for await (const record of last ? eachRecord(records, this.#partition) : []) {
        if (record.sort === last) return;
        const row = decodeRecord(record.body) as Row;
        if ('blanked_ms' in row) {
          if (row.blanked_ms + HOUR_MS < clock.now()) await records.delete(record);
        } else if (this.#isSpent(record.sort, row)) {
          await records.put({ ...record, version: 2, body: encodeRecord({ blanked_ms: clock.now() }) });
        }
      }
    });
  }

  /** A grave that has had its time, or a row whose replacer died before blanking it. */
  #isSpent(sort: string, change: Change): boolean {
    if (this.#rows.get(idOf(change)) !== sort) return true;
    if (!('grave' in change)) return false;
    const { at_ms, fingerprint } = change.grave;
    return at_ms + (fingerprint === null ? GRAVE_MS : UNWANTED_MS) < this.storage.clock.now();
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => undefined);
    return done;
  }

  async #catchUp(): Promise<void> {
    for await (const { sort, body } of eachRecord(this.storage.records, this.#partition, this.#last))
      this.#fold(sort, decodeRecord(body) as Row);
  }

  #fold(sort: string, row: Row): void {
    this.#last = sort;
    if ('blanked_ms' in row) return;
    const id = idOf(row);
    const before = this.#kept.get(id);
    if (before) this.#index?.remove(before.lesson);
    this.#kept.delete(id);
    this.#rows.set(id, sort);
    if ('grave' in row) return void this.#graves.set(id, row.grave);
    this.#kept.set(id, row);
    this.#index?.add(row.lesson);
  }
}
