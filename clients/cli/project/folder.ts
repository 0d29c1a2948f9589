/** Lists a folder as it is on disk. Its calls are synchronous, which for many small files is several times quicker. */
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { plainTextOf } from '../../../shared/text-file.js';
import { hasCode, MusterError } from '../../../shared/errors.js';
import { commitOf, findRepository, gitList, parseListing, tryGit } from '../git.js';
import { readInput, reasonOf } from '../input/files.js';
import { omit, type Entry, type Listing } from './entry.js';
import { AS_INSTALLED, IgnoreRules, installedFolderOf } from './ignore-rules.js';

const SUBMODULE_MODE = '160000';

/** The folder must be a real path. */
export async function listFolder(root: string): Promise<Listing> {
  const repository = await findRepository(root).catch((error: unknown) => {
    if (!hasCode(error, 'unavailable')) throw error;
  });
  if (repository) return { entries: await listByGit(root, ''), commit: await commitOf(root, 'HEAD') };
  try {
    return { entries: [...walk(root, '', new IgnoreRules())] };
  } catch (cause) {
    const { path = root } = cause as NodeJS.ErrnoException;
    throw new MusterError('invalid_input', `Cannot read ${path}: ${reasonOf(cause)}.`, { cause });
  }
}

function* walk(root: string, folder: string, rules: IgnoreRules): Generator<Entry> {
  const children = readdirSync(join(root, folder), { withFileTypes: true });
  if (children.some((child) => child.name === '.gitignore' && child.isFile())) {
    rules.add(folder, plainTextOf(readFileSync(join(root, folder, '.gitignore'))));
  }
  for (const child of children) {
    const path = folder + child.name + (child.isDirectory() ? '/' : '');
    if (child.name === '.git' || rules.ignores(path)) continue;
    if (installedFolderOf(path)) yield omit(path, AS_INSTALLED);
    else if (child.isDirectory()) yield* walk(root, path, rules);
    else yield* examine(root, path, { tracked: false });
  }
}

/** Neither listing compares contents, so no filter is run. */
async function listByGit(root: string, folder: string): Promise<Entry[]> {
  const cwd = join(root, folder);
  const [staged, untracked, fileMode] = await Promise.all([
    gitList(cwd, ['ls-files', '-z', '--stage']),
    gitList(cwd, ['ls-files', '-z', '--others', '--exclude-standard']),
    tryGit(cwd, ['config', '--type=bool', 'core.fileMode']),
  ]);
  const modes = new Map(staged.map(parseListing).map(({ path, words: [mode] }) => [path, mode]));
  const hasRunBits = !fileMode.output.includes('false');
  const isReal = realFolders();

  const entries: Entry[][] = [];
  for (const name of [...modes.keys(), ...untracked]) {
    const path = folder + name;
    const mode = modes.get(name);
    const installed = mode === undefined && installedFolderOf(path);
    // A tracked file's folder may since have become a link, which could lead anywhere.
    if (!isReal(dirname(join(root, path)))) continue;
    if (installed) entries.push([omit(installed, AS_INSTALLED)]);
    else if (mode === SUBMODULE_MODE || name.endsWith('/')) {
      const inner = path.replace(/\/?$/, '/');
      const isThere = isReal(resolve(root, inner)) && existsSync(join(root, inner, '.git'));
      entries.push(
        isThere ? await listByGit(root, inner) : [omit(inner, 'a submodule that is not checked out')],
      );
    } else {
      const executable = hasRunBits ? undefined : mode === '100755';
      entries.push(examine(root, path, { tracked: mode !== undefined, executable }));
    }
  }
  return entries.flat();
}

function realFolders(): (folder: string) => boolean {
  const known = new Map<string, boolean>();
  return (folder) => {
    const isReal =
      known.get(folder) ??
      (existsSync(folder) && realpathSync(folder) === folder && lstatSync(folder).isDirectory());
    known.set(folder, isReal);
    return isReal;
  };
}

function examine(root: string, path: string, known: { tracked: boolean; executable?: boolean }): Entry[] {
  const file = join(root, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats && path.includes('\uFFFD')) return [omit(path, 'having a name that is not UTF-8')];
  // A tracked file that was deleted, or that gave way to a folder.
  if (!stats || stats.isDirectory()) return [];
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(file);
    const fromLink = isAbsolute(target) ? relative(dirname(file), target) : target;
    return [{ kind: 'link', path, target: fromLink.split(sep).join('/') }];
  }
  if (!stats.isFile()) return [omit(path, 'not an ordinary file')];
  const { tracked, executable = (stats.mode & 0o100) !== 0 } = known;
  return [{ kind: 'file', path, bytes: stats.size, executable, tracked, read: () => readInput(file) }];
}
