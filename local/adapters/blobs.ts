import { randomUUID } from 'node:crypto';
import { mkdirSync, openAsBlob, rmSync } from 'node:fs';
import { open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, MusterError } from '../../shared/errors.js';
import { sha256 } from '../../shared/hash.js';
import type { Clock } from '../../shared/ports/clock.js';
import { assertKeysFit } from '../../shared/ports/limits.js';
import { REFRESHED_MS, type Blobs } from '../../shared/ports/storage.js';
import { eraseParts, readParts, writeParts, type Parts } from './blob-parts.js';
import type { Database } from './database.js';
import { DiskFault, isDiskError } from './disk.js';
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
  const folder = join(dataDir, 'blobs');
  const drafts = join(folder, 'drafts');
  // Hashed, so that no key can name a path outside the folder or collide on a case-blind file system.
  const pathOf = (key: string): string => join(folder, sha256(key));

  /** Large blobs whose file is being written, and which have no row yet. */
  const arriving = new Set<string>();

  rmSync(drafts, { recursive: true, force: true });
  mkdirSync(drafts, { recursive: true, mode: 0o700 });

  async function writeDurably(key: string, bytes: Uint8Array): Promise<void> {
    const draft = join(drafts, randomUUID());
    try {
      await writeFile(draft, bytes, { mode: 0o600, flush: true });
      await rename(draft, pathOf(key));
      await syncFolder(folder);
    } catch (cause) {
      // A draft that cannot be removed now goes when the folder is next opened.
      await rm(draft, { force: true }).catch(() => undefined);
      // The blob may be a model's reply. If only this write failed, each redelivery would buy that again.
      if (isDiskError(cause)) throw database.abandon(new DiskFault(cause, bytes.length));
      throw new MusterError('unavailable', `The data folder cannot be written: ${messageOf(cause)}.`, {
        cause,
        retryable: true,
      });
    }
  }

  function rowOf(key: string): Row | undefined {
    assertKeysFit(key);
    return database.read<Row>('SELECT * FROM blobs WHERE key = ?', key)[0];
  }

  function inlineBytesOf(key: string, parts: Parts): Uint8Array {
    try {
      return readParts(database, parts);
    } catch (cause) {
      if (cause instanceof MusterError) throw cause;
      throw new MusterError('unreadable_data', `The blob ${key} is damaged. Restore it from a backup.`, {
        cause,
      });
    }
  }

  return {
    async put(key, bytes) {
      assertKeysFit(key);
      if (database.write('UPDATE blobs SET written_ms = ? WHERE key = ?', clock.now(), key)) return;

      const parts = bytes.length <= MAX_INLINE_BYTES ? writeParts(database, bytes) : undefined;
      if (!parts) {
        arriving.add(key);
        await writeDurably(key, bytes).finally(() => arriving.delete(key));
      }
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
      return row && (row.first_part === null ? await readFile(pathOf(key)) : inlineBytesOf(key, row));
    },

    async open(key) {
      const row = rowOf(key);
      return (
        row && (row.first_part === null ? await openAsBlob(pathOf(key)) : new Blob([inlineBytesOf(key, row)]))
      );
    },

    refresh: promised((key: string) => {
      const row = rowOf(key);
      const nowMs = clock.now();
      if (row && row.written_ms < nowMs - REFRESHED_MS)
        database.write('UPDATE blobs SET written_ms = ? WHERE key = ?', nowMs, key);
      return row?.size;
    }),

    async collect({ prefix, beforeMs, isUsed }) {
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
          const isBack =
            arriving.has(key) || database.read('SELECT 1 FROM blobs WHERE key = ?', key).length > 0;
          if (!isBack) rmSync(pathOf(key), { force: true });
        }
        count += garbage.length;
        after = rows.at(COLLECTED_AT_ONCE - 1)?.key;
        await nextTurn();
      }
      return count;
    },
  };
}

/** A rename survives a power cut only once its folder is synced. Windows has no such call, and no such need. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
