/** The bytes of large blobs, a file for each. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, MusterError } from '../../shared/errors.js';
import { sha256 } from '../../shared/hash.js';
import type { Database } from './database.js';
import { DiskFault, isDiskError } from './disk.js';

export class BlobFiles {
  readonly #database: Database;
  readonly #folder: string;
  readonly #drafts: string;
  /** Blobs whose file is being written, and which have no row yet. */
  readonly #arriving = new Set<string>();

  /** Removes the drafts that the last process left. */
  constructor(database: Database, dataDir: string) {
    this.#database = database;
    this.#folder = join(dataDir, 'blobs');
    this.#drafts = join(this.#folder, 'drafts');
    rmSync(this.#drafts, { recursive: true, force: true });
    mkdirSync(this.#drafts, { recursive: true, mode: 0o700 });
  }

  /** Hashed, so that no key can name a path outside the folder or collide on a case-blind file system. */
  pathOf(key: string): string {
    return join(this.#folder, sha256(key));
  }

  /** Resolves once the file would survive a power cut. */
  async write(key: string, bytes: Uint8Array): Promise<void> {
    const draft = join(this.#drafts, randomUUID());
    this.#arriving.add(key);
    try {
      await writeFile(draft, bytes, { mode: 0o600, flush: true });
      await rename(draft, this.pathOf(key));
      await syncFolder(this.#folder);
    } catch (cause) {
      // A draft that cannot be removed now goes when the folder is next opened.
      await rm(draft, { force: true }).catch(() => undefined);
      // The blob may be a model's reply. If only this write failed, each redelivery would buy that again.
      if (isDiskError(cause)) throw this.#database.abandon(new DiskFault(cause, bytes.length));
      throw new MusterError('unavailable', `The data folder cannot be written: ${messageOf(cause)}.`, {
        cause,
        retryable: true,
      });
    } finally {
      this.#arriving.delete(key);
    }
  }

  /** Leaves a file that is being written again. */
  remove(key: string): void {
    if (!this.#arriving.has(key)) rmSync(this.pathOf(key), { force: true });
  }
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
