import { forEachAtOnce } from '../../shared/concurrency.js';
import { sha256 } from './methods.js';
import { intoBatches, intoBlobs, intoIndexes, totalBytes } from './source-layout.js';
import type { RequestOptions } from './transport.js';
import type { Upload, UploadsRequest } from './types.js';

export interface SourceFile {
  /** Relative to the project, with `/` between folders. */
  readonly path: string;
  /** Its size, by which it is grouped with others before any is read. */
  readonly bytes: number;
  readonly executable?: boolean;
  /** Called once. */
  readonly read: () => Promise<Uint8Array> | Uint8Array;
}

export interface UploadProgress {
  /** How many bytes of the files are now known to be stored, whether or not they had to be sent. */
  readonly storedBytes: number;
  readonly sentBytes: number;
  readonly sentBlobs: number;
}

export interface UploadOptions extends RequestOptions {
  readonly onProgress?: (progress: UploadProgress) => void;
}

export interface UploadedSource extends UploadProgress {
  /** For a task's `source.indexes`. */
  readonly indexes: string[];
}

interface Store {
  readonly findMissing: (request: UploadsRequest) => Promise<readonly Upload[]>;
  readonly put: (upload: Upload, content: Uint8Array<ArrayBuffer>) => Promise<unknown>;
}

interface IndexEntry {
  readonly path: string;
  readonly sha256: string;
  readonly bytes: number;
  readonly executable: boolean;
  readonly pack?: { readonly sha256: string; readonly offset: number };
}

interface HashedBlob {
  readonly sha256: string;
  readonly content: Uint8Array<ArrayBuffer>;
}

/** Two batches are held at a time, so that one is read while the other is sent. */
const BATCH = { blobs: 100, bytes: 16 * 2 ** 20 };
const BATCHES_AT_ONCE = 2;
const BLOBS_AT_ONCE = 4;

/** Hashes and sends the very bytes that were read, so a file that changes meanwhile cannot spoil the upload. */
async function readBlob(files: readonly SourceFile[]): Promise<HashedBlob & { entries: IndexEntry[] }> {
  const parts: Uint8Array[] = [];
  for (const file of files) parts.push(await file.read());
  const content = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  const placed = files.map(({ path, executable = false }, index) => {
    const part = parts[index] ?? new Uint8Array();
    content.set(part, end);
    end += part.length;
    return { path, executable, bytes: part.length, offset: end - part.length };
  });

  const hash = await sha256(content);
  const entries = placed.map(async ({ path, bytes, executable, offset }): Promise<IndexEntry> => {
    if (files.length === 1) return { path, sha256: hash, bytes, executable };
    const own = await sha256(content.subarray(offset, offset + bytes));
    return { path, sha256: own, bytes, executable, pack: { sha256: hash, offset } };
  });
  return { sha256: hash, content, entries: await Promise.all(entries) };
}

export async function upload(
  store: Store,
  files: Iterable<SourceFile>,
  { signal, onProgress }: UploadOptions,
): Promise<UploadedSource> {
  const progress = { storedBytes: 0, sentBytes: 0, sentBlobs: 0 };

  async function send(blobs: readonly HashedBlob[]): Promise<void> {
    const contents = new Map(blobs.map(({ sha256, content }) => [sha256, content]));
    const offered = [...contents].map(([sha256, { length }]) => ({ sha256, bytes: length }));
    await forEachAtOnce(await store.findMissing({ blobs: offered }), BLOBS_AT_ONCE, async (missing) => {
      const content = contents.get(missing.sha256);
      if (!content) return;
      await store.put(missing, content);
      progress.sentBytes += content.length;
      progress.sentBlobs++;
    });
  }

  const entries: IndexEntry[] = [];
  await forEachAtOnce(intoBatches(intoBlobs([...files]), BATCH), BATCHES_AT_ONCE, async (batch) => {
    const blobs: HashedBlob[] = [];
    await forEachAtOnce(batch, BLOBS_AT_ONCE, async (members) => {
      signal?.throwIfAborted();
      const blob = await readBlob(members);
      blobs.push(blob);
      entries.push(...blob.entries);
    });
    await send(blobs);
    progress.storedBytes += totalBytes(batch.flat());
    onProgress?.({ ...progress });
  });

  const indexes = await Promise.all(
    (entries.length > 0 ? intoIndexes(entries) : [[]]).map(async (members) => {
      const content = new TextEncoder().encode(JSON.stringify({ version: 1, files: members }));
      return { sha256: await sha256(content), content };
    }),
  );
  await send(indexes);
  return { ...progress, indexes: indexes.map((index) => index.sha256) };
}
