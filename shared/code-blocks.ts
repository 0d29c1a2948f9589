/** Finds the files in a reply that gives them as fenced code blocks. */
import { pathProblem } from './domain/paths.js';

export interface Block {
  /** The file that it is labelled with, if any. */
  readonly path: string | undefined;
  readonly code: string;
}

const BLOCK = /^[ \t]*(`{3,})(?!`)([^\n`]*)\n([^]*?)(?:^[ \t]*\1`*[ \t]*$|(?![^]))/gm;

/** A path may be on the line above, after the fence, or in an opening comment. One that exists is preferred. */
export function blocksIn(reply: string, exists: (path: string) => boolean): Block[] {
  return [...reply.matchAll(BLOCK)].map(({ index, 2: info = '', 3: code = '' }) => {
    const above = reply.slice(0, index).trimEnd();
    const labels = [above.slice(above.lastIndexOf('\n') + 1), info, /^(#|\/\/).*/.exec(code)?.[0] ?? ''];
    const words = labels.flatMap((label) =>
      (label.match(/(?<![\w./-])[\w./-]*\w/g) ?? []).map((word) => word.replace(/^\.\//, '')).reverse(),
    );
    const path = words.find(exists) ?? words.find((word) => /\.[a-z]\w*$/.test(word) && !pathProblem(word));
    return { path, code };
  });
}
