import { changeCacheSettings } from '../../cache/settings.js';
import { shelfCount } from '../../cache/shelf.js';
import { ProjectCache } from '../../cache/store.js';
import { addTally, NO_TALLY, readTally } from '../../cache/tally.js';
import { CACHE_KINDS } from '../../domain/cache-use.js';
import { route, type Caller, type Route } from '../route.js';
import {
  cacheChangeSchema,
  cacheQuerySchema,
  cacheSchema,
  savedView,
  type CacheView,
} from '../schemas/cache.js';

function cacheOf({ ports, tasks, project }: Caller): ProjectCache {
  return new ProjectCache(ports, tasks.contents.of(project), project);
}

async function cacheView(caller: Caller): Promise<CacheView> {
  const cache = cacheOf(caller);
  const kinds = await Promise.all(
    CACHE_KINDS.map(async (kind) => {
      const [entries, tally] = await Promise.all([
        cache.list(kind),
        readTally(caller.ports.records, caller.project, kind),
      ]);
      const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
      return { kind, ...(await cache.limitsOf(kind)), entries: entries.length, bytes, ...tally };
    }),
  );
  return {
    items: kinds.map((kind) => ({ ...kind, saved: savedView(kind.saved) })),
    saved: savedView(kinds.reduce(addTally, NO_TALLY).saved),
    next_cursor: null,
  };
}

export const cacheRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/cache',
    name: 'getCache',
    summary: "Read each cache's limits, size, hits and savings",
    response: cacheSchema,
    handle: (_, caller) => cacheView(caller),
  }),
  route({
    method: 'put',
    path: '/cache',
    name: 'setCache',
    role: 'admin',
    summary: 'Turn caches on or off, or change their limits; what is not named stays',
    body: cacheChangeSchema,
    response: cacheSchema,
    async handle({ body }, caller) {
      const before = await changeCacheSettings(caller.ports.records, caller.project, body);
      const cache = cacheOf(caller);
      for (const kind of CACHE_KINDS.filter((named) => body[named])) {
        const isReshelved = shelfCount(before[kind]) !== shelfCount(await cache.limitsOf(kind));
        await cache.prune(() => isReshelved, [kind]);
      }
      return cacheView(caller);
    },
  }),
  route({
    method: 'delete',
    path: '/cache',
    name: 'clearCache',
    summary: 'Empty the caches, or one of them',
    query: cacheQuerySchema,
    response: cacheSchema,
    async handle({ query: { kind } }, caller) {
      await cacheOf(caller).prune(() => true, kind && [kind]);
      return cacheView(caller);
    },
  }),
];
