/** The files that the scripted model writes. Each names the reply that wrote it, so no two are alike. */
import type { FileContent } from '../../../shared/ports/checks.js';

export const PATHS = ['a.mjs', 'b.mjs', 'notes.md'] as const;

/** Each check fails on files that hold its flaw. */
export const FLAWS: Readonly<Record<string, string>> = { tests: 'BUG', lint: 'MESS' };

export function draft(replyId: number, flaw = ''): string {
  return `// draft-${replyId} ${flaw}\n`;
}

/** Which drafts a text shows, in a form that can be compared. */
export function draftsIn(text: string): string {
  return [...new Set(text.match(/draft-\d+/g))].sort().join(' ');
}

/** A set of files as one text, which is the same only if every path and byte is. */
export function textOf(files: readonly Pick<FileContent, 'path' | 'bytes'>[]): string {
  return files
    .map(({ path, bytes }) => `${path}: ${Buffer.from(bytes).toString()}`)
    .sort()
    .join('\n');
}
