import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';

/** The bytes as text, and after them whatever they inflate to. */
function opened(bytes: Buffer): string[] {
  const text = bytes.toString('latin1');
  try {
    return [text, ...opened(inflateRawSync(bytes))];
  } catch {
    return [text];
  }
}

/** All that a data folder holds, for a search. Blobs and some records are deflated, so its files alone would hide a word. */
export function storedText(dataDir: string): string {
  const files = readdirSync(dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'muster.lock')
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  const database = new DatabaseSync(join(dataDir, 'muster.db'), { readOnly: true });
  const rows = (sql: string, ...values: number[]) => database.prepare(sql).all(...values) as any[];
  const blobs = rows('SELECT first_part, last_part FROM blobs WHERE first_part IS NOT NULL').map((blob) =>
    Buffer.concat(
      rows(
        'SELECT bytes FROM blob_parts WHERE id BETWEEN ? AND ? ORDER BY id',
        blob.first_part,
        blob.last_part,
      ).map(({ bytes }) => bytes),
    ),
  );
  const records = rows('SELECT body FROM records').flatMap(({ body }) => {
    const [, deflated] = /"deflated":"([^"]+)/.exec(Buffer.from(body).toString()) ?? [];
    return deflated ? [Buffer.from(deflated, 'base64')] : [];
  });
  database.close();
  return [...files, ...blobs, ...records].flatMap(opened).join();
}
