/** Reads YAML, JSON or Markdown with front matter, and remembers where each part of it is. */
import { isMap, isNode, type Document, type YAMLError } from 'yaml';
import { excerpt } from '../domain/stored-text.js';
import { messageOf, problemsOf, type Problem } from '../errors.js';
import { quickYaml } from '../quick-yaml.js';
import type { Format, Source } from './entry.js';
import { findSlip, type Strictness } from './slips.js';

/** Something wrong with a definition. It is at the value that `path` leads to, unless it says otherwise. */
export interface Fault {
  readonly path: readonly PropertyKey[];
  readonly message: string;
  /** It is at this text within the value. */
  readonly at?: string;
  readonly isAtKey?: boolean;
}

export interface Written {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly locate: (fault: Fault) => Problem;
}

export type Reading = Written | { readonly problem: Problem };

const FRONT_MATTER = /^\s*---[ \t]*\n(?:[^]*?\n)??(?=---[ \t]*(?:\n|$))/;

const REMEDIES: Partial<Record<YAMLError['code'], string>> = {
  BAD_INDENT: 'line it up with its neighbours, and close every bracket',
  BLOCK_AS_IMPLICIT_KEY: 'put a value that holds ": " in quotes, or line it up with its neighbours',
  MISSING_CHAR: 'add what is missing',
  TAG_RESOLVE_FAILED: 'put a value that starts with "!" in quotes',
  TAB_AS_INDENT: 'indent with spaces',
};

export function formatOf(source: string): Format {
  if (FRONT_MATTER.test(source)) return 'markdown';
  return /^\s*\{/.test(source) ? 'json' : 'yaml';
}

function positionOf(source: string, offset: number): { line: number; column: number } {
  const before = source.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

/** Where the path leads or, if that is missing, where the nearest thing that should hold it is. */
function offsetOf(document: Document, path: Fault['path'], isAtKey = false): number {
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) ? parent.items.find(({ key }) => String(key) === path.at(-1)) : undefined;
  const node = isAtKey && pair ? pair.key : document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

function explain({ code, message }: YAMLError, line: string): string {
  if (code === 'MULTIPLE_DOCS')
    return 'a second document starts here; give each definition a file of its own';
  if (/^\s*(```|\/[/*])/.test(line))
    return 'this line is neither YAML nor JSON; remove it, or start it with #';
  if (line.includes('\u00a0')) return 'this line has a no-break space; type plain spaces';
  return `${excerpt(message, 200)}; ${REMEDIES[code] ?? 'check the quotes, commas and indentation here'}`;
}

/** In Markdown and plain text, what follows any front matter is the value of `bodyField`. */
export function readDocument(
  { source, format }: Source,
  bodyField: string,
  strictness: Strictness = {},
): Reading {
  const refuse = (offset: number, message: string): Reading => ({
    problem: { field: '', message, ...positionOf(source, offset) },
  });
  const hasBody = format === 'markdown' || format === 'text';
  const head = hasBody ? ((format === 'markdown' ? FRONT_MATTER.exec(source)?.[0] : '') ?? '') : source;
  if (format === 'markdown' && head === '' && /^\s*---/.test(source))
    return refuse(source.indexOf('---'), 'the front matter is not closed; end it with a line of ---');
  const body = source
    .slice(head.length)
    .replace(head === '' ? /^/ : /^---/, '')
    .trimStart();
  const bodyOffset = source.length - body.length;

  let document: Document;
  let value: unknown;
  try {
    document = quickYaml(head, { merge: true });
    const [flaw] = [...document.errors, ...document.warnings];
    if (flaw) {
      const { line } = positionOf(source, flaw.pos[0]);
      return refuse(flaw.pos[0], explain(flaw, source.split('\n')[line - 1] ?? ''));
    }
    const slip = findSlip(document, strictness);
    if (slip) return refuse(slip.offset, slip.message);
    // Aliases can make a value that holds itself, which JSON refuses.
    value = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (error) {
    return refuse(
      0,
      `it cannot be read (${excerpt(messageOf(error), 100)}); write it with less nesting, and no aliases`,
    );
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return refuse(
      offsetOf(document, []),
      `this is not a set of fields; write them as in "${bodyField}: ..."`,
    );
  if (body !== '' && bodyField in value)
    return refuse(
      offsetOf(document, [bodyField], true),
      `the text below the front matter is the ${bodyField}; remove this field`,
    );

  return {
    fields: body === '' ? { ...value } : { ...value, [bodyField]: body.trimEnd() },
    locate({ path, message, at, isAtKey }) {
      const start =
        hasBody && path[0] === bodyField && body !== '' ? bodyOffset : offsetOf(document, path, isAtKey);
      const offset = Math.max(start, at === undefined ? 0 : source.indexOf(at, start));
      const [{ field } = { field: '' }] = problemsOf({ issues: [{ path, message }] });
      return { field: excerpt(field, 200), message, ...positionOf(source, offset) };
    },
  };
}
