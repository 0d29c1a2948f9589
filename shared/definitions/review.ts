/** Checks drafts: each by itself, and then all together, against the snapshot that they would change. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BUILT_IN_ROLES } from '../agents/catalog.js';
import { AGENT_NAME } from '../agents/definition.js';
import { invalidInput, type Problem } from '../errors.js';
import { checkAgent } from './check-agent.js';
import type { Standards } from './check-fields.js';
import { checkTemplate } from './check-template.js';
import { checkWorkflow } from './check-workflow.js';
import type { Fault } from './document.js';
import { draftsOf, type Draft } from './drafts.js';
import { DEFINITION_LIMITS, idOf, KINDS, type Named } from './entry.js';
import type { DefinitionFile } from './folder.js';
import type { Snapshot } from './snapshot.js';
import type { Addition, Edit } from './store.js';
import { nearest, quoted } from './suggest.js';

/** A draft that has been checked by itself. */
export interface Candidate extends Named {
  readonly file: string | undefined;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** What it names, and the problem if that is missing. */
  readonly references: readonly (Named & { readonly missing: (message: string) => Problem })[];
  /** Absent if there are problems. */
  readonly addition?: Addition;
}

export interface Proposal {
  readonly candidates: readonly Candidate[];
  readonly removals: readonly Named[];
}

const MAX_FAULTS = 50;
const MAX_AT_ONCE = DEFINITION_LIMITS.filesAtOnce + DEFINITION_LIMITS.count.template;
const NAME_RULE = 'use 1 to 64 letters, digits, "_" or "-", starting with a letter or digit';

const CHECKS = { agent: checkAgent, template: checkTemplate, workflow: checkWorkflow };

async function review(draft: Draft, standards: Standards): Promise<Candidate> {
  const { kind, name, file, source, format, reading } = draft;
  const base = { kind, name, file, warnings: [], references: [] };
  if ('problem' in reading) return { ...base, problems: [{ ...reading.problem, file }] };

  const locate = (fault: Fault): Problem => ({ ...reading.locate(fault), file });
  const located = (faults: readonly Fault[]): Problem[] =>
    faults
      .slice(0, MAX_FAULTS)
      .map(locate)
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (!AGENT_NAME.test(name))
    return {
      ...base,
      problems: [locate({ path: [], message: `${quoted(name)} cannot be a name; ${NAME_RULE}` })],
    };

  const {
    faults,
    warnings = [],
    references = [],
    fields,
    summary,
  } = await CHECKS[kind](name, reading.fields, standards);
  const uses = references.map(idOf);
  return {
    ...base,
    problems: located(faults),
    warnings: located(warnings),
    references: references.map((to) => ({ ...to, missing: (message) => locate({ ...to, message }) })),
    ...(fields &&
      faults.length === 0 && {
        addition: { kind, name, uses, summary, content: { source, format, fields } },
      }),
  };
}

export async function reviewAll(
  sent: readonly (Draft | DefinitionFile)[],
  standards: Standards,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const each of sent) {
    for (const draft of 'path' in each ? draftsOf(each) : [each]) {
      if (candidates.push(await review(draft, standards)) > MAX_AT_ONCE)
        throw invalidInput([
          { field: 'files', message: `define more than ${MAX_AT_ONCE} things; send fewer at once` },
        ]);
      // A folder of many files must not hold up the server's other work.
      await nextTurn();
    }
  }
  return candidates;
}

/** The edit that a proposal comes to, unless there is a reason to refuse it. */
export async function acceptedEdit(proposal: Proposal, snapshot: Snapshot): Promise<Edit> {
  const problems = await problemsWith(proposal, snapshot);
  if (problems.length > 0) throw invalidInput(problems);
  return {
    additions: proposal.candidates.flatMap(({ addition }) => addition ?? []),
    removals: proposal.removals,
  };
}

/** Every reason to refuse a proposal. A removal's has the definition's id as its field. */
export async function problemsWith(
  { candidates, removals }: Proposal,
  snapshot: Snapshot,
): Promise<Problem[]> {
  const problems = candidates.flatMap((candidate) => candidate.problems);
  const proposed = new Map<string, Candidate>();
  for (const candidate of candidates) {
    const twin = proposed.get(idOf(candidate));
    const message = `${twin?.file ?? ''} defines the ${idOf(candidate)} too; keep one of the two`;
    if (twin) problems.push({ file: candidate.file, line: 1, column: 1, field: '', message });
    else proposed.set(idOf(candidate), candidate);
  }

  const removed = new Set(removals.map(idOf));
  const live = (await Promise.all(KINDS.map((kind) => snapshot.list(kind)))).flat();
  const kept = live.filter((entry) => !removed.has(idOf(entry)) && !proposed.has(idOf(entry)));
  const after: readonly Named[] = [...kept, ...proposed.values()];
  const namesOf = (kind: Named['kind']): string[] =>
    after.filter((each) => each.kind === kind).map(({ name }) => name);

  const ids = new Set(after.map(idOf));
  for (const reference of candidates.flatMap(({ references }) => references)) {
    if (ids.has(idOf(reference))) continue;
    const standard = reference.kind === 'agent' ? BUILT_IN_ROLES.keys() : [];
    const meant = nearest(reference.name, [...namesOf(reference.kind), ...standard]);
    problems.push(
      reference.missing(
        `there is no ${idOf(reference)}; ${meant ? `did you mean "${meant}"?` : 'add it first'}`,
      ),
    );
  }
  for (const user of kept) {
    for (const id of user.uses.filter((used) => !ids.has(used)))
      problems.push({ field: id, message: `is used by the ${idOf(user)}; change or remove that first` });
  }
  for (const kind of KINDS) {
    const limit = DEFINITION_LIMITS.count[kind];
    const message = `a project may have ${limit} ${kind}s of its own; remove some`;
    if (namesOf(kind).length > limit) problems.push({ field: '', message });
  }
  return problems;
}
