/** Brings an order's files to this machine, and finds what a program made of them. */
import { join, posix } from 'node:path';
import { isCache } from '../../../shared/checks/generated.js';
import { ignoredBy } from '../../../shared/checks/ignored.js';
import { Project } from '../../../shared/checks/project.js';
import { forEachAtOnce } from '../../../shared/concurrency.js';
import { pathProblem } from '../../../shared/domain/paths.js';
import { MusterError } from '../../../shared/errors.js';
import { sha256 } from '../../../shared/hash.js';
import { RUNNER_LIMITS, type OrderFile, type ProgramResult } from '../../../shared/runners/protocol.js';
import { NOT_THE_WORK } from '../../../shared/sandbox/changes.js';
import { pacer, readPlainFile, scan } from '../../../shared/sandbox/tree.js';
import type { Claim, MusterClient } from '../../sdk/index.js';

export interface FetchedFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable: boolean;
}

const BLOBS_AT_ONCE = 8;
const MAX_IGNORE_BYTES = 2 ** 20;

/** Visits each file, in no order. Each blob is fetched once. */
export async function fetchFiles(
  client: MusterClient,
  { run_id, token }: Claim,
  files: readonly OrderFile[],
  signal: AbortSignal,
  visit: (file: FetchedFile) => void,
): Promise<void> {
  const byBlob = new Map<string, OrderFile[]>();
  for (const file of files) {
    const problem = pathProblem(file.path);
    if (problem) throw new MusterError('unreadable_data', `The path ${problem}.`);
    const members = byBlob.get(file.blob);
    if (members) members.push(file);
    else byBlob.set(file.blob, [file]);
  }
  for (const blobs = [...byBlob.keys()]; blobs.length > 0;) {
    const batch = blobs.splice(0, RUNNER_LIMITS.downloadsAtOnce);
    const { downloads } = await client.createTransfers(run_id, { token, downloads: batch }, { signal });
    await forEachAtOnce(batch.entries(), BLOBS_AT_ONCE, async ([index, hash]) => {
      const blob = await client.downloadTransfer(downloads[index] ?? '', { signal });
      for (const { path, offset, executable, ...expected } of byBlob.get(hash) ?? []) {
        const bytes = blob.subarray(offset, offset + expected.bytes);
        if (sha256(bytes) !== expected.sha256)
          throw new MusterError('unreadable_data', `${path} was damaged on its way here.`);
        visit({ path, bytes, executable });
      }
    });
  }
}

function ignoreRulesIn(folder: string, paths: readonly string[]): (path: string) => boolean {
  const lists = paths
    .filter((path) => posix.basename(path) === '.gitignore')
    .map((path) => ({
      path,
      executable: false,
      bytes: readPlainFile(join(folder, path), MAX_IGNORE_BYTES) ?? Buffer.of(),
    }));
  return ignoredBy(new Project(lists));
}

/** Links are never followed, and new files that are installed, cached or ignored are left out. Throws `too_large`. */
export async function findChanges(
  folder: string,
  given: readonly OrderFile[],
): Promise<ProgramResult['changes']> {
  const before = new Map(given.map((file) => [file.path, file]));
  const after = new Map([...(await scan(folder, NOT_THE_WORK))].filter(([, stats]) => stats.isFile()));
  const isIgnored = ignoreRulesIn(folder, [...after.keys()]);
  const isScanned = (path: string): boolean => !path.split('/').some((name) => NOT_THE_WORK.includes(name));

  const changes: ProgramResult['changes'] = given
    .filter(({ path }) => !after.has(path) && isScanned(path))
    .map(({ path }) => ({ path, base64: null, executable: false }));
  const { changedFiles, changedBytes } = RUNNER_LIMITS;
  const tooMuch = (path: string): MusterError =>
    new MusterError(
      'too_large',
      `It changed more than ${changedFiles} files or ${changedBytes / 2 ** 20} MB. List output such as ${path} in .gitignore.`,
    );
  const pace = pacer();
  let room: number = changedBytes;
  for (const [path, stats] of after) {
    await pace();
    const was = before.get(path);
    if (!was && (isCache(path) || isIgnored(path))) continue;
    const bytes = readPlainFile(join(folder, path), Math.max(room, was?.bytes ?? 0));
    const executable = (stats.mode & 0o100n) !== 0n;
    if (bytes && was?.sha256 === sha256(bytes) && was.executable === executable) continue;
    if (!bytes || (room -= bytes.length) < 0) throw tooMuch(path);
    changes.push({ path, base64: bytes.toString('base64'), executable });
  }
  if (changes.length > changedFiles) throw tooMuch(changes.at(-1)?.path ?? '');
  return changes;
}
