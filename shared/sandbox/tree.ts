/**
 * Reads and writes folders that untrusted code has had a hand in, without ever following a link.
 * Synchronous calls are several times cheaper, so they are made in slices that leave the server responsive.
 */
import { closeSync, constants, fstatSync, futimesSync, lstatSync, mkdirSync, openSync } from 'node:fs';
import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync, type BigIntStats } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MusterError } from '../errors.js';

const SLICE_MS = 8;

/** Gives a function to await in a loop of synchronous work. */
export function pacer(): () => Promise<void> | undefined {
  let due = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < due) return undefined;
    return nextTurn().then(() => void (due = performance.now() + SLICE_MS));
  };
}

/** What can no longer be reached is as good as gone. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function statsOf(path: string): BigIntStats | undefined {
  return attempt(() => lstatSync(path, { bigint: true }));
}

/** Visits every file, link and folder below `root`, by its relative path. Folders named in `skipped` are left out. */
export async function walk(
  root: string,
  visit: (path: string, stats: BigIntStats) => void,
  skipped: readonly string[] = [],
): Promise<void> {
  const pace = pacer();
  const folders = statsOf(root)?.isDirectory() ? [''] : [];
  for (const folder of folders) {
    for (const name of attempt(() => readdirSync(`${root}/${folder}`)) ?? []) {
      const stats = skipped.includes(name) ? undefined : statsOf(`${root}/${folder}${name}`);
      if (stats) visit(folder + name, stats);
      if (stats?.isDirectory()) folders.push(`${folder}${name}/`);
      await pace();
    }
  }
}

export async function scan(root: string, skipped?: readonly string[]): Promise<Map<string, BigIntStats>> {
  const found = new Map<string, BigIntStats>();
  await walk(root, (path, stats) => found.set(path, stats), skipped);
  return found;
}

/** Undefined if it is missing, too large, or no plain file. */
export function readPlainFile(path: string, maxBytes: number): Buffer | undefined {
  const file = attempt(() =>
    openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  if (file === undefined) return undefined;
  try {
    const stats = fstatSync(file);
    return stats.isFile() && stats.size <= maxBytes ? readFileSync(file) : undefined;
  } finally {
    closeSync(file);
  }
}

/** Fills a folder in which no process is running. Whatever is in the way, a link above all, is replaced. */
export class TreeWriter {
  readonly #root: string;
  /** Known to be real folders. */
  readonly #folders: Set<string>;

  constructor(root: string) {
    this.#root = root;
    this.#folders = new Set([root]);
  }

  file(path: string, content: Uint8Array | string, executable = false, modified?: Date): void {
    const file = this.#create(path, (target) => openSync(target, 'wx', executable ? 0o755 : 0o644));
    try {
      writeFileSync(file, content);
      if (modified) futimesSync(file, modified, modified);
    } finally {
      closeSync(file);
    }
  }

  link(path: string, to: string): void {
    this.#create(path, (target) => symlinkSync(to, target));
  }

  #create<Result>(path: string, make: (target: string) => Result): Result {
    const target = resolve(this.#root, path);
    if (!target.startsWith(this.#root + sep)) {
      throw new MusterError('invalid_input', `The path ${path} leaves the project. Give a relative path.`);
    }
    this.#makeFolder(dirname(target));
    try {
      return make(target);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      // On a disk that ignores case, what goes may be known here by another spelling.
      if (statsOf(target)?.isDirectory()) this.#forgetFolders();
      rmSync(target, { recursive: true });
      return make(target);
    }
  }

  #makeFolder(folder: string): void {
    if (this.#folders.has(folder)) return;
    this.#makeFolder(dirname(folder));
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) rmSync(folder);
    if (!stats?.isDirectory()) mkdirSync(folder);
    this.#folders.add(folder);
  }

  #forgetFolders(): void {
    this.#folders.clear();
    this.#folders.add(this.#root);
  }
}
