import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { messageOf, MusterError } from '../../shared/errors.js';
import type { DataFile } from './data-file.js';
import { DiskFault, isDiskError } from './disk.js';

type Value = string | number | Uint8Array | null;

/** How long a write may stay in memory when nobody asks for a flush. */
const MAX_UNFLUSHED_MS = 50;

/** Rebuilding the file holds up all other work, so a larger one is left as it is. */
const MAX_REBUILT_BYTES = 100_000_000;

interface Deferred<Result> {
  readonly promise: Promise<Result>;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: Error) => void;
}

function deferred<Result>(): Deferred<Result> {
  let settle!: Omit<Deferred<Result>, 'promise'>;
  const promise = new Promise<Result>((resolve, reject) => (settle = { resolve, reject }));
  return { promise, ...settle };
}

function failureOf(cause: unknown): MusterError {
  if (cause instanceof DiskFault) return cause;
  if (isDiskError(cause)) return new DiskFault(cause);
  const message = `The data folder cannot be written: ${messageOf(cause)}. Check it, and start Muster again.`;
  return new MusterError('unavailable', message, { cause, retryable: true });
}

/**
 * A SQLite connection with group commit. Writes join one open transaction, where reads see them at once,
 * and everyone who asks for a flush before the event loop goes on shares one fsync.
 *
 * If that transaction is lost, callers already hold results that the file does not. Nothing can be built on
 * them safely, so the database refuses all further work and the owner has to open it again.
 */
export class Database {
  readonly #connection: DatabaseSyncInstance;
  readonly #release: () => void;
  readonly #statements = new Map<string, StatementSyncInstance>();
  readonly #lazyWrites = new Map<string, Value[]>();
  readonly #commitListeners = new Set<() => void>();
  readonly #failed = deferred<MusterError>();
  /** Set exactly while there are uncommitted changes. */
  #commitTimer: NodeJS.Timeout | undefined;
  #nextFlush: Deferred<undefined> | undefined;
  #refusal: MusterError | undefined;
  #failure: MusterError | undefined;

  /** Resolves if a write is ever lost or refused by the disk. The folder's lock has been released by then. */
  readonly failed: Promise<MusterError> = this.#failed.promise;

  constructor({ connection, release }: DataFile) {
    this.#connection = connection;
    this.#release = release;
  }

  /** What `failed` resolves to, from the very moment of the failure. */
  get failure(): MusterError | undefined {
    return this.#failure;
  }

  /** Throws if the database is closed or has failed. For an answer that is given from memory. */
  assertOpen(): void {
    if (this.#refusal) throw this.#refusal;
  }

  /** The caller vouches for `Row`: strict tables hold the columns to their types. */
  read<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** The same with each row as an array, which takes half the time. A statement is only ever read one way. */
  readTuples<Row extends Value[]>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() => this.#prepare(sql, true).all(...values) as Row[]);
  }

  /** Says whether any row changed. */
  write(sql: string, ...values: Value[]): boolean {
    return this.#guard(() => {
      if (!this.#commitTimer && !this.#connection.isTransaction) this.#prepare('BEGIN').run();
      const changed = this.#prepare(sql).run(...values).changes > 0;
      if (changed) this.#commitTimer ??= setTimeout(() => this.#commit(), MAX_UNFLUSHED_MS);
      return changed;
    });
  }

  /** A write that deletes what no copy may be left of, once `scrub` has run. */
  erase(sql: string, ...values: Value[]): void {
    // The note is stored, since the rebuild may wait for longer than this process lives.
    if (this.write(sql, ...values)) this.write("INSERT OR IGNORE INTO meta VALUES ('has_erased', 1)");
  }

  /** Rides along with the next commit and never causes one. Replaces an earlier use of the same statement. */
  writeLazily(sql: string, ...values: Value[]): void {
    this.#lazyWrites.set(sql, values);
  }

  flush(): Promise<void> {
    if (this.#refusal) return Promise.reject(this.#refusal);
    if (!this.#commitTimer) return Promise.resolve();
    if (!this.#nextFlush) {
      this.#nextFlush = deferred();
      // Asked from a microtask, this runs once all that is ready to run has had its turn.
      queueMicrotask(() => process.nextTick(() => this.#commit()));
    }
    return this.#nextFlush.promise;
  }

  /**
   * Calls back whenever all that a read can see is durable: after each commit, and now if nothing is waiting
   * for one. The returned function ends that.
   */
  watchCommits(listener: () => void): () => void {
    this.#commitListeners.add(listener);
    if (!this.#commitTimer) listener();
    return () => this.#commitListeners.delete(listener);
  }

  /** Fails for a write made beside the database. What is waiting is committed first, if it still fits. */
  abandon(fault: DiskFault): MusterError {
    return this.#commit() ?? this.#fail(fault);
  }

  /** Empties the log, which otherwise keeps old pages, and with them what has been deleted. */
  scrub(): void {
    const failure = this.#commit();
    if (failure) throw failure;
    if (this.read("SELECT 1 FROM meta WHERE name = 'has_erased'").length > 0) this.#rebuild();
    this.#guard(() => this.#connection.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  }

  /** Commits what is left and releases the lock. Throws if that last commit fails. */
  close(): void {
    if (this.#refusal) return;
    const failure = this.#commit();
    if (failure) throw failure;
    this.#refusal = new MusterError('unavailable', 'The data folder has been closed.');
    try {
      this.#connection.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // This only tidies up. With no room for it, the commits are just as safe in the log.
    }
    this.#release();
  }

  /** SQLite overwrites a row that it deletes, but not the copies that it left in moving the row between pages. */
  #rebuild(): void {
    const [file] = this.read<{ bytes: number }>(
      'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size',
    );
    try {
      if (file && file.bytes <= MAX_REBUILT_BYTES) this.#connection.exec('VACUUM');
      this.#connection.exec("DELETE FROM meta WHERE name = 'has_erased'");
    } catch {
      // With no room for a second copy, the file is as it was. The next scrub tries again.
    }
  }

  /** Returns the failure rather than throwing it, because timers call this too. */
  #commit(): MusterError | undefined {
    if (this.#refusal) return this.#refusal;
    try {
      for (const [sql, values] of this.#lazyWrites) this.#prepare(sql).run(...values);
      if (this.#connection.isTransaction) this.#prepare('COMMIT').run();
      for (const listener of this.#commitListeners) listener();
    } catch (error) {
      return this.#fail(error);
    }
    this.#lazyWrites.clear();
    clearTimeout(this.#commitTimer);
    this.#nextFlush?.resolve(undefined);
    this.#commitTimer = this.#nextFlush = undefined;
    return undefined;
  }

  #guard<Result>(operation: () => Result): Result {
    this.assertOpen();
    const hadChanges = this.#commitTimer !== undefined;
    try {
      return operation();
    } catch (cause) {
      // After a full disk or an I/O error, even in a read, SQLite may roll back more than the one statement.
      // And where it has not, a caller that tried again would use up its deliveries and fail a sound subtask.
      if (isDiskError(cause) || (hadChanges && !this.#connection.isTransaction)) throw this.#fail(cause);
      throw new MusterError('unavailable', `The data folder cannot be used: ${messageOf(cause)}.`, {
        cause,
        retryable: true,
      });
    }
  }

  #fail(cause: unknown): MusterError {
    if (this.#refusal) return this.#refusal;
    const failure = failureOf(cause);
    this.#refusal = this.#failure = failure;
    clearTimeout(this.#commitTimer);
    this.#nextFlush?.reject(failure);
    this.#release();
    this.#failed.resolve(failure);
    return failure;
  }

  #prepare(sql: string, givesTuples = false): StatementSyncInstance {
    const known = this.#statements.get(sql);
    if (known) return known;
    const statement = this.#connection.prepare(sql);
    statement.setReturnArrays(givesTuples);
    this.#statements.set(sql, statement);
    return statement;
  }
}
