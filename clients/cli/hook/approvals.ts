/** A repository's record of the packages that its pre-commit hook accepts. It lies in .git, and is never pushed. */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { MusterError } from '../../../shared/errors.js';
import { derivedId } from '../../../shared/hash.js';
import { parseJson } from '../../../shared/json.js';
import type { Manifest } from '../../../shared/packages/manifest.js';
import { findRepository, git, type Repository } from '../git.js';

const fileSchema = z.object({ path: z.string(), sha256: z.string().nullable(), executable: z.boolean() });
const recordSchema = z.object({ version: z.literal(1), files: z.array(fileSchema) });

/** With a path from the repository's root, and no hash if it is deleted. */
export type ApprovedFile = z.infer<typeof fileSchema>;

/** Linked work trees share their hooks, so they share this too. */
async function folderOf({ root }: Repository): Promise<string> {
  return resolve(root, await git(root, ['rev-parse', '--git-common-dir']), 'muster', 'approved');
}

export function isApproved({ assurance }: Manifest): boolean {
  return assurance !== 'overridden';
}

export async function startRecord(repository: Repository): Promise<void> {
  mkdirSync(await folderOf(repository), { recursive: true });
}

/** Spares whoever uses the hook a `muster hook allow`. Any other repository is left untouched. */
export async function recordIfHooked(folder: string, manifest: Manifest): Promise<void> {
  const repository = await findRepository(folder).catch(() => undefined);
  if (repository && isApproved(manifest) && existsSync(await folderOf(repository)))
    await recordApproval(repository, manifest);
}

/** Gives the number of files that it covers. */
export async function recordApproval(
  repository: Repository,
  { files, source, files_sha256 }: Manifest,
): Promise<number> {
  const { prefix } = repository;
  const changed = new Set(source?.changes.map(({ path }) => path));
  const deleted = source?.changes.filter(({ after }) => after === null) ?? [];
  const approved: ApprovedFile[] = [
    // The reviewer judged the change. The person's own uncommitted files only came along.
    ...files
      .filter(({ path }) => !source || changed.has(path))
      .map(({ path, sha256, executable }) => ({ path: prefix + path, sha256, executable })),
    ...deleted.map(({ path }) => ({ path: prefix + path, sha256: null, executable: false })),
  ];
  const folder = await folderOf(repository);
  const file = join(folder, derivedId(prefix, files_sha256));
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, JSON.stringify({ version: 1, files: approved }));
  renameSync(file, `${file}.json`);
  return approved.length;
}

function filesIn(record: string): ApprovedFile[] {
  const { data } = recordSchema.safeParse(parseJson(readFileSync(record, 'utf8')));
  if (data) return data.files;
  throw new MusterError(
    'unreadable_data',
    `${record} is damaged, or from a later Muster. Delete it, and name its package again with: muster hook allow`,
  );
}

export async function readApprovals(repository: Repository): Promise<ApprovedFile[]> {
  const folder = await folderOf(repository);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => filesIn(join(folder, name)));
}
