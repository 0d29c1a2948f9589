/**
 * The bytes of small blobs, deflated, as runs of short rows. SQLite never splits a row that would fit in one page, so
 * whole blobs of a few kilobytes would leave up to half of each page empty.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Database } from './database.js';

const PART_BYTES = 500;

export interface Parts {
  readonly first_part: number;
  readonly last_part: number;
}

export function writeParts(database: Database, bytes: Uint8Array): Parts {
  const deflated = deflateRawSync(bytes, { level: 1 });
  const [latest] = database.read<{ id: number | null }>('SELECT max(id) AS id FROM blob_parts');
  const first_part = (latest?.id ?? 0) + 1;
  let id = first_part;
  for (let start = 0; start < deflated.length; start += PART_BYTES)
    database.write(
      'INSERT INTO blob_parts VALUES (?, ?)',
      id++,
      deflated.subarray(start, start + PART_BYTES),
    );
  return { first_part, last_part: id - 1 };
}

export function readParts(database: Database, { first_part, last_part }: Parts): Uint8Array {
  const rows = database.read<{ bytes: Uint8Array }>(
    'SELECT bytes FROM blob_parts WHERE id BETWEEN ? AND ? ORDER BY id',
    first_part,
    last_part,
  );
  // A copy, since zlib's buffer is far larger than a short text, and a cache would keep all of it.
  return new Uint8Array(inflateRawSync(Buffer.concat(rows.map(({ bytes }) => bytes))));
}

export function eraseParts(database: Database, { first_part, last_part }: Parts): void {
  database.erase('DELETE FROM blob_parts WHERE id BETWEEN ? AND ?', first_part, last_part);
}
