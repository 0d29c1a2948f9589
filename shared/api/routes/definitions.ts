import type { z } from 'zod';
import { agentSchema } from '../../agents/definition.js';
import { idOf, templateSchema, type Kind, type Named } from '../../definitions/entry.js';
import { builtInNames, compare, findVersion, notFound, requireVersion } from '../../definitions/read.js';
import { MusterError } from '../../errors.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { pageQuerySchema, pageSchema, type Page } from '../schemas/common.js';
import {
  agentSummarySchema,
  agentViewSchema,
  conditionQuerySchema,
  definitionQuerySchema,
  diffQuerySchema,
  diffSchema,
  pinQuerySchema,
  pushRequestSchema,
  pushResultSchema,
  removalSchema,
  restoreRequestSchema,
  templateViewSchema,
  validationSchema,
  versionSchema,
  type DiffView,
  type VersionView,
} from '../schemas/definition.js';
import { definitionView, findInUse, listDefinitions, versionView } from '../views/definitions.js';

const changes = () => import('../operations/definition-changes.js');

/** A built-in ends the list, as version 0. */
async function listVersions(
  named: Named,
  query: z.output<typeof pageQuerySchema>,
  { definitions }: Caller,
): Promise<Page<VersionView>> {
  const { after = '', limit } = pageQueryOf(query);
  const isBuiltIn = (await builtInNames(named.kind, definitions.builtIns)).has(named.name);
  const stored = await definitions.versions(
    named,
    limit + 1,
    /^\d{1,10}$/.test(after) ? Number(after) : Infinity,
  );
  const all = [...stored, ...(isBuiltIn ? [undefined] : [])].map((each) =>
    versionView(named.name, each, isBuiltIn),
  );
  if (all.length === 0) throw notFound(named);
  return pageView({
    items: all.slice(0, limit),
    next: all.length > limit ? String(all[limit - 1]?.version) : null,
  });
}

async function diff(
  named: Named,
  query: z.output<typeof diffQuerySchema>,
  { definitions }: Caller,
): Promise<DiffView> {
  const to = query.to ?? (await definitions.versions(named, 1))[0]?.version ?? 0;
  const from = query.from ?? Math.max(0, to - 1);
  const after = await requireVersion(named, to, definitions);
  // With no built-in, what came before the first version is nothing.
  const before = await (from === 0 ? findVersion : requireVersion)(named, from, definitions);
  return { from, to, diff: await compare(named.name, before, after) };
}

/** Agents, templates and workflows are managed alike. */
export function routesOf(
  kind: Kind,
  noun: string,
  schemas: Record<'written' | 'view' | 'summary', z.ZodType>,
): Route[] {
  const path = `/${kind}s/{name}` as const;
  const { written, view, summary } = schemas;
  return [
    route({
      method: 'get',
      path: `/${kind}s`,
      name: `list${noun}s`,
      summary: `List the ${kind}s by name, the built-in ones too`,
      query: definitionQuerySchema,
      response: pageSchema(summary),
      handle: ({ query }, caller) => listDefinitions(kind, query, caller),
    }),
    route({
      method: 'get',
      path,
      name: `get${noun}`,
      summary: `Read the live version of one ${kind}, or the one that a task uses`,
      query: pinQuerySchema,
      response: view,
      async handle({ params: { name }, query }, caller) {
        const found = await findInUse({ kind, name }, query.task_id, caller);
        if (!found) throw notFound({ kind, name });
        return definitionView(found, caller);
      },
    }),
    route({
      method: 'put',
      path,
      name: `put${noun}`,
      summary: `Add or change one ${kind}, or override a built-in, for the tasks that start from now on`,
      role: 'admin',
      query: conditionQuerySchema,
      document: written,
      response: view,
      async handle({ params: { name }, query }, caller) {
        const { putDefinition, readSource } = await changes();
        return putDefinition(
          { kind, name },
          await readSource({ kind, name }, caller),
          query.if_version,
          caller,
        );
      },
    }),
    route({
      method: 'post',
      path: `${path}/validate`,
      name: `validate${noun}`,
      summary: `Check one ${kind} as saving it would, and store nothing`,
      isUnaudited: true,
      document: written,
      response: validationSchema,
      handle: async ({ params: { name } }, caller) =>
        (await changes()).validateDefinition({ kind, name }, caller),
    }),
    route({
      method: 'get',
      path: `${path}/versions`,
      name: `list${noun}Versions`,
      summary: `List the versions of one ${kind}, newest first, even after its removal`,
      query: pageQuerySchema,
      response: pageSchema(versionSchema),
      handle: ({ params: { name }, query }, caller) => listVersions({ kind, name }, query, caller),
    }),
    route({
      method: 'get',
      path: `${path}/versions/{version}`,
      name: `get${noun}Version`,
      summary: `Read one version of one ${kind}; 0 is the built-in`,
      response: view,
      async handle({ params: { name, version } }, caller) {
        if (!/^\d{1,9}$/.test(version))
          throw new MusterError(
            'not_found',
            `The versions of the ${idOf({ kind, name })} are whole numbers.`,
          );
        return definitionView(
          await requireVersion({ kind, name }, Number(version), caller.definitions),
          caller,
        );
      },
    }),
    route({
      method: 'get',
      path: `${path}/diff`,
      name: `diff${noun}`,
      summary: `Compare two versions of one ${kind}`,
      query: diffQuerySchema,
      response: diffSchema,
      handle: ({ params: { name }, query }, caller) => diff({ kind, name }, query, caller),
    }),
    route({
      method: 'post',
      path: `${path}/restore`,
      name: `restore${noun}`,
      summary: `Make an earlier version of one ${kind} live again, as a new version`,
      role: 'admin',
      body: restoreRequestSchema,
      response: view,
      handle: async ({ params: { name }, body }, caller) =>
        (await changes()).restoreDefinition({ kind, name }, body.version, caller),
    }),
    route({
      method: 'delete',
      path,
      name: `delete${noun}`,
      summary: `Remove one ${kind} of the project's own, or go back to the built-in`,
      role: 'admin',
      query: conditionQuerySchema,
      response: removalSchema,
      handle: async ({ params: { name }, query }, caller) =>
        (await changes()).deleteDefinition({ kind, name }, query.if_version, caller),
    }),
  ];
}

export const definitionRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/definitions',
    name: 'pushDefinitions',
    summary: 'Store a folder of agents, templates and workflows: all of it, or nothing',
    role: 'admin',
    body: pushRequestSchema,
    response: pushResultSchema,
    handle: async ({ body }, caller) => (await changes()).pushDefinitions(body, caller),
  }),
  ...routesOf('agent', 'Agent', { written: agentSchema, view: agentViewSchema, summary: agentSummarySchema }),
  ...routesOf('template', 'Template', {
    written: templateSchema,
    view: templateViewSchema,
    summary: versionSchema,
  }),
];
