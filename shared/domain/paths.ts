import { LIMITS } from './limits.js';
import { excerpt } from './stored-text.js';

const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

function flawOf(path: string): string | undefined {
  if (path === '') return 'is empty; give a relative path such as src/index.js';
  if (Buffer.byteLength(path) > LIMITS.pathBytes)
    return `is longer than ${LIMITS.pathBytes} bytes; shorten it`;
  if (/^([/\\]|[A-Za-z]:)/.test(path)) return 'is absolute; give a path relative to the project';
  if (path.includes('\\')) return 'has a backslash; separate folders with /';
  if (/[\p{Cc}\p{Cs}]/u.test(path)) return 'has a control character or broken Unicode; remove it';
  const names = path.split('/');
  if (names.includes('..')) return 'climbs out of the project; remove the ".."';
  if (names.some((name) => name === '' || name === '.'))
    return 'has an empty or "." part; write it as in src/index.js';
  if (names.some((name) => Buffer.byteLength(name) > 255))
    return 'has a part longer than 255 bytes; shorten it';
  if (names.some((name) => /[. ]$/.test(name) || RESERVED_ON_WINDOWS.test(name))) {
    return 'would not unpack on Windows; avoid device names and a final dot or space';
  }
  if (names.some((name) => name.toLowerCase() === '.git')) return 'is inside .git; leave that folder out';
  if (names[0]?.toLowerCase() === '.muster')
    return 'is inside .muster, which holds the manifest; use another folder';
  return undefined;
}

/** Why a path cannot be in a package, with the remedy, or undefined if it can. */
export function pathProblem(path: string): string | undefined {
  const flaw = flawOf(path);
  return flaw && `${JSON.stringify(excerpt(path, 100))} ${flaw}`;
}

interface Entry {
  readonly spelling: string;
  /** Absent for a file. */
  readonly children: Map<string, Entry> | undefined;
}

/** Finds paths that could not be unpacked side by side on a file system that ignores case, as macOS does. */
export class PathSet {
  readonly #root = new Map<string, Entry>();

  /** Adds the path, or says why it cannot join the others. */
  add(path: string): string | undefined {
    const problem = pathProblem(path);
    if (problem) return problem;

    const names = path.split('/');
    let folder = this.#root;
    for (const [depth, name] of names.entries()) {
      const isFile = depth === names.length - 1;
      const key = name.normalize('NFC').toLowerCase();
      const known = folder.get(key);
      if (known && (known.spelling !== name || isFile || !known.children)) {
        const other = JSON.stringify([...names.slice(0, depth), known.spelling].join('/'));
        return `${JSON.stringify(path)} ${describeClash(known, name, isFile, other)}`;
      }
      const entry = known ?? { spelling: name, children: isFile ? undefined : new Map<string, Entry>() };
      folder.set(key, entry);
      folder = entry.children ?? folder;
    }
    return undefined;
  }
}

function describeClash(known: Entry, name: string, isFile: boolean, other: string): string {
  if (known.spelling !== name) return `differs only by case or Unicode form from ${other}; rename one`;
  if (isFile && !known.children) return 'is repeated; give each file once';
  return `makes ${other} both a file and a folder; rename one`;
}

const PROSE = /(\.(md|markdown|txt|text|rst|adoc|org|tex)|(^|\/)(readme|licen[cs]e|notice|changelog))$/i;
const DATA = /\.(csv|tsv|json|jsonl|ya?ml)$/i;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[jt]sconfig[^/]*\.json|requirements[^/]*\.txt|cmakelists\.txt|\.github\/.*)$/i;

/** Prose needs only review. Data must pass the tests that there are. Anything else is code, and needs tests. */
export function kindOfFile(path: string): 'prose' | 'data' | 'code' {
  if (MANIFEST.test(path)) return 'code';
  return PROSE.test(path) ? 'prose' : DATA.test(path) ? 'data' : 'code';
}
