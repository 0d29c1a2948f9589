import type { z } from 'zod';
import type { AgentSummary } from '../../agents/catalog.js';
import { agentSchema, type AgentFields } from '../../agents/definition.js';
import { variablesOf } from '../../agents/placeholders.js';
import { byName, type Entry, type Kind, type Named, type Version } from '../../definitions/entry.js';
import { builtInNames, findLive, findVersion, type Found } from '../../definitions/read.js';
import type { Snapshot } from '../../definitions/snapshot.js';
import { hasCode } from '../../errors.js';
import { workflowSchema } from '../../workflows/schema.js';
import { pageQueryOf, pageView } from '../paging.js';
import type { Caller } from '../route.js';
import type { Page } from '../schemas/common.js';
import type { AgentView, definitionQuerySchema, TemplateView, VersionView } from '../schemas/definition.js';
import type { WorkflowView } from '../schemas/workflow.js';

export type DefinitionView = AgentView | TemplateView | WorkflowView;

export function versionView(name: string, stored: Version | undefined, isBuiltIn: boolean): VersionView {
  const { version = 0, created_at = null, created_by = null } = stored ?? {};
  const origin = !stored ? 'built_in' : isBuiltIn ? 'override' : 'project';
  return { id: `${name}@${version}`, name, version, origin, created_at, created_by };
}

function effectiveModel(agent: AgentFields, { models }: Caller): string | null {
  try {
    return agent.runner === undefined ? models.resolve(agent) : null;
  } catch (error) {
    if (hasCode(error, 'no_model')) return null;
    throw error;
  }
}

export async function definitionView(
  { kind, name, stored, content }: Found,
  caller: Caller,
): Promise<DefinitionView> {
  const { builtIns } = caller.definitions;
  const { fields, format, source } = content;
  const stamp = versionView(name, stored, (await builtInNames(kind, builtIns)).has(name));
  if (kind === 'agent') {
    const agent = agentSchema.parse(fields);
    return { ...stamp, ...agent, effective_model: effectiveModel(agent, caller), format, source };
  }
  if (kind === 'workflow') {
    const { inputs } = (await import('../../workflows/program.js')).workflowOf({ name, content });
    return { ...stamp, ...workflowSchema.parse(fields), inputs, format, source };
  }
  const variables = variablesOf((await builtIns.templates()).get(name) ?? '');
  return { ...stamp, text: fields.text as string, variables, format, source };
}

/** The live snapshot, or the one that a task has pinned. */
async function snapshotFor(task_id: string | undefined, caller: Caller): Promise<Snapshot> {
  const { definitions, tasks, project } = caller;
  if (task_id === undefined) return definitions.current();
  return definitions.snapshotAt((await tasks.require({ project, task_id })).task.definitions);
}

/** The live version, or the one that a task uses. A task may have named an earlier version of its workflow. */
export async function findInUse(
  named: Named,
  task_id: string | undefined,
  caller: Caller,
): Promise<Found | undefined> {
  const { definitions, tasks, project } = caller;
  const isAsked = named.kind === 'workflow' && task_id !== undefined;
  const run = isAsked ? (await tasks.require({ project, task_id })).task.workflow : undefined;
  if (run?.name === named.name) return findVersion(named, run.version, definitions);
  return findLive(named, await snapshotFor(task_id, caller), definitions.builtIns);
}

async function builtInSummary(named: Named, { definitions }: Caller): Promise<Entry['summary']> {
  if (named.kind === 'template') return undefined;
  const found = await findLive(named, definitions.snapshotAt(null), definitions.builtIns);
  const { role, description, skills } = (found?.content.fields ?? {}) as AgentSummary;
  return { role, description, skills };
}

/** By name, with the built-ins among the project's own. */
export async function listDefinitions(
  kind: Kind,
  query: z.output<typeof definitionQuerySchema>,
  caller: Caller,
): Promise<Page<VersionView>> {
  const { builtIns } = caller.definitions;
  const standard = await builtInNames(kind, builtIns);
  const views = new Map<string, VersionView>();
  for (const name of standard.keys())
    views.set(name, {
      ...versionView(name, undefined, true),
      ...(await builtInSummary({ kind, name }, caller)),
    });
  const snapshot = await snapshotFor(query.task_id, caller);
  for (const entry of await snapshot.list(kind))
    views.set(entry.name, { ...versionView(entry.name, entry, standard.has(entry.name)), ...entry.summary });

  const { after = '', limit } = pageQueryOf(query);
  const isWanted = ({ origin }: VersionView): boolean =>
    query.origin === 'own' ? origin !== 'built_in' : origin === (query.origin ?? origin);
  const rest = [...views.values()].filter((view) => view.name > after && isWanted(view)).sort(byName);
  const withModel = async (view: VersionView): Promise<VersionView> => {
    const found = kind === 'agent' && (await findLive({ kind, name: view.name }, snapshot, builtIns));
    return {
      ...view,
      ...(found && { effective_model: effectiveModel(found.content.fields as AgentFields, caller) }),
    };
  };
  return pageView({
    items: await Promise.all(rest.slice(0, limit).map(withModel)),
    next: rest.length > limit ? (rest[limit - 1]?.name ?? null) : null,
  });
}
