/** What the watched folder held when it was last stored, so that a restart neither repeats a change nor misses one. */
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { KINDS } from '../../../shared/definitions/entry.js';

const storedFileSchema = z.object({
  /** Null until it has been accepted as it now is. */
  stamp: z.string().nullable(),
  defines: z.array(z.object({ kind: z.enum(KINDS), name: z.string() })),
});

const memorySchema = z.object({
  v: z.literal(1),
  folder: z.string(),
  files: z.record(z.string(), storedFileSchema),
});

export type StoredFile = z.infer<typeof storedFileSchema>;

const pathIn = (dataDir: string): string => join(dataDir, 'watched.json');

/** It is only a cache: without it every file is sent again, and nothing is removed. */
export async function recall(dataDir: string, folder: string): Promise<Map<string, StoredFile>> {
  try {
    const memory = memorySchema.parse(JSON.parse(await readFile(pathIn(dataDir), 'utf8')));
    return new Map(memory.folder === folder ? Object.entries(memory.files) : []);
  } catch {
    return new Map();
  }
}

export async function remember(
  dataDir: string,
  folder: string,
  files: ReadonlyMap<string, StoredFile>,
): Promise<void> {
  const path = pathIn(dataDir);
  await writeFile(`${path}.new`, JSON.stringify({ v: 1, folder, files: Object.fromEntries(files) }));
  await rename(`${path}.new`, path);
}
