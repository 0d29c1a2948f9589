/** Evidence is for the bytes that a check was given, so they must be what every one of its processes saw. */
import { constants, lstatSync, type BigIntStats } from 'node:fs';
import { lutimes, open } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { foldersUpFrom } from '../checks/project.js';
import type { FileContent } from '../ports/checks.js';
import type { CheckFolder } from './folder.js';

/** Asking synchronously is several times cheaper, so it is done in slices that leave the server responsive. */
const STATS_PER_TURN = 500;
/** The coarsest file systems count in steps of two seconds. */
const MAX_TICK_MS = 2100;

export interface Disturbance {
  /** A folder's path ends with a slash. */
  readonly path: string;
  /** `touched` has its bytes now, but may have had others meanwhile. */
  readonly kind: 'changed' | 'touched';
}

function statsOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch {
    // What can no longer be reached is as good as gone.
    return undefined;
  }
}

/** A program can put back the bytes and the mtime, but not the ctime. */
function isUntouched(was: BigIntStats, is: BigIntStats): boolean {
  if (was.ino !== is.ino) return false;
  // A new entry moves both times of a folder. Renaming the folder moves only its ctime.
  if (was.isDirectory()) return was.ctimeNs === is.ctimeNs || was.mtimeNs !== is.mtimeNs;
  return was.size === is.size && was.mtimeNs === is.mtimeNs && was.ctimeNs === is.ctimeNs;
}

async function holds(path: string, bytes: Uint8Array): Promise<boolean> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(path, flags).catch(() => undefined);
  try {
    const stats = await file?.stat();
    if (!file || !stats?.isFile() || stats.size !== bytes.length) return false;
    return (await file.readFile()).equals(bytes);
  } finally {
    await file?.close();
  }
}

/** The files that were written to a check's folder, and how they stood when they were last looked at. */
export class Inputs {
  readonly #folder: CheckFolder;
  /** Folders have no bytes. Each comes before its contents, so that no link in its place is followed. */
  readonly #expected = new Map<string, Uint8Array | undefined>();
  readonly #seen = new Map<string, BigIntStats>();

  private constructor(folder: CheckFolder, files: readonly FileContent[]) {
    this.#folder = folder;
    for (const { path, bytes } of files) {
      for (const parent of foldersUpFrom(posix.dirname(path)).reverse())
        this.#expected.set(parent, undefined);
      this.#expected.set(path, bytes);
    }
  }

  /** Call it once the files are written, and before anything runs. */
  static async record(folder: CheckFolder, files: readonly FileContent[]): Promise<Inputs> {
    const inputs = new Inputs(folder, files);
    for await (const [path, stats] of inputs.#scan()) if (stats) inputs.#seen.set(path, stats);
    await inputs.#awaitTick();
    return inputs;
  }

  /** What happened since the last look. Only files whose metadata moved are read. A change outranks a touch. */
  async findDisturbance(): Promise<Disturbance | undefined> {
    let touched: Disturbance | undefined;
    for await (const [path, stats] of this.#scan()) {
      const bytes = this.#expected.get(path);
      const name = bytes ? path : `${path}/`;
      const was = this.#seen.get(path);
      if (!was || !stats || stats.isDirectory() !== was.isDirectory()) return { path: name, kind: 'changed' };
      this.#seen.set(path, stats);
      if (isUntouched(was, stats)) continue;
      if (bytes && !(await holds(join(this.#folder.files, path), bytes))) return { path, kind: 'changed' };
      touched ??= { path: name, kind: 'touched' };
    }
    if (touched) await this.#awaitTick();
    return touched;
  }

  async *#scan(): AsyncGenerator<[string, BigIntStats | undefined]> {
    let count = 0;
    for (const path of this.#expected.keys()) {
      if (++count % STATS_PER_TURN === 0) await nextTurn();
      yield [path, statsOf(join(this.#folder.files, path))];
    }
  }

  /** A write in the same tick of the file system's clock as the last one would leave the ctime as it is. */
  async #awaitTick(): Promise<void> {
    const { root } = this.#folder;
    const newest = [...this.#seen.values()].reduce(
      (most, { ctimeNs }) => (ctimeNs > most ? ctimeNs : most),
      0n,
    );
    const deadline = performance.now() + MAX_TICK_MS;
    while (performance.now() < deadline) {
      await lutimes(root, new Date(), new Date());
      if ((statsOf(root)?.ctimeNs ?? 0n) > newest) return;
      await sleep(1);
    }
  }
}

export function describeDisturbance({ path, kind }: Disturbance): string {
  const what =
    kind === 'changed'
      ? `changed ${path} while it ran`
      : `touched ${path} while it ran (rewrote it, moved it or set its attributes), and may have used other contents`;
  return `The check ${what}: tests and scripts must leave the project's files as they are, and write only new ones.`;
}
