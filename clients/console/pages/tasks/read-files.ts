import { LIMITS } from '../../../../shared/domain/limits.js';
import type { TaskRequest } from '../../../sdk/index.js';
import { describeBytes, number } from '../../ui/format.js';

/** They go in one request, and Lambda takes no more than 6 MB. */
export const MAX_BYTES = 4 * 2 ** 20;
const REMEDY = 'For a whole project, use `muster run --repo`.';
/** What a version control system, a package manager or the desktop left in a folder, and its secrets. */
const NOT_THE_WORK =
  /(^|\/)(\.git|\.muster|node_modules|__pycache__|\.venv|\.DS_Store|Thumbs\.db|\.env(\.(?!example$)[\w.]+)?)(\/|$)/;

export interface Picked {
  readonly path: string;
  readonly file: File;
}

/** A folder's files are named from inside it. A file that is picked twice is kept once. */
export function pick(
  earlier: readonly Picked[],
  files: Iterable<File>,
): { picked: Picked[]; leftOut: number } {
  const byPath = new Map(earlier.map((one) => [one.path, one]));
  let leftOut = 0;
  for (const file of files) {
    const path = file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name;
    if (file.webkitRelativePath && NOT_THE_WORK.test(path)) leftOut++;
    else byPath.set(path, { path, file });
  }
  const picked = [...byPath.values()];
  const size = picked.reduce((sum, { file }) => sum + file.size, 0);
  if (picked.length > LIMITS.files)
    throw new Error(
      `That makes ${number(picked.length)} files, and the limit is ${number(LIMITS.files)}. ${REMEDY}`,
    );
  if (size > MAX_BYTES)
    throw new Error(
      `That makes ${describeBytes(size)} of files, and the limit is ${describeBytes(MAX_BYTES)}. ${REMEDY}`,
    );
  return { picked, leftOut };
}

/** Byte for byte: a byte-order mark and CRLF are kept. */
export function readFiles(picked: readonly Picked[]): Promise<NonNullable<TaskRequest['files']>> {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  return Promise.all(
    picked.map(async ({ path, file }) => {
      const content = await file.arrayBuffer().catch(() => {
        throw new Error(`${path} has changed or moved since it was picked. Pick it again.`);
      });
      try {
        return { path, content: decoder.decode(content) };
      } catch {
        throw new Error(`${path} is not UTF-8 text. Save it as UTF-8, or remove it. ${REMEDY}`);
      }
    }),
  );
}
