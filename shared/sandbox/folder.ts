import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync, type BigIntStats } from 'node:fs';
import { lstat, lutimes, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { withSourceNames } from '../checks/compiled-names.js';
import { readPlainFile, statsOf, walk } from './tree.js';

const PREFIX = 'muster-check-';
const MAX_REPORT_BYTES = 32 * 2 ** 20;
const BLOCK_BYTES = 4096;
/** The coarsest file systems count in steps of two seconds. */
const MAX_TICK_MS = 2100;
/** Longer than any check. A process id says nothing about an owner in another container. */
const ABANDONED_AFTER_MS = 3 * 60 * 60_000;

/** `rm` is several times quicker than Node on a large tree, and leaves this process's threads free. */
async function remove(root: string): Promise<void> {
  const run = (...words: string[]): Promise<unknown> =>
    promisify(execFile)('/usr/bin/env', words, { env: { PATH: '/bin:/usr/bin' } });
  await run('rm', '-rf', root).catch(async () => {
    // A check can take away its own permission to list a folder.
    await run('chmod', '-R', 'u+rwx', root);
    await run('rm', '-rf', root);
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

let processTemp: string | undefined;

/** Names a folder, not yet made, that is removed when the process ends. */
export function processTempFolder(): string {
  if (processTemp !== undefined) return processTemp;
  const folder = (processTemp = join(tmpdir(), PREFIX + randomUUID()));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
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

  /** Whether `cwd` is a real folder among the files, and no link to one elsewhere. */
  async canEnter(cwd: string): Promise<boolean> {
    const real = await realpath(join(this.files, cwd)).catch(() => '');
    return !isAbsolute(cwd) && (real + sep).startsWith(this.files + sep) && (await lstat(real)).isDirectory();
  }

  /** The project's files as they are now, with what earlier steps built and without what we compiled. */
  async list(): Promise<string[]> {
    const paths: string[] = [];
    const note = (path: string, stats: BigIntStats): void => {
      if (stats.isFile() && withSourceNames(path) === path) paths.push(path);
    };
    await walk(this.files, note, ['node_modules']);
    return paths.sort();
  }

  async size(): Promise<number> {
    let bytes = 0;
    await walk(this.root, (_, { size }) => (bytes += Math.max(BLOCK_BYTES, Number(size))));
    return bytes;
  }

  /** Reads the report and clears it for the next step. Empty if it is missing, or is no plain file. */
  async takeReport(): Promise<string> {
    const text = readPlainFile(this.report, MAX_REPORT_BYTES)?.toString() ?? '';
    await rm(this.report, { force: true }).catch(() => remove(this.report));
    return text;
  }

  /** A write in the same tick of the file system's clock as the last one would leave a ctime as it is. */
  async awaitTick(): Promise<void> {
    const now = async (): Promise<bigint | undefined> => {
      await lutimes(this.root, new Date(), new Date());
      return statsOf(this.root)?.ctimeNs;
    };
    const start = await now();
    const deadline = performance.now() + MAX_TICK_MS;
    while (performance.now() < deadline && (await now()) === start) await sleep(1);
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
