/** Turns what was sent, or what lies in a folder, into definitions that have yet to be checked. */
import { posix } from 'node:path';
import type { Problem } from '../errors.js';
import { formatOf, readDocument, type Reading } from './document.js';
import { DEFINITION_LIMITS, KINDS, type Format, type Kind, type Named, type Source } from './entry.js';
import type { DefinitionFile } from './folder.js';

export interface Draft extends Named, Source {
  readonly file?: string | undefined;
  readonly reading: Reading;
}

const BODY_FIELDS: Readonly<Record<Kind, string>> = {
  agent: 'prompt',
  template: 'text',
  workflow: 'subtasks',
};

function unreadable(message: string): { problem: Problem } {
  return { problem: { field: '', message, line: 1, column: 1 } };
}

export function draftOf(named: Named, { source, format }: Source, file?: string): Draft {
  const { sourceBytes } = DEFINITION_LIMITS;
  const reading =
    Buffer.byteLength(source) > sourceBytes
      ? unreadable(`it has more than ${sourceBytes} bytes; shorten it`)
      : readDocument({ source, format }, BODY_FIELDS[named.kind]);
  return { kind: named.kind, name: named.name, source, format, file, reading };
}

/** `isProse` is for what is known to be Markdown or plain text. Anything else is told by how it begins. */
export function sourceOf(kind: Kind, source: string, isProse: boolean): Source {
  if (kind === 'workflow') return { source, format: formatOf(source) === 'json' ? 'json' : 'yaml' };
  const prose: Format = kind === 'agent' ? 'markdown' : 'text';
  return { source, format: isProse ? prose : formatOf(source) };
}

/** A phrase file holds many templates, by name, as the built-in ones do. */
function draftsOfPhrases(whole: Draft): Draft[] {
  const { reading } = whole;
  if ('problem' in reading) return [whole];
  const { template: limit } = DEFINITION_LIMITS.count;
  if (Object.keys(reading.fields).length > limit)
    return [{ ...whole, reading: unreadable(`it has more than ${limit} templates; remove some`) }];
  return Object.entries(reading.fields).map(([name, text]) => ({
    ...whole,
    name,
    source: String(text),
    format: 'text',
    reading: {
      fields: { text },
      locate: (fault) => reading.locate({ ...fault, path: [name], isAtKey: fault.path.length === 0 }),
    },
  }));
}

/** A file's path says what it defines: `NAME.EXT` an agent, `workflows/NAME.EXT` a workflow, and so on. `templates/*phrases.yaml` holds several. */
export function draftsOf({ path, text }: DefinitionFile): Draft[] {
  const { dir, name, ext } = posix.parse(path);
  const isProse = /^\.(md|txt)$/i.test(ext);
  const kind = KINDS.find((each) => `${each}s` === dir) ?? 'agent';
  const isPhrases = kind === 'template' && !isProse && /(^|-)phrases$/.test(name);
  const format = /^\.json$/i.test(ext) ? 'json' : 'yaml';
  const draft = draftOf(
    { kind, name },
    isProse ? sourceOf(kind, text, true) : { source: text, format },
    path,
  );
  return isPhrases ? draftsOfPhrases(draft) : [draft];
}
