/** Reading one version of a definition, whether the project's own or a built-in, and comparing two. */
import { parse, stringify } from 'yaml';
import { BUILT_IN_ROLES, type BuiltIns } from '../agents/catalog.js';
import { agentSchema } from '../agents/definition.js';
import { MusterError } from '../errors.js';
import { workflowSchema } from '../workflows/schema.js';
import { idOf, type Content, type Kind, type Named, type Version } from './entry.js';
import type { Snapshot } from './snapshot.js';
import type { ProjectDefinitions } from './store.js';

/** `stored` is absent for a built-in. */
export interface Found extends Named {
  readonly stored: Version | undefined;
  readonly content: Content;
}

const MAX_DIFF_MS = 1_000;

export function notFound(named: Named): MusterError {
  return new MusterError('not_found', `There is no ${idOf(named)}.`);
}

export async function builtInNames(kind: Kind, builtIns: BuiltIns): Promise<ReadonlyMap<string, unknown>> {
  return kind === 'agent' ? BUILT_IN_ROLES : builtIns[`${kind}s`]();
}

async function builtInContent({ kind, name }: Named, builtIns: BuiltIns): Promise<Content | undefined> {
  if (kind === 'template') {
    const text = (await builtIns.templates()).get(name);
    return text === undefined ? undefined : { format: 'text', source: `${text}\n`, fields: { text } };
  }
  if (kind === 'workflow') {
    const source = (await builtIns.workflows()).get(name);
    return source === undefined
      ? undefined
      : { format: 'yaml', source, fields: parse(source) as Content['fields'] };
  }
  if (!BUILT_IN_ROLES.has(name)) return undefined;
  const { name: own, ...fields } = await builtIns.get(name);
  return { format: 'markdown', source: await builtIns.sourceOf(name), fields };
}

async function found(
  named: Named,
  stored: Version | undefined,
  snapshot: Snapshot,
  builtIns: BuiltIns,
): Promise<Found | undefined> {
  const content = await (stored ? snapshot.contentOf(stored) : builtInContent(named, builtIns));
  return content && { ...named, stored, content };
}

/** The version that is in force in a snapshot. */
export async function findLive(
  named: Named,
  snapshot: Snapshot,
  builtIns: BuiltIns,
): Promise<Found | undefined> {
  return found(named, await snapshot.find(named), snapshot, builtIns);
}

/** Version 0 is the built-in. */
export async function findVersion(
  named: Named,
  version: number,
  definitions: ProjectDefinitions,
): Promise<Found | undefined> {
  const [stored] = await definitions.versions(named, 1, version + 1);
  if (version > 0 && stored?.version !== version) return undefined;
  return found(named, stored, await definitions.current(), definitions.builtIns);
}

export async function requireVersion(
  named: Named,
  version: number,
  definitions: ProjectDefinitions,
): Promise<Found> {
  const result = await findVersion(named, version, definitions);
  if (result) return result;
  throw new MusterError('not_found', `There is no version ${version} of the ${idOf(named)}.`);
}

/** All that a version means, in one form, so that versions written in different formats can be compared. */
function canonical(version: Found | undefined): string {
  if (!version) return '';
  const { fields } = version.content;
  if (version.kind === 'template') return `${fields.text as string}\n`;
  if (version.kind === 'workflow') return stringify(workflowSchema.parse(fields), { lineWidth: 0 });
  const { prompt, ...definition } = agentSchema.parse(fields);
  return `---\n${stringify(definition, { lineWidth: 0 })}---\n${prompt}\n`;
}

/** A unified diff, which is empty if the two mean the same. A side that is undefined counts as empty. */
export async function compare(name: string, from: Found | undefined, to: Found | undefined): Promise<string> {
  const [before, after] = [canonical(from), canonical(to)];
  if (before === after) return '';
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const [old, current] = [from, to].map((side) =>
    side ? `${name}@${side.stored?.version ?? 0}` : '/dev/null',
  ) as [string, string];
  const options = { context: 3, timeout: MAX_DIFF_MS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(old, current, before, after, undefined, undefined, options);
  if (patch === undefined)
    throw new MusterError('too_large', 'The versions differ too much to compare. Read each by itself.');
  return patch;
}
