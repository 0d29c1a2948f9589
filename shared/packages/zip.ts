import { Zip, ZipDeflate } from 'fflate';
import type { FileContent } from '../ports/checks.js';
import { MANIFEST_PATH, type Manifest } from './manifest.js';

const UNIX = 3;

/** The same manifest and files give the same bytes, on any machine and in any time zone. */
export function zipPackage(manifest: Manifest, files: readonly FileContent[]): Uint8Array {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  const bytes = Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`);
  for (const file of [{ path: MANIFEST_PATH, bytes, executable: false }, ...files]) {
    const entry = new ZipDeflate(file.path);
    // ZIP stores local time, so a local date is what reads the same everywhere.
    entry.mtime = new Date(2000, 0, 1, 12);
    entry.os = UNIX;
    entry.attrs = (file.executable ? 0o100755 : 0o100644) * 2 ** 16;
    zip.add(entry);
    entry.push(file.bytes, true);
  }
  zip.end();
  return Buffer.concat(chunks);
}
