import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { deflateSync, Zip, type ZipInputFile } from 'fflate';
import type { FileContent } from '../ports/checks.js';
import { MANIFEST_PATH, type Manifest } from './manifest.js';
import { Spool } from './spool.js';

const UNIX = 3;
const DEFLATE = 8;
/** Deflating holds the event loop, which a local server shares. */
const BYTES_PER_TURN = 1024 * 1024;
/** More than an entry's two headers and its trailer take without their names, or the ZIP's own trailer. */
const HEADER_BYTES = 128;

type AddFile = (file: FileContent) => Promise<void>;

interface Entry {
  readonly header: ZipInputFile;
  /** Where its deflated bytes lie in the spool. */
  readonly start: number;
  readonly length: number;
}

function spooled({ path, bytes, executable }: FileContent, spool: Spool): Entry {
  const header = {
    filename: path,
    size: bytes.length,
    crc: crc32(bytes),
    compression: DEFLATE,
    // ZIP stores local time, so a local date is what reads the same everywhere.
    mtime: new Date(2000, 0, 1, 12),
    os: UNIX,
    attrs: (executable ? 0o100755 : 0o100644) * 2 ** 16,
  };
  const deflated = deflateSync(bytes);
  return { header, start: spool.append(deflated), length: deflated.length };
}

function assemble(entries: readonly Entry[], spool: Spool): Uint8Array {
  const room = entries.reduce(
    (sum, { header, length }) => sum + length + HEADER_BYTES + 2 * Buffer.byteLength(header.filename),
    HEADER_BYTES,
  );
  const bytes = Buffer.alloc(room);
  let end = 0;
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    bytes.set(chunk, end);
    end += chunk.length;
  });
  for (const { header, start, length } of entries) {
    zip.add(header);
    header.ondata?.(null, spool.read(start, length), true);
  }
  zip.end();
  return bytes.subarray(0, end);
}

/**
 * Zips the files that `fill` adds, and holds nothing in memory but the ZIP itself. The same files give the
 * same ZIP, in any order, on any machine and in any time zone.
 */
export async function writePackage(
  manifest: Manifest,
  fill: (add: AddFile) => Promise<void>,
): Promise<Uint8Array> {
  const spool = new Spool();
  const entries: Entry[] = [];
  let bytesThisTurn = 0;
  try {
    await fill(async (file) => {
      entries.push(spooled(file, spool));
      if ((bytesThisTurn += file.bytes.length) < BYTES_PER_TURN) return;
      bytesThisTurn = 0;
      await nextTurn();
    });
    entries.sort((a, b) => (a.header.filename < b.header.filename ? -1 : 1));
    const bytes = Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`);
    entries.push(spooled({ path: MANIFEST_PATH, bytes, executable: false }, spool));
    return assemble(entries, spool);
  } finally {
    spool.close();
  }
}
