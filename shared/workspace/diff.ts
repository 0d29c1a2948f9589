/** A change to one file, for a person to read. The patch that git applies is in `packages/patch.ts`. */
import { decodeFile } from '../text-file.js';
import type { Contents } from '../core/contents.js';
import { readBytes, type FileVersion } from './files.js';

export type Diff = { diff: string; omitted: null } | { diff: null; omitted: 'binary' | 'too_large' };

const MAX_BYTES = 1024 * 1024;
/** A closer diff would take quadratic time. */
const MAX_EDITS = 2_000;
const CONTEXT_LINES = 3;

/** Shows every line of both sides, which takes no search. */
function replacement(before: string, after: string): string {
  const linesOf = (sign: string, text: string): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line);
  const [removed, added] = [linesOf('-', before), linesOf('+', after)];
  const range = ({ length }: string[]): string => `${Math.min(length, 1)},${length}`;
  return [`@@ -${range(removed)} +${range(added)} @@`, ...removed, ...added].join('\n');
}

/** A side is undefined where the file does not exist. */
export async function diffOf(
  contents: Contents,
  ...sides: [before: FileVersion | undefined, after: FileVersion | undefined]
): Promise<Diff> {
  if (sides.some((file) => file && file.bytes > MAX_BYTES)) return { diff: null, omitted: 'too_large' };
  const [before, after] = await Promise.all(
    sides.map(async (file) => (file ? decodeFile(await readBytes(contents, file))?.text : '')),
  );
  if (before === undefined || after === undefined) return { diff: null, omitted: 'binary' };
  if (before === after) return { diff: '', omitted: null };

  const { structuredPatch } = await import('diff');
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  const patch = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  const hunks = patch?.hunks.map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines].join('\n'),
  );
  return { diff: hunks?.join('\n') ?? replacement(before, after), omitted: null };
}
