import { copyFileSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

const BYTES_IN_USE = `SELECT (page_count - freelist_count) * page_size AS bytes
  FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;

/** Reads a copy, with its log applied, since the owner may hold the file locked. */
function pagesInUse(path: string): number {
  const scratch = mkdtempSync(join(tmpdir(), 'muster-peers-copy-'));
  const copy = join(scratch, 'copy.db');
  try {
    for (const suffix of ['', '-wal', '-journal']) {
      if (existsSync(path + suffix)) copyFileSync(path + suffix, copy + suffix);
    }
    const database = new DatabaseSync(copy);
    const { bytes } = database.prepare(BYTES_IN_USE).get() as { bytes: number };
    database.close();
    return bytes;
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Everything in a folder: of a SQLite database the pages in use, and of any other file its size. */
export function storedBytes(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/\.db-(wal|shm|journal)$/.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name))
    .reduce((sum, path) => sum + (path.endsWith('.db') ? pagesInUse(path) : statSync(path).size), 0);
}
