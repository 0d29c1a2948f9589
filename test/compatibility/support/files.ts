/** The files of one version's fixtures. */
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { onTestFinished } from 'vitest';

export const FIXTURES = 'test/compatibility/fixtures';

export const FILES = {
  dataFolder: 'data-folder.zip',
  backup: 'backup.tar.gz',
  localAnswers: 'local-answers.json.gz',
  awsItems: 'aws-items.json.gz',
  awsAnswers: 'aws-answers.json.gz',
  package: 'package.zip',
};

export const pack = (value: unknown): Uint8Array => gzipSync(JSON.stringify(value), { level: 9 });
export const unpack = (path: string): any => JSON.parse(gunzipSync(readFileSync(path)).toString());

export function aFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'muster-fixture-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** What a crash at this moment would leave. SQLite makes its shared memory afresh. */
export function filesIn(folder: string): Record<string, Uint8Array> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith('-shm'))
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

export function unzipped(zip: Uint8Array): string {
  const folder = aFolder();
  for (const [path, bytes] of Object.entries(unzipSync(zip))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return folder;
}
