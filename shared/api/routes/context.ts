import { contextEntrySchema } from '../../context/entry.js';
import { ContextStore, noSuchKey, type Write } from '../../context/store.js';
import { pageQueryOf, pageView } from '../paging.js';
import { repeatableHeaders, requestKeyOf } from '../request-key.js';
import { route, type Caller, type Route } from '../route.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';
import { contextDeleteSchema, contextDeletionSchema, contextWriteSchema } from '../schemas/context.js';

async function storeOf(
  { task_id }: Partial<Record<string, string>>,
  { ports, tasks, project }: Caller,
): Promise<ContextStore> {
  if (task_id !== undefined) await tasks.require({ project, task_id });
  return new ContextStore(ports, { project, task_id });
}

function signatureOf(caller: Caller): Pick<Write, 'author' | 'request'> {
  return { author: { key_id: caller.key.id }, request: requestKeyOf(caller) };
}

function routesOf(path: '/context' | '/tasks/{task_id}/context', noun: string, whose: string): Route[] {
  return [
    route({
      method: 'get',
      path,
      name: `list${noun}`,
      summary: `List ${whose} shared context, by key`,
      query: pageQuerySchema,
      response: pageSchema(contextEntrySchema),
      handle: async ({ params, query }, caller) =>
        pageView(await (await storeOf(params, caller)).list(pageQueryOf(query))),
    }),
    route({
      method: 'get',
      path: `${path}/{key}`,
      name: `get${noun}`,
      summary: `Read a key of ${whose} shared context`,
      response: contextEntrySchema,
      async handle({ params }, caller) {
        const entry = await (await storeOf(params, caller)).read(params.key);
        if (!entry) throw noSuchKey(params.key);
        return entry;
      },
    }),
    route({
      method: 'put',
      path: `${path}/{key}`,
      name: `set${noun}`,
      summary: `Write a key of ${whose} shared context, if need be only at a given version`,
      headers: repeatableHeaders,
      body: contextWriteSchema,
      response: contextEntrySchema,
      async handle({ params, body: { value, if_version } }, caller) {
        const { key } = params;
        const store = await storeOf(params, caller);
        return { key, value, ...(await store.write({ key, value, if_version, ...signatureOf(caller) })) };
      },
    }),
    route({
      method: 'delete',
      path: `${path}/{key}`,
      name: `delete${noun}`,
      summary: `Delete a key of ${whose} shared context`,
      headers: repeatableHeaders,
      query: contextDeleteSchema,
      response: contextDeletionSchema,
      async handle({ params, query: { if_version } }, caller) {
        const { key } = params;
        await (await storeOf(params, caller)).write({ key, value: null, if_version, ...signatureOf(caller) });
        return { key, deleted: true } as const;
      },
    }),
  ];
}

export const contextRoutes: readonly Route[] = [
  ...routesOf('/tasks/{task_id}/context', 'TaskContext', "a task's"),
  ...routesOf('/context', 'Context', "the project's"),
];
