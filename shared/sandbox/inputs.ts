/** Evidence is for the bytes that a check was given, so they must be what every one of its processes saw. */
import type { BigIntStats } from 'node:fs';
import { join, posix } from 'node:path';
import { isBuildOutput, isCache } from '../checks/generated.js';
import { foldersUpFrom } from '../checks/project.js';
import type { FileContent } from '../ports/checks.js';
import type { CheckFolder } from './folder.js';
import { pacer, readPlainFile, statsOf } from './tree.js';

export interface Disturbance {
  /** A folder's path ends with a slash. */
  readonly path: string;
  /** `touched` has its bytes now, but may have had others meanwhile. */
  readonly kind: 'changed' | 'touched';
}

/** The little that is kept of each file's stats, which are large. */
interface Stamp extends Pick<BigIntStats, 'ino' | 'size' | 'mtimeNs' | 'ctimeNs'> {
  readonly isFolder: boolean;
}

function stampOf(path: string): Stamp | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  const { ino, size, mtimeNs, ctimeNs } = stats;
  return { ino, size, mtimeNs, ctimeNs, isFolder: stats.isDirectory() };
}

/** A program can put back the bytes and the mtime, but not the ctime. */
function isUntouched(was: Stamp, is: Stamp): boolean {
  if (was.ino !== is.ino) return false;
  // A new entry moves both times of a folder. Renaming the folder moves only its ctime.
  if (was.isFolder) return was.ctimeNs === is.ctimeNs || was.mtimeNs !== is.mtimeNs;
  return was.size === is.size && was.mtimeNs === is.mtimeNs && was.ctimeNs === is.ctimeNs;
}

/** The files that were written to a check's folder, and how they stood when they were last looked at. */
export class Inputs {
  readonly #folder: CheckFolder;
  /** Folders have no bytes. Each comes before its contents, so that no link in its place is followed. */
  readonly #expected = new Map<string, Uint8Array | undefined>();
  readonly #seen = new Map<string, Stamp>();

  private constructor(folder: CheckFolder, files: readonly FileContent[]) {
    this.#folder = folder;
    for (const { path, bytes } of files.filter((file) => !isCache(file.path))) {
      const parent = posix.dirname(path);
      const parents = this.#expected.has(parent) ? [] : foldersUpFrom(parent).reverse();
      for (const each of parents) this.#expected.set(each, undefined);
      this.#expected.set(path, bytes);
    }
  }

  /** Call it once the files are written, and before anything runs. */
  static async record(folder: CheckFolder, files: readonly FileContent[]): Promise<Inputs> {
    const inputs = new Inputs(folder, files);
    for await (const [path, stats] of inputs.#scan()) if (stats) inputs.#seen.set(path, stats);
    await folder.awaitTick();
    return inputs;
  }

  /** What happened since the last look. Only files whose metadata moved are read. A change outranks a touch. */
  async findDisturbance(): Promise<Disturbance | undefined> {
    let touched: Disturbance | undefined;
    let hasMoved = false;
    for await (const [path, stats] of this.#scan()) {
      const bytes = this.#expected.get(path);
      const name = bytes ? path : `${path}/`;
      const was = this.#seen.get(path);
      if (!was || !stats || stats.isFolder !== was.isFolder) return { path: name, kind: 'changed' };
      this.#seen.set(path, stats);
      if (isUntouched(was, stats)) continue;
      if (bytes && !readPlainFile(join(this.#folder.files, path), bytes.length)?.equals(bytes))
        return { path, kind: 'changed' };
      hasMoved = true;
      // A build that writes its committed output again, byte for byte, has proved it current.
      if (!isBuildOutput(name)) touched ??= { path: name, kind: 'touched' };
    }
    if (hasMoved) await this.#folder.awaitTick();
    return touched;
  }

  async *#scan(): AsyncGenerator<[string, Stamp | undefined]> {
    const pace = pacer();
    for (const path of this.#expected.keys()) {
      await pace();
      yield [path, stampOf(`${this.#folder.files}/${path}`)];
    }
  }
}

export function describeDisturbance({ path, kind }: Disturbance): string {
  if (isBuildOutput(path)) {
    return `The check changed ${path} while it ran, so that file is out of date: run the build as a command, and keep its output.`;
  }
  const what =
    kind === 'changed'
      ? `changed ${path} while it ran`
      : `touched ${path} while it ran (rewrote it, moved it or set its attributes), and may have used other contents`;
  return `The check ${what}: tests and scripts must leave the project's files as they are, and write only new ones.`;
}
