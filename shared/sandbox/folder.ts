import { execFile } from 'node:child_process';
import { constants } from 'node:fs';
import { lstat, mkdir, mkdtemp, open, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { withSourceNames } from '../checks/compiled-names.js';
import { MusterError } from '../errors.js';
import type { FileContent } from '../ports/checks.js';

const PREFIX = 'muster-check-';
const MAX_REPORT_BYTES = 32 * 2 ** 20;
const BLOCK_BYTES = 4096;
const WRITES_AT_ONCE = 32;
/** Longer than any check. A process id says nothing about an owner in another container. */
const ABANDONED_AFTER_MS = 60 * 60_000;

/** Never follows a link. What vanishes on the way is left out. */
async function* walk(folder: string, skip?: string): AsyncGenerator<{ path: string; isFile: boolean }> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.name === skip) continue;
    const path = join(folder, entry.name);
    yield { path, isFile: entry.isFile() };
    if (entry.isDirectory()) yield* walk(path, skip);
  }
}

async function remove(root: string): Promise<void> {
  const attempt = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 2 });
  await attempt().catch(async () => {
    // A check can take away its own permission to list a folder.
    await promisify(execFile)('/bin/chmod', ['-R', 'u+rwx', root], { env: {} });
    await attempt();
  });
}

/** Removes the folders of processes that were killed before they could. */
export async function removeAbandonedFolders(): Promise<void> {
  const names = (await readdir(tmpdir())).filter((name) => name.startsWith(PREFIX));
  await Promise.allSettled(
    names.map(async (name) => {
      const root = join(tmpdir(), name);
      const stats = await lstat(root);
      const isOurs = stats.isDirectory() && stats.uid === process.getuid?.();
      if (isOurs && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await remove(root);
    }),
  );
}

/** The one folder that a check may write to. Once a check has run, nothing in it is trusted. */
export class CheckFolder {
  /** Holds the project's files. */
  readonly files: string;
  /** The check's home and temporary folder. */
  readonly temp: string;
  readonly report: string;

  private constructor(readonly root: string) {
    this.files = join(root, 'files');
    this.temp = join(root, 'temp');
    this.report = join(root, 'report');
  }

  /** Lends a new folder, and removes it afterwards. */
  static async use<Result>(job: (folder: CheckFolder) => Promise<Result>): Promise<Result> {
    const folder = new CheckFolder(await mkdtemp(join(await realpath(tmpdir()), PREFIX)));
    try {
      await mkdir(folder.files);
      await mkdir(folder.temp);
      // Stops Node's search for a package.json before it leaves the folder.
      await writeFile(join(folder.root, 'package.json'), '{}');
      return await job(folder);
    } finally {
      await remove(folder.root);
    }
  }

  /** Only for use before the first command runs, while the folder can hold no links. */
  async write(files: readonly FileContent[], signal: AbortSignal): Promise<void> {
    // A later file replaces an earlier one of the same path.
    const latest = [...new Map(files.map((file) => [file.path, file])).values()];
    for (let start = 0; start < latest.length; start += WRITES_AT_ONCE) {
      signal.throwIfAborted();
      const writes = latest.slice(start, start + WRITES_AT_ONCE).map((file) => this.#writeFile(file));
      // No write may still be under way when a failure removes the folder.
      await Promise.allSettled(writes);
      await Promise.all(writes);
    }
  }

  async #writeFile({ path, bytes, executable }: FileContent): Promise<void> {
    const target = resolve(this.files, path);
    if (!target.startsWith(this.files + sep)) {
      throw new MusterError('invalid_input', `The path ${path} leaves the project. Give a relative path.`);
    }
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, bytes, { mode: executable ? 0o755 : 0o644 });
  }

  /** Whether `cwd` is a real folder among the files, and no link to one elsewhere. */
  async canEnter(cwd: string): Promise<boolean> {
    const real = await realpath(join(this.files, cwd)).catch(() => '');
    return !isAbsolute(cwd) && (real + sep).startsWith(this.files + sep) && (await lstat(real)).isDirectory();
  }

  /** The project's files as they are now, with what earlier steps built and without what we compiled. */
  async list(): Promise<string[]> {
    const paths: string[] = [];
    for await (const { path, isFile } of walk(this.files, 'node_modules')) {
      const name = relative(this.files, path);
      if (isFile && withSourceNames(name) === name) paths.push(name);
    }
    return paths.sort();
  }

  async size(): Promise<number> {
    let bytes = 0;
    for await (const { path } of walk(this.root)) {
      bytes += Math.max(BLOCK_BYTES, (await lstat(path).catch(() => undefined))?.size ?? 0);
    }
    return bytes;
  }

  /** Reads the report and clears it for the next step. Empty if it is missing, or is no plain file. */
  async takeReport(): Promise<string> {
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const file = await open(this.report, flags).catch(() => undefined);
    try {
      const stats = await file?.stat();
      return file && stats?.isFile() && stats.size <= MAX_REPORT_BYTES ? await file.readFile('utf8') : '';
    } finally {
      await file?.close();
      await remove(this.report);
    }
  }

  /** Rewrites the locations in a text as the author knows them, such as `./src/index.ts`. */
  withProjectPaths(text: string): string {
    const local = text
      .replaceAll(pathToFileURL(this.root).href, this.root)
      .replaceAll(this.files, '.')
      .replaceAll(this.temp, '$TMPDIR')
      .replaceAll(this.root, '..');
    return withSourceNames(local);
  }

  toProjectPath(location: string): string {
    const path = location.startsWith('file:') ? unescape(location.slice('file://'.length)) : location;
    return withSourceNames(relative(this.files, resolve(this.files, path)));
  }
}
