import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MusterError } from '../../shared/errors.js';
import type { Clock } from '../../shared/ports/clock.js';
import { assertKeysFit } from '../../shared/ports/limits.js';
import { REFRESHED_MS, type Blobs, type Garbage } from '../../shared/ports/storage.js';
import { BlobFiles } from './blob-files.js';
import { eraseParts, readParts, writeParts, type Parts } from './blob-parts.js';
import type { Database } from './database.js';
import { promised } from './promised.js';

/** Up to this size a blob shares the database's flush. A larger one would hold up everyone else's. */
export const MAX_INLINE_BYTES = 128 * 1024;

export interface BlobStore extends Omit<Blobs, 'downloadUrl' | 'uploadUrl'> {
  /** As `get`, but a large blob stays on disk until it is streamed. */
  readonly open: (key: string) => Promise<Blob | undefined>;
}

const COLLECTED_AT_ONCE = 500;

type Row = { readonly key: string; readonly written_ms: number; readonly size: number } & (
  Parts | { readonly first_part: null }
);

/** Every blob has a row. A large one's row names no parts, and is written only once its file is durable. */
export function createBlobStore(database: Database, dataDir: string, clock: Clock): BlobStore {
  const files = new BlobFiles(database, dataDir);

  function rowOf(key: string): Row | undefined {
    assertKeysFit(key);
    return database.read<Row>('SELECT * FROM blobs WHERE key = ?', key)[0];
  }

  return {
    async put(key, bytes) {
      assertKeysFit(key);
      if (database.write('UPDATE blobs SET written_ms = ? WHERE key = ?', clock.now(), key)) return;

      const parts = bytes.length <= MAX_INLINE_BYTES ? writeParts(database, bytes) : undefined;
      if (!parts) await files.write(key, bytes);
      database.write(
        'INSERT INTO blobs VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING',
        key,
        clock.now(),
        bytes.length,
        parts?.first_part ?? null,
        parts?.last_part ?? null,
      );
    },

    async get(key) {
      const row = rowOf(key);
      return (
        row &&
        (row.first_part === null ? await readFile(files.pathOf(key)) : inlineBytesOf(database, key, row))
      );
    },

    async open(key) {
      const row = rowOf(key);
      return (
        row &&
        (row.first_part === null
          ? await openAsBlob(files.pathOf(key))
          : new Blob([inlineBytesOf(database, key, row)]))
      );
    },

    refresh: promised((key: string) => {
      const row = rowOf(key);
      const nowMs = clock.now();
      if (row && row.written_ms < nowMs - REFRESHED_MS)
        database.write('UPDATE blobs SET written_ms = ? WHERE key = ?', nowMs, key);
      return row?.size;
    }),

    collect: (garbage) => collectGarbage(database, files, garbage),
  };
}

function inlineBytesOf(database: Database, key: string, parts: Parts): Uint8Array {
  try {
    return readParts(database, parts);
  } catch (cause) {
    if (cause instanceof MusterError) throw cause;
    throw new MusterError('unreadable_data', `The blob ${key} is damaged. Restore it from a backup.`, {
      cause,
    });
  }
}

async function collectGarbage(
  database: Database,
  files: BlobFiles,
  { prefix, beforeMs, isUsed }: Garbage,
): Promise<number> {
  let count = 0;
  for (let after: string | undefined = prefix; after !== undefined;) {
    const rows: Row[] = database.read(
      'SELECT * FROM blobs WHERE key > ? AND key < ? ORDER BY key LIMIT ?',
      after,
      // Keys are ASCII.
      `${prefix}\x7f`,
      COLLECTED_AT_ONCE,
    );
    const garbage = rows.filter(({ key, written_ms }) => written_ms < beforeMs && !isUsed(key));
    for (const row of garbage) {
      database.erase('DELETE FROM blobs WHERE key = ?', row.key);
      if (row.first_part !== null) eraseParts(database, row);
    }
    // A row that a crash brought back without its file would pass for a stored blob.
    await database.flush();
    for (const { key } of garbage) {
      const isPutAgain = database.read('SELECT 1 FROM blobs WHERE key = ?', key).length > 0;
      if (!isPutAgain) files.remove(key);
    }
    count += garbage.length;
    after = rows.at(COLLECTED_AT_ONCE - 1)?.key;
    await nextTurn();
  }
  return count;
}
