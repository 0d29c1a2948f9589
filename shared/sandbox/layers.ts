/**
 * A layer is a tar archive of what one install or build added to a check's folder. A check gets its own
 * unpacked copy, so nothing that it does can reach the cache.
 */
import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract, pack, type Pack } from 'tar-stream';
import { z } from 'zod';
import { parseJson } from '../json.js';
import { pacer, readPlainFile, statsOf, type TreeWriter } from './tree.js';

/** The layers of one project. */
export interface LayerStore {
  /** Throws `sandbox_unavailable` if it is not there. */
  open(key: string): Promise<Readable>;
  /** Stores all of it, or nothing. */
  save(key: string, archive: Readable): Promise<void>;
}

const mishapSchema = z.object({ reason: z.string(), output: z.string(), failsChecks: z.boolean() });

/** What went wrong while a layer was built. It stays with the layer, for each check that uses it. */
export type Mishap = z.infer<typeof mishapSchema>;

const MISHAP_ENTRY = 'mishap.json';
const MAX_FILE_BYTES = 2 ** 30;

function add(archive: Pack, header: Parameters<Pack['entry']>[0], body: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    archive.entry(header, body, (error) => (error ? reject(error) : resolve()));
  });
}

/** `paths` must come from a scan of `root`, so that none of them leads through a link. */
export function packLayer(root: string, paths: Iterable<string>, mishap?: Mishap): Readable {
  const archive = pack();
  const fill = async (): Promise<void> => {
    const pace = pacer();
    for (const name of paths) {
      const path = join(root, name);
      const stats = statsOf(path);
      const body = stats?.isFile() ? readPlainFile(path, MAX_FILE_BYTES) : undefined;
      // Python trusts its bytecode only while the source keeps its time.
      if (stats && body) await add(archive, { name, mode: Number(stats.mode), mtime: stats.mtime }, body);
      if (stats?.isSymbolicLink()) archive.entry({ name, type: 'symlink', linkname: readlinkSync(path) });
      await pace();
    }
    if (mishap) await add(archive, { name: MISHAP_ENTRY }, Buffer.from(JSON.stringify(mishap)));
    archive.finalize();
  };
  fill().catch((error: unknown) => archive.destroy(error as Error));
  return Readable.from(archive, { objectMode: false });
}

/** Unpacks any tar archive. `rename` gives each entry's path below the writer's root. */
export async function unpackLayer(
  archive: Readable,
  tree: TreeWriter,
  signal: AbortSignal,
  rename = (name: string): string => name,
): Promise<Mishap | undefined> {
  let mishap: Mishap | undefined;
  const entries = extract();
  entries.on('entry', ({ name, type, linkname, mode, mtime }, entry, next) => {
    const chunks: Buffer[] = [];
    entry.on('data', (chunk) => chunks.push(chunk as Buffer));
    // The pipeline reports it.
    entry.on('error', () => undefined);
    entry.on('end', () => {
      try {
        const body = Buffer.concat(chunks);
        if (name === MISHAP_ENTRY) mishap = mishapSchema.safeParse(parseJson(body.toString())).data;
        else if (type === 'symlink') tree.link(rename(name), linkname);
        else if (type === 'file') tree.file(rename(name), body, (mode & 0o100) !== 0, mtime);
        next();
      } catch (error) {
        next(error as Error);
      }
    });
  });
  await pipeline(archive, entries as unknown as NodeJS.WritableStream, { signal });
  return mishap;
}
