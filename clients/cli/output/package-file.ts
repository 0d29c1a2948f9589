import { closeSync, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { MusterError } from '../../../shared/errors.js';
import { reasonOf } from '../input/files.js';

/** Finds out now, before anything is spent, whether the package could be saved there. Leaves no trace. */
export function requireWritable(out: string | undefined): void {
  if (out === undefined) return;
  try {
    const existed = existsSync(out);
    closeSync(openSync(out, existed ? 'a' : 'wx'));
    if (!existed) rmSync(out);
  } catch (cause) {
    throw new MusterError('invalid_input', `Cannot write --out ${out}: ${reasonOf(cause)}.`, { cause });
  }
}

/** Saves to `out`, or else to `NAME.zip` here, numbered if that is taken. Gives the absolute path. */
export function savePackage(zip: Uint8Array, name: string, out: string | undefined): string {
  for (let copy = 1; ; copy++) {
    const path = resolve(out ?? `${name}${copy === 1 ? '' : `-${copy}`}.zip`);
    try {
      writeFileSync(path, zip, { flag: out === undefined ? 'wx' : 'w' });
      return path;
    } catch (cause) {
      if (out === undefined && (cause as NodeJS.ErrnoException).code === 'EEXIST') continue;
      throw new MusterError('unavailable', `Cannot write ${path}: ${reasonOf(cause)}.`, { cause });
    }
  }
}
