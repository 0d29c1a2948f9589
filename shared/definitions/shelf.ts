import { LRUCache } from 'lru-cache';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { Blobs } from '../ports/storage.js';

const CACHE_BYTES = 8 * 1024 * 1024;

export function hashOf(value: object): string {
  return sha256(encodeRecord(value));
}

/**
 * Immutable values, named by their hash. They lie outside the prefix that the janitor collects, so whatever a task
 * has pinned is there for as long as the task is.
 */
export class Shelf {
  readonly #cache: LRUCache<string, object>;

  constructor(private readonly blobs: Blobs) {
    this.#cache = new LRUCache({
      maxSize: CACHE_BYTES,
      ignoreFetchAbort: true,
      fetchMethod: async (key, _, { options }) => {
        const bytes = await blobs.get(key);
        if (!bytes || !key.endsWith(sha256(bytes)))
          throw new MusterError(
            'unreadable_data',
            `The blob ${key} is missing or damaged. Restore it from a backup.`,
          );
        options.size = bytes.length;
        return decodeRecord(Buffer.from(bytes).toString()) as object;
      },
    });
  }

  async put(project: string, value: object): Promise<string> {
    const hash = hashOf(value);
    await this.blobs.put(keyOf(project, hash), Buffer.from(encodeRecord(value)));
    return hash;
  }

  get(project: string, hash: string): Promise<object> {
    return this.#cache.forceFetch(keyOf(project, hash));
  }
}

function keyOf(project: string, hash: string): string {
  return `${project}/definitions/${hash}`;
}
