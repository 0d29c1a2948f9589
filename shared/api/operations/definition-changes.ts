/** The requests that check or change definitions. Checking needs every tool, so this is loaded when first used. */
import type { z } from 'zod';
import { cleanText } from '../../decode-text.js';
import { draftOf, draftsOf, sourceOf, type Draft } from '../../definitions/drafts.js';
import {
  DEFINITION_LIMITS,
  describeChanges,
  idOf,
  KINDS,
  type Content,
  type Named,
  type Source,
} from '../../definitions/entry.js';
import { builtInNames, notFound, requireVersion } from '../../definitions/read.js';
import { acceptedEdit, problemsWith, reviewAll, type Candidate } from '../../definitions/review.js';
import { hashOf } from '../../definitions/shelf.js';
import type { Snapshot } from '../../definitions/snapshot.js';
import type { Edit } from '../../definitions/store.js';
import { describeProblems, MusterError, type Problem } from '../../errors.js';
import { finderOf } from '../../workflows/find.js';
import { readText } from '../parse.js';
import type { Caller } from '../route.js';
import type {
  pushRequestSchema,
  PushResultView,
  RemovalView,
  ValidationView,
} from '../schemas/definition.js';
import { definitionView, type DefinitionView } from '../views/definitions.js';

const MAX_WARNINGS = 100;

function check(
  sent: Parameters<typeof reviewAll>[0],
  { definitions, agents, models }: Caller,
): Promise<Candidate[]> {
  // Only a workflow asks after the others, so they are read a second time only for one.
  let drafts: Draft[] | undefined;
  const others = (): Draft[] => (drafts ??= sent.flatMap((each) => ('path' in each ? draftsOf(each) : each)));
  const skillsIn = ({ reading }: Draft): string[] =>
    'fields' in reading && Array.isArray(reading.fields.skills) ? reading.fields.skills.map(String) : [];
  return reviewAll(sent, {
    builtIns: definitions.builtIns,
    models,
    findWorkflow: (reference) => finderOf(definitions, others())(reference),
    skills: async () => [
      ...(await agents.list()).flatMap(({ skills }) => skills),
      ...others().flatMap(skillsIn),
    ],
  });
}

/** What would be stored of it. Throws as saving it would. */
export async function acceptedContent(named: Named, source: Source, caller: Caller): Promise<Content> {
  const candidates = await check([draftOf(named, source)], caller);
  const { additions } = await acceptedEdit({ candidates, removals: [] }, await caller.definitions.current());
  return additions[0]?.content ?? { ...source, fields: {} };
}

function warningsOf(candidates: readonly Candidate[]): Problem[] {
  return candidates.flatMap(({ warnings }) => warnings).slice(0, MAX_WARNINGS);
}

/** `fetch` calls any string plain text, so that type is believed only of a template that is not its JSON. */
export async function readSource({ kind }: Named, { request }: Caller): Promise<Source> {
  const type = request.headers.get('content-type') ?? '';
  const source = await readText(request, 2 * DEFINITION_LIMITS.sourceBytes, 'Shorten the definition.');
  const isPlain = kind === 'template' && /^text\/plain/i.test(type) && !/^\s*\{\s*"text"/.test(source);
  return sourceOf(kind, source, isPlain || /^text\/(x-)?markdown/i.test(type));
}

async function requireLiveVersion(
  named: Named,
  wanted: number | undefined,
  snapshot: Snapshot,
): Promise<void> {
  const live = (await snapshot.find(named))?.version ?? 0;
  if (wanted === undefined || wanted === live) return;
  const message = `The ${idOf(named)} is at version ${live}, not ${wanted}. Read it again, and redo the change.`;
  throw new MusterError('version_conflict', message);
}

export async function putDefinition(
  named: Named,
  source: Source,
  ifVersion: number | undefined,
  caller: Caller,
): Promise<DefinitionView> {
  const { definitions, key } = caller;
  const candidates = await check([draftOf(named, source)], caller);
  const [change] = await definitions.commit(async (snapshot) => {
    const edit = await acceptedEdit({ candidates, removals: [] }, snapshot);
    // A request that is sent again, because its answer was lost, finds its own change in place.
    const live = await snapshot.find(named);
    if (!edit.additions.some(({ content }) => hashOf(content) === live?.hash))
      await requireLiveVersion(named, ifVersion, snapshot);
    return edit;
  }, key);
  const saved = await requireVersion(named, change?.version ?? 0, definitions);
  return { ...(await definitionView(saved, caller)), warnings: warningsOf(candidates) };
}

/** The old text is checked as a new one would be, and becomes the next version. */
export async function restoreDefinition(
  named: Named,
  version: number,
  caller: Caller,
): Promise<DefinitionView> {
  const { content } = await requireVersion(named, version, caller.definitions);
  return putDefinition(named, content, undefined, caller);
}

export async function validateDefinition(named: Named, caller: Caller): Promise<ValidationView> {
  const candidates = await check([draftOf(named, await readSource(named, caller))], caller);
  const errors = await problemsWith({ candidates, removals: [] }, await caller.definitions.current());
  return { valid: errors.length === 0, errors, warnings: warningsOf(candidates) };
}

export async function deleteDefinition(
  named: Named,
  ifVersion: number | undefined,
  caller: Caller,
): Promise<RemovalView> {
  const { definitions, key } = caller;
  const { kind, name } = named;
  const built_in = (await builtInNames(kind, definitions.builtIns)).has(name);
  const [change] = await definitions.commit(async (snapshot) => {
    if (!(await snapshot.find(named))) {
      if (!built_in) throw notFound(named);
      throw new MusterError(
        'wrong_state',
        `The ${idOf(named)} is built in. It can be overridden, but not removed.`,
      );
    }
    await requireLiveVersion(named, ifVersion, snapshot);
    const users = await problemsWith({ candidates: [], removals: [named] }, snapshot);
    if (users.length > 0) throw new MusterError('wrong_state', describeProblems(users));
    return { additions: [], removals: [named] };
  }, key);
  return { id: `${name}@${change?.version ?? 0}`, name, built_in };
}

export async function pushDefinitions(
  { files, prune, dry_run }: z.output<typeof pushRequestSchema>,
  caller: Caller,
): Promise<PushResultView> {
  const { definitions, key } = caller;
  const candidates = await check(
    files.map(({ path, text }) => ({ path, text: cleanText(text) })),
    caller,
  );
  const pushed = new Set(candidates.map(idOf));
  const decide = async (snapshot: Snapshot): Promise<Edit> => {
    const kinds = prune === true ? KINDS : [...new Set(prune || [])];
    const live = (await Promise.all(kinds.map((kind) => snapshot.list(kind)))).flat();
    return acceptedEdit({ candidates, removals: live.filter((entry) => !pushed.has(idOf(entry))) }, snapshot);
  };
  const changes = dry_run
    ? await definitions.preview(await decide(await definitions.current()))
    : await definitions.commit(decide, key);
  return {
    id: describeChanges(dry_run ? [] : changes),
    changes: changes.map(({ kind, name, version, outcome }) => ({ kind, name, version, outcome })),
    warnings: warningsOf(candidates),
  };
}
