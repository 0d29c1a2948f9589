import { randomUUID } from 'node:crypto';
import { mkdirSync, openAsBlob, rmSync } from 'node:fs';
import { open, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, MusterError } from '../../shared/errors.js';
import { sha256 } from '../../shared/hash.js';
import type { Clock } from '../../shared/ports/clock.js';
import { assertKeysFit } from '../../shared/ports/limits.js';
import { REFRESHED_MS, type Blobs } from '../../shared/ports/storage.js';
import type { Database } from './database.js';
import { DiskFault, isDiskError } from './disk.js';

/** Up to this size a blob shares the database's flush. A larger one would hold up everyone else's. */
export const MAX_INLINE_BYTES = 128 * 1024;

export interface BlobStore extends Omit<Blobs, 'downloadUrl' | 'uploadUrl'> {
  /** As `get`, but a large blob stays on disk until it is streamed. */
  readonly open: (key: string) => Promise<Blob | undefined>;
}

const COLLECTED_AT_ONCE = 500;

/** Every blob has a row. A large one's row has no bytes, and is written only once its file is durable. */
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

  function rowOf(key: string): { bytes: Uint8Array | null } | undefined {
    assertKeysFit(key);
    return database.read<{ bytes: Uint8Array | null }>('SELECT bytes FROM blobs WHERE key = ?', key)[0];
  }

  return {
    async put(key, bytes) {
      assertKeysFit(key);
      if (database.write('UPDATE blobs SET written_ms = ? WHERE key = ?', clock.now(), key)) return;

      const inline = bytes.length <= MAX_INLINE_BYTES;
      if (!inline) {
        arriving.add(key);
        await writeDurably(key, bytes).finally(() => arriving.delete(key));
      }
      // The driver binds an empty array that has no memory behind it as NULL, which here means "in a file".
      database.write(
        "INSERT INTO blobs VALUES (?, ?, iif(?, coalesce(?, x''), NULL)) ON CONFLICT DO NOTHING",
        key,
        clock.now(),
        Number(inline),
        inline ? bytes : null,
      );
    },

    async get(key) {
      const row = rowOf(key);
      return row && (row.bytes ?? (await readFile(pathOf(key))));
    },

    async open(key) {
      const row = rowOf(key);
      return row && (row.bytes ? new Blob([row.bytes]) : await openAsBlob(pathOf(key)));
    },

    async refresh(key) {
      assertKeysFit(key);
      const nowMs = clock.now();
      // Updating a row rewrites the bytes in it, so that is done no more often than needed.
      database.write(
        'UPDATE blobs SET written_ms = ? WHERE key = ? AND written_ms < ?',
        nowMs,
        key,
        nowMs - REFRESHED_MS,
      );
      const [row] = database.read<{ size: number | null }>(
        'SELECT length(bytes) AS size FROM blobs WHERE key = ?',
        key,
      );
      return row && (row.size ?? (await stat(pathOf(key))).size);
    },

    async collect({ prefix, beforeMs, isUsed }) {
      let count = 0;
      for (let after: string | undefined = prefix; after !== undefined;) {
        const rows: { key: string; written_ms: number }[] = database.read(
          'SELECT key, written_ms FROM blobs WHERE key > ? AND key < ? ORDER BY key LIMIT ?',
          after,
          // Keys are ASCII.
          `${prefix}\x7f`,
          COLLECTED_AT_ONCE,
        );
        const garbage = rows.filter(({ key, written_ms }) => written_ms < beforeMs && !isUsed(key));
        for (const { key } of garbage) database.erase('DELETE FROM blobs WHERE key = ?', key);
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
