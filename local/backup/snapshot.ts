/** A copy of a data folder's database as it stood at one commit. */
import { rmSync } from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { MusterError } from '../../shared/errors.js';
import { DATA_FILE_VERSION } from '../adapters/data-file.js';

const BUSY_TIMEOUT_MS = 5_000;

export interface Contents {
  readonly tasks: number;
  /** The keys of the blobs that are files beside the database. */
  readonly largeBlobs: readonly string[];
}

/**
 * Reads in one transaction, which holds up no writer and needs no lock on the folder. Only SQLite opens the
 * file: closing a descriptor of our own would drop the POSIX locks of a server in this process. And unlike
 * a copy of its pages, this leaves out the remains of deleted rows.
 */
export function takeSnapshot(source: string, snapshot: string): Contents {
  rmSync(snapshot, { force: true });
  reading(source, (database) => {
    requireKnownFormat(database);
    database.exec(`VACUUM INTO '${snapshot.replaceAll("'", "''")}'`);
  });
  return inspectSnapshot(snapshot);
}

/** Throws unless it is a sound database, in a format that this Muster reads. */
export function inspectSnapshot(snapshot: string): Contents {
  return reading(snapshot, (database) => {
    requireKnownFormat(database);
    const [verdict] = column<string>(database, 'PRAGMA integrity_check(1)');
    if (verdict !== 'ok') throw new Error(`its database is not sound: ${verdict ?? ''}`);
    const [tasks = 0] = column<number>(
      database,
      "SELECT count(*) FROM records WHERE partition LIKE '%#tasks'",
    );
    return { tasks, largeBlobs: column<string>(database, 'SELECT key FROM blobs WHERE first_part IS NULL') };
  });
}

function requireKnownFormat(database: DatabaseSyncInstance): void {
  const [version = 0] = column<number>(database, 'PRAGMA user_version');
  if (version <= DATA_FILE_VERSION) return;
  throw new MusterError(
    'unreadable_data',
    `The data has format ${version}, and this Muster reads up to ${DATA_FILE_VERSION}. Upgrade Muster.`,
  );
}

function reading<Result>(path: string, use: (database: DatabaseSyncInstance) => Result): Result {
  const database = new DatabaseSync(path, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

function column<Value>(database: DatabaseSyncInstance, sql: string): Value[] {
  return (database.prepare(sql).all() as Record<string, Value>[]).flatMap((row) => Object.values(row));
}
