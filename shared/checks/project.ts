import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isObject, parseJson, tableOf, type JsonObject } from '../json.js';
import type { FileContent } from '../ports/checks.js';
import { quickYaml } from '../quick-yaml.js';

/** Something wrong with one file, worded for its author. */
export interface FileProblem {
  readonly path: string;
  readonly message: string;
}

/** Whether a path is the folder, or lies in it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

export function isDependency(path: string): boolean {
  return path.split('/').includes('node_modules');
}

/** A folder and those above it, ending with the root, which is `.`. */
export function foldersUpFrom(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/** Parsing can take hundreds of times a text's size in memory. A longer lockfile is left to its manager to judge. */
const MAX_YAML_CHARACTERS = 1_000_000;

function parseYaml(text: string): unknown {
  if (text.length > MAX_YAML_CHARACTERS) return undefined;
  const document = quickYaml(text);
  return document.errors.length === 0 ? document.toJS() : undefined;
}

/** Like a missing file, one that does not parse holds no settings. */
function tableIn(text: string, parse: (text: string) => unknown): JsonObject {
  try {
    return tableOf(parse(text));
  } catch {
    return {};
  }
}

/** A set of files, read by path. */
export class Project {
  readonly #files: ReadonlyMap<string, FileContent>;
  /** By manifest, since each word of a script may be looked up as the name of another. */
  readonly #scripts = new Map<string, unknown>();
  readonly paths: readonly string[];
  /** The paths outside `node_modules`. */
  readonly ownPaths: readonly string[];

  constructor(files: readonly FileContent[]) {
    this.#files = new Map(files.map((file) => [file.path, file]));
    this.paths = [...this.#files.keys()].sort();
    this.ownPaths = this.paths.filter((path) => !isDependency(path));
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  file(path: string): FileContent | undefined {
    return this.#files.get(path);
  }

  bytes(path: string): Uint8Array | undefined {
    return this.#files.get(path)?.bytes;
  }

  /** Empty for a missing file. */
  text(path: string): string {
    return new TextDecoder().decode(this.bytes(path));
  }

  /** Looks without decoding, which matters where every file is searched. */
  contains(path: string, text: string): boolean {
    const bytes = this.bytes(path);
    return bytes !== undefined && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(text);
  }

  /** Undefined unless the file holds a JSON object. */
  json(path: string): JsonObject | undefined {
    const value = parseJson(this.text(path));
    return isObject(value) ? value : undefined;
  }

  toml(path: string): JsonObject {
    return tableIn(this.text(path), parseToml);
  }

  yaml(path: string): JsonObject {
    return tableIn(this.text(path), parseYaml);
  }

  /** The paths at which `name` exists in a folder or above it, nearest first. */
  findUp(folder: string, name: string): string[] {
    return foldersUpFrom(folder)
      .map((parent) => posix.join(parent, name))
      .filter((path) => this.has(path));
  }

  script(manifest: string, name: string): string | undefined {
    if (!this.#scripts.has(manifest)) this.#scripts.set(manifest, this.json(manifest)?.scripts);
    const scripts = this.#scripts.get(manifest);
    const script = isObject(scripts) ? scripts[name] : undefined;
    return typeof script === 'string' ? script : undefined;
  }
}
