/** Opens a data folder's SQLite file: takes the folder's lock, and creates or checks its format. */
import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { messageOf, MusterError } from '../../shared/errors.js';
import { sqliteCodeOf } from './disk.js';

export const DATA_FILE = 'muster.db';
export const DATA_FILE_VERSION = 1;
const LOCK_FILE = 'muster.lock';

// Bodies live in rowid tables. Those keep up to a page of a row in place and fill their overflow pages,
// where a WITHOUT ROWID table would give every body over 1 KB a page of its own.
// AUTOINCREMENT keeps a deleted entry's position from being used again behind the relay's cursor.
const SCHEMA = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE ledger (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL, task_id TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, task_id, seq)
  ) STRICT;
  CREATE TABLE records (
    partition TEXT NOT NULL, sort TEXT NOT NULL, version INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (partition, sort)
  ) STRICT;
  CREATE TABLE counters (
    partition TEXT NOT NULL, sort TEXT NOT NULL, totals TEXT NOT NULL,
    PRIMARY KEY (partition, sort)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE blobs (
    key TEXT PRIMARY KEY, written_ms INTEGER NOT NULL, size INTEGER NOT NULL, first_part INTEGER, last_part INTEGER
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE blob_parts (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
`;

const SETTINGS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;
  PRAGMA wal_autocheckpoint = 256;
  PRAGMA journal_size_limit = 1310720;
`;

const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** Two processes that start together can block each other for a moment. This lets one of them win. */
const LOCK_TIMEOUT_MS = 50;

export interface DataFile {
  readonly connection: DatabaseSyncInstance;
  /** Drops whatever is uncommitted, and frees the folder for its next owner. */
  readonly release: () => void;
}

export function openDataFile(dataDir: string): DataFile {
  let lock: DatabaseSyncInstance | undefined;
  let connection: DatabaseSyncInstance | undefined;

  function release(): void {
    // The driver keeps a closed connection alive until its statements are collected. So the transaction has
    // to be ended here, and the folder's lock is a connection of its own, which prepares no statement.
    if (connection?.isTransaction) connection.exec('ROLLBACK');
    connection?.close();
    lock?.close();
  }

  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // A folder that already holds other things keeps its mode; the files that we add are private either way.
    if (readdirSync(dataDir).length === 0) chmodSync(dataDir, 0o700);

    // This lock is the operating system's, so it ends with its process, however that dies. POSIX also
    // drops it when the owner closes any descriptor of the file: nothing else in this process may open it.
    lock = new DatabaseSync(join(dataDir, LOCK_FILE), { timeout: LOCK_TIMEOUT_MS });
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');

    connection = new DatabaseSync(join(dataDir, DATA_FILE), { timeout: LOCK_TIMEOUT_MS });
    chmodSync(join(dataDir, DATA_FILE), 0o600);
    connection.exec(SETTINGS);
    ensureFormat(connection, dataDir);
    return { connection, release };
  } catch (error) {
    release();
    throw explain(error, dataDir);
  }
}

function ensureFormat(connection: DatabaseSyncInstance, dataDir: string): void {
  connection.exec('BEGIN');
  const { user_version: version } = connection.prepare('PRAGMA user_version').get() as {
    user_version: number;
  };
  if (version > DATA_FILE_VERSION) {
    throw new MusterError(
      'unreadable_data',
      `The data folder ${dataDir} has format ${version}, and this Muster reads up to ${DATA_FILE_VERSION}. Upgrade Muster.`,
    );
  }
  if (version === 0) {
    connection.exec(`${SCHEMA} PRAGMA user_version = ${DATA_FILE_VERSION};`);
    connection
      .prepare("INSERT INTO meta VALUES ('relay_cursor', 0), ('download_secret', ?)")
      .run(randomBytes(32));
  }
  connection.exec('COMMIT');
}

function explain(cause: unknown, dataDir: string): MusterError {
  if (cause instanceof MusterError) return cause;
  switch (sqliteCodeOf(cause)) {
    case SQLITE_BUSY:
      return new MusterError(
        'folder_in_use',
        `The data folder ${dataDir} is in use by another Muster process. Stop it, or choose another folder with --data.`,
        { cause },
      );
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return new MusterError(
        'unreadable_data',
        `${join(dataDir, DATA_FILE)} is damaged or is not Muster's. Restore it, or choose another folder with --data.`,
        { cause },
      );
    default:
      return new MusterError('unavailable', `Cannot open the data folder ${dataDir}: ${messageOf(cause)}`, {
        cause,
      });
  }
}
