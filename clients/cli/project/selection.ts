/** Decides which of a project's entries are sent, and keeps a reason for each that is not. */
import picomatch from 'picomatch';
import { LIMITS } from '../../../shared/domain/limits.js';
import { PathSet } from '../../../shared/domain/paths.js';
import { MANIFEST_PATH } from '../../../shared/packages/manifest.js';
import { byPath } from '../../sdk/source-layout.js';
import { destinationOf, type Entry, type FileEntry, type LinkEntry } from './entry.js';
import { isSecretFile, isFixture } from '../../../shared/gate/secret-files.js';
import { AS_TOO_LARGE } from './size.js';

export interface Selection {
  readonly files: readonly FileEntry[];
  /** What the person should know, each with the paths that it is about. */
  readonly notices: ReadonlyMap<string, ReadonlySet<string>>;
}

const MAX_LINK_HOPS = 40;

/** A run saves its package in the working folder, where the next run would find it. */
async function isPackage({ path, tracked, read }: FileEntry): Promise<boolean> {
  return !tracked && path.endsWith('.zip') && (await read()).includes(MANIFEST_PATH);
}

export async function select(
  entries: readonly Entry[],
  allowedSecrets: readonly string[],
): Promise<Selection> {
  const files = new Map<string, FileEntry>();
  const links = new Map<string, LinkEntry>();
  const notices = new Map<string, Set<string>>();
  const paths = new PathSet();
  const isAllowed = picomatch([...allowedSecrets], { dot: true });
  const note = (notice: string, path: string): void =>
    void notices.set(notice, (notices.get(notice) ?? new Set<string>()).add(path));

  function leaveOut(reason: string, path: string): false {
    note(`Left out, as ${reason}`, path);
    return false;
  }

  async function admit(file: FileEntry): Promise<boolean> {
    const { path } = file;
    if (file.bytes > LIMITS.sourceFileBytes) return leaveOut(AS_TOO_LARGE, path);
    if (await isPackage(file)) return leaveOut("one of Muster's packages", path);
    const isSecret = !isAllowed(path) && (await isSecretFile(file));
    if (isSecret && !isFixture(file)) return leaveOut('secret (--allow-secret GLOB sends one)', path);
    const problem = paths.add(path);
    if (problem) return leaveOut('having a name that no package can hold', problem);
    if (isSecret) note('Sent although it looks secret, as a tracked test fixture', path);
    files.set(path, file);
    return true;
  }

  for (const entry of [...entries].sort(byPath)) {
    if (entry.kind === 'file') await admit(entry);
    else if (entry.kind === 'link') links.set(entry.path, entry);
    else leaveOut(entry.reason, entry.path);
  }
  for (const link of links.values()) {
    // Only a file that is itself sent is copied, or a link would carry a secret past its name.
    const original = files.get(follow(link, links) ?? '');
    if (!original) leaveOut('a link to a folder, or to nothing that is sent', link.path);
    else if (await admit({ ...original, path: link.path }))
      note('Sent as a copy of the file that it links to', link.path);
  }
  return { files: [...files.values()], notices };
}

function follow(link: LinkEntry, links: ReadonlyMap<string, LinkEntry>, hops = 0): string | undefined {
  const destination = destinationOf(link);
  const next = links.get(destination ?? '');
  return next && hops < MAX_LINK_HOPS ? follow(next, links, hops + 1) : destination;
}
