/** The one folder that an editor's agent may send from and save into. */
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { MusterError } from '../../../shared/errors.js';
import { reasonOf } from '../input/files.js';

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch (cause) {
    throw new MusterError('invalid_input', `Cannot use ${path}: ${reasonOf(cause)}.`, { cause });
  }
}

/** The real path of something that exists under the root, which no link may lead out of. */
export function within(root: string, path: string): string {
  // Some editors start their servers in the home folder, or in /.
  if (contains(root, realPathOf(homedir()))) {
    const remedy = "Ask the user to add --root and the project's folder to this server's arguments.";
    throw new MusterError('bad_settings', `${root} holds far more than one project. ${remedy}`);
  }
  const named = resolve(root, path);
  const real = contains(root, named) || isAbsolute(path) ? realPathOf(named) : named;
  if (contains(root, real)) return real;
  throw new MusterError('invalid_input', `${path} is outside ${root}. Give a path inside it.`);
}
