import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { MusterError } from '../errors.js';
import type { LayerStore } from '../sandbox/layers.js';

const READ_BYTES = 2 ** 20;
const PARTIAL = '.partial';
/** A layer that nothing has been added to for this long was left by a crash. */
const ABANDONED_MS = 3_600_000;

/** One project's layers, as files in a folder that no check can see. Those used longest ago make room. */
export class DiskCache implements LayerStore {
  readonly #folder: string;
  readonly #maxMb: number;

  constructor(folder: string, maxMb: number) {
    this.#folder = folder;
    this.#maxMb = maxMb;
  }

  /** Asking counts as a use. */
  has(key: string): Promise<boolean> {
    return utimes(this.#pathOf(key), new Date(), new Date()).then(
      () => true,
      () => false,
    );
  }

  async open(key: string): Promise<Readable> {
    const file = await open(this.#pathOf(key)).catch((cause: unknown) => {
      const message = `The check's dependencies did not stay in the cache of ${this.#maxMb} MB. Raise MUSTER_CACHE_MB.`;
      throw new MusterError('sandbox_unavailable', message, { cause, retryable: true });
    });
    return file.createReadStream({ highWaterMark: READ_BYTES });
  }

  async save(key: string, archive: Readable): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const partial = join(this.#folder, randomUUID() + PARTIAL);
    try {
      // Flushed, or a power cut could leave half a layer under its final name.
      await pipeline(archive, createWriteStream(partial, { flush: true, highWaterMark: READ_BYTES }));
      await rename(partial, this.#pathOf(key));
    } finally {
      await rm(partial, { force: true });
    }
    await this.#makeRoom();
  }

  #pathOf(key: string): string {
    return join(this.#folder, `${key}.tar`);
  }

  async #makeRoom(): Promise<void> {
    const paths = (await readdir(this.#folder)).map((name) => join(this.#folder, name));
    const entries = await Promise.all(
      paths.map(async (path) => ({ path, stats: await stat(path).catch(() => undefined) })),
    );
    let room = this.#maxMb * 2 ** 20;
    for (const { path, stats } of entries.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
      if (!stats) continue;
      // One that is still being saved makes its own room afterwards.
      const isPartial = path.endsWith(PARTIAL);
      if (!isPartial) room -= stats.size;
      if (isPartial ? Date.now() - stats.mtimeMs > ABANDONED_MS : room < 0) await rm(path, { force: true });
    }
  }
}
