import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { plainTextOf } from '../../../shared/text-file.js';
import { LIMITS } from '../../../shared/domain/limits.js';
import { MusterError } from '../../../shared/errors.js';
import { Spool } from '../../../shared/packages/spool.js';
import { reasonOf } from '../input/files.js';
import { count, describeBytes, shorten } from '../output/format.js';
import { readMembers, type Member } from './archive-formats.js';
import { destinationOf, leavesRoot, omit, type Entry, type LinkEntry, type Listing } from './entry.js';
import { AS_INSTALLED, IgnoreRules, installedFolderOf } from './ignore-rules.js';
import { AS_TOO_LARGE } from './size.js';

/** Git's own files, and those in which macOS keeps attributes. */
const NOT_OF_THE_PROJECT = /(^|\/)((\.git|__MACOSX)(\/|$)|(\._[^/]*|\.DS_Store)$)/;

const flaw = (name: string, what: string): Error =>
  new Error(`its entry ${JSON.stringify(shorten(name, 200))} ${what}`);

export async function listArchive(file: string): Promise<Listing> {
  try {
    return { entries: await withoutIgnored(withoutTopFolder(await unpack(file))) };
  } catch (cause) {
    throw new MusterError(
      'invalid_input',
      `Cannot use ${file}: ${reasonOf(cause).replace(/(?<=\w)[.?]$/, '')}.`,
      { cause },
    );
  }
}

async function unpack(file: string): Promise<Entry[]> {
  const spool = new Spool();
  // As in tar itself, a later entry replaces an earlier one of the same name.
  const entries = new Map<string, Entry>();
  const seen = { files: 0, folders: 0, bytes: 0 };

  await readMembers(file, {
    maxStreamBytes: 2 * LIMITS.sourceBytes,
    admit({ name, type, bytes }) {
      if (leavesRoot(name) || name.split('/').includes('..')) throw flaw(name, 'climbs out of the archive');
      if (bytes > (type === 'symlink' ? LIMITS.pathBytes : LIMITS.sourceFileBytes))
        throw flaw(name, type === 'symlink' ? 'is a link to too long a path' : `is ${AS_TOO_LARGE}`);
      if ((seen.bytes += bytes) > LIMITS.sourceBytes)
        throw flaw(name, `takes it past the limit of ${describeBytes(LIMITS.sourceBytes)} unpacked`);
      if (++seen[type === 'directory' ? 'folders' : 'files'] > LIMITS.sourceFiles)
        throw flaw(name, `takes it past the limit of ${count(LIMITS.sourceFiles, 'file')}`);
    },
    async take(member) {
      if (member.type === 'directory') return;
      const entry = await entryOf(member, spool);
      if (!NOT_OF_THE_PROJECT.test(entry.path)) entries.set(entry.path, entry);
    },
  });
  if (entries.size === 0) throw new Error('it holds no files');
  return [...entries.values()];
}

async function entryOf({ name, type, bytes, mode, target, open }: Member, spool: Spool): Promise<Entry> {
  const path = posix.normalize(name);
  if (type === 'other') return omit(path, 'not an ordinary file');
  if (type === 'file') {
    const read = await spool.add(await open()).catch((cause: unknown) => {
      throw flaw(name, `is damaged (${reasonOf(cause)})`);
    });
    return { kind: 'file', path, bytes, executable: (mode & 0o100) !== 0, tracked: false, read };
  }
  const named = target ?? (await text(await open()));
  if (type === 'symlink') return requireInside({ kind: 'link', path, target: named });
  // A hard link names its target from the archive's root.
  if (leavesRoot(named)) throw flaw(name, `links out, to ${shorten(named, 200)}`);
  return { kind: 'link', path, target: posix.relative(`/${posix.dirname(path)}`, `/${named}`) };
}

function requireInside(link: LinkEntry, name = link.path): LinkEntry {
  if (destinationOf(link) === undefined) throw flaw(name, `links out, to ${shorten(link.target, 200)}`);
  return link;
}

function withoutTopFolder(entries: readonly Entry[]): readonly Entry[] {
  const top = /^[^/]+\//.exec(entries[0]?.path ?? '')?.[0];
  if (top === undefined || !entries.every(({ path }) => path.startsWith(top))) return entries;
  return entries.map((entry) => {
    const moved = { ...entry, path: entry.path.slice(top.length) };
    return moved.kind === 'link' ? requireInside(moved, entry.path) : moved;
  });
}

async function withoutIgnored(entries: readonly Entry[]): Promise<Entry[]> {
  const rules = new IgnoreRules();
  const ruleFiles = entries.filter(({ path }) => posix.basename(path) === '.gitignore');
  for (const entry of ruleFiles.sort((a, b) => a.path.length - b.path.length)) {
    if (entry.kind === 'file')
      rules.add(entry.path.slice(0, -'.gitignore'.length), plainTextOf(await entry.read()));
  }
  return entries.map((entry) => {
    const installed = installedFolderOf(entry.path);
    if (installed) return omit(installed, AS_INSTALLED);
    // Someone chose to pack it, so unlike in a folder its absence is worth a word.
    return rules.ignores(entry.path) ? omit(entry.path, 'named in .gitignore') : entry;
  });
}
