import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { StoredText } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import { fitsIn } from '../ports/limits.js';
import { MAX_BODY_BYTES, type Blobs } from '../ports/storage.js';

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });
const MAX_INLINE_CHARACTERS = 256;
const CACHE_BYTES = 16 * 1024 * 1024;
const CACHE_ENTRY_BYTES = 200;

/** A blob that nothing refers to is kept this long after it was last put, since a commit may be about to. */
export const BLOB_GRACE_MS = 24 * 3_600_000;
/** A blob that this process put more lately than this need not be put again. */
const FRESH_MS = BLOB_GRACE_MS / 24;

interface Cached {
  readonly bytes: Uint8Array;
  /** By the wall clock, which unlike the process's own goes on while it is frozen or its machine sleeps. */
  readonly putAtMs: number;
}

/** Blobs named by their hash, so that equal bodies are stored once and can be cached for ever. */
export class ContentStore {
  readonly #blobs: Blobs;
  readonly #cache = new LRUCache<string, Cached>({
    maxSize: CACHE_BYTES,
    maxEntrySize: CACHE_BYTES / 16,
    sizeCalculation: ({ bytes }) => bytes.length + CACHE_ENTRY_BYTES,
  });

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  of(project: string): Contents {
    return new Contents(project, this.#blobs, this.#cache);
  }
}

export function blobKey(project: string, hash: string): string {
  return `${project}/blobs/${hash}`;
}

/** One project's share of the content store. */
export class Contents {
  constructor(
    private readonly project: string,
    private readonly blobs: Blobs,
    private readonly cache: LRUCache<string, Cached>,
  ) {}

  keyOf(hash: string): string {
    return blobKey(this.project, hash);
  }

  /** Resolves to the hash of the bytes. */
  async put(bytes: Uint8Array, options?: { readonly cold: boolean }): Promise<string> {
    const hash = sha256(bytes);
    const key = blobKey(this.project, hash);
    const putAtMs = Date.now();
    if (putAtMs - (this.cache.get(key)?.putAtMs ?? 0) > FRESH_MS) {
      await this.blobs.put(key, bytes, options);
      this.cache.set(key, { bytes, putAtMs });
    }
    return hash;
  }

  async get(hash: string): Promise<Uint8Array> {
    const key = blobKey(this.project, hash);
    const cached = this.cache.get(key);
    if (cached) return cached.bytes;
    const bytes = await this.blobs.get(key);
    if (!bytes || sha256(bytes) !== hash) {
      throw new MusterError(
        'unreadable_data',
        `The blob ${key} is missing or damaged. Restore it from a backup.`,
      );
    }
    this.cache.set(key, { bytes, putAtMs: 0 });
    return bytes;
  }

  async putText(text: string): Promise<StoredText> {
    return text.length <= MAX_INLINE_CHARACTERS ? text : { blob: await this.put(Buffer.from(text)) };
  }

  async getText(text: StoredText): Promise<string> {
    return typeof text === 'string' ? text : UTF8.decode(await this.get(text.blob));
  }

  /** The value as a body that fits any ledger, record or queue: its JSON, or a pointer to a blob of it. */
  async pack(value: object): Promise<string> {
    const json = JSON.stringify(value);
    if (fitsIn(json, MAX_BODY_BYTES - 1024)) return json;
    return this.packApart(json);
  }

  async packApart(json: string, options?: { readonly cold: boolean }): Promise<string> {
    return JSON.stringify({
      project: this.project,
      packed: await this.put(deflateRawSync(json, { level: options?.cold ? 9 : 1 }), options),
    });
  }

  async unpack(body: string): Promise<unknown> {
    const value = JSON.parse(body) as { packed?: unknown } | null;
    if (typeof value?.packed !== 'string') return value;
    return JSON.parse(inflateRawSync(await this.get(value.packed)).toString());
  }
}
