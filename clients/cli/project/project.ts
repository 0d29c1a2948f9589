/** Reads what `--repo` names, and sends it. */
import { realpathSync, statSync } from 'node:fs';
import { MusterError } from '../../../shared/errors.js';
import type { MusterClient, Source, SourceFile } from '../../sdk/index.js';
import { totalBytes } from '../../sdk/source-layout.js';
import { reasonOf } from '../input/files.js';
import { count, describeBytes, someOf } from '../output/format.js';
import { isLive, pin, say } from '../output/terminal.js';
import type { Listing } from './entry.js';
import { listFolder } from './folder.js';
import { listRevision } from './revision.js';
import { select, type Selection } from './selection.js';
import { requireWithinLimits } from './size.js';

export interface ProjectFlags {
  readonly rev?: string | undefined;
  readonly allowSecret?: readonly string[] | undefined;
}

export interface Project {
  readonly files: readonly SourceFile[];
  readonly commit: string | undefined;
  readonly notices: Selection['notices'];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (cause) {
    const remedy = /^(\w+:\/\/|\w+@[\w.-]+:)/.test(path) ? ' Clone it, and give the folder.' : '';
    throw new MusterError('invalid_input', `Cannot read --repo ${path}: ${reasonOf(cause)}.${remedy}`, {
      cause,
    });
  }
}

/** Says what it leaves out. */
export async function readProject(
  path: string,
  { rev, allowSecret = [] }: ProjectFlags = {},
): Promise<Project> {
  const isArchive = !isFolder(path);
  if (isArchive && rev !== undefined) {
    throw new MusterError('invalid_input', `--rev needs a git repository, and ${path} is a file.`);
  }
  let listing: Listing;
  if (isArchive) listing = await (await import('./archive.js')).listArchive(path);
  else if (rev === undefined) listing = await listFolder(realpathSync(path));
  else listing = await listRevision(path, rev);

  const { files, notices } = await select(listing.entries, allowSecret);
  requireWithinLimits(files);
  for (const [notice, paths] of notices) say(`${notice}: ${someOf([...paths])}`, 'yellow');
  return { files, commit: listing.commit, notices };
}

export async function sendProject(
  client: MusterClient,
  { files, commit }: Pick<Project, 'files' | 'commit'>,
  signal: AbortSignal,
): Promise<Source> {
  const size = describeBytes(totalBytes(files));
  const { indexes, sentBytes } = await client
    .uploadSource(files, {
      signal,
      onProgress({ storedBytes }) {
        if (isLive()) pin([{ text: `Uploading: ${describeBytes(storedBytes)} of ${size}` }]);
      },
    })
    .finally(() => pin([]));
  const sent = sentBytes > 0 ? `Uploaded ${describeBytes(sentBytes)}.` : 'All of it was there already.';
  say(`The project has ${count(files.length, 'file')}, ${size}. ${sent}`);
  return { indexes, commit };
}
