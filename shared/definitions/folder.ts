/** A folder of definitions, as the local server watches it and `muster agents push` uploads it. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../decode-text.js';
import { messageOf, MusterError } from '../errors.js';
import { DEFINITION_LIMITS } from './entry.js';

export interface DefinitionFile {
  /** Within the folder. */
  readonly path: string;
  readonly text: string;
}

export const DEFINITION_PATH =
  /^((templates\/)?[^/\\]{1,200}\.(ya?ml|json|md|txt)|workflows\/[^/\\]{1,200}\.(ya?ml|json))$/i;

export const SUBFOLDERS = ['templates', 'workflows'];

/** Editors keep their locks and drafts beside the file. */
const PASSED_OVER = /(^|\/)([.#~]|readme\.)/i;

/** UTF-16 takes twice the room. */
const MAX_FILE_BYTES = 2 * DEFINITION_LIMITS.sourceBytes;

/** Each definition file's path, and a stamp that changes when it does. Undefined if there is no such folder. */
export function scanFolder(folder: string): Map<string, string> | undefined {
  const isFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  if (!isFolder(folder)) return undefined;
  const paths = [
    ...readdirSync(folder),
    ...SUBFOLDERS.filter((inner) => isFolder(join(folder, inner))).flatMap((inner) =>
      readdirSync(join(folder, inner)).map((name) => `${inner}/${name}`),
    ),
  ];
  const stamps = new Map<string, string>();
  for (const path of paths.filter((each) => DEFINITION_PATH.test(each) && !PASSED_OVER.test(each)).sort()) {
    const stats = statSync(`${folder}/${path}`, { throwIfNoEntry: false });
    if (stats?.isFile()) stamps.set(path, `${stats.size}:${stats.mtimeMs}:${stats.ino}`);
  }
  return stamps;
}

export function readDefinitionFile(folder: string, path: string): DefinitionFile {
  const file = join(folder, path);
  try {
    if (statSync(file).size > MAX_FILE_BYTES)
      throw new Error(`it has more than ${DEFINITION_LIMITS.sourceBytes} bytes`);
    return { path, text: decodeText(readFileSync(file), file) };
  } catch (cause) {
    if (cause instanceof MusterError) throw cause;
    throw new MusterError('invalid_input', `Cannot read ${file}: ${messageOf(cause)}.`, { cause });
  }
}
