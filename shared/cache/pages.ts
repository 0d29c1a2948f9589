import type { AgentContext } from '../agents/context.js';
import type { Saving } from '../domain/cache-use.js';
import { fetchPage, mayReach, type Page } from '../web/fetch-page.js';
import { cacheKeyOf, type Costed } from './store.js';
import { count, tallyOf } from './tally.js';

interface CachedPage extends Costed {
  readonly page: Page;
}

/** A hit must pass the address guard at every hop, as a fetch would. `saved` is set for one. */
export async function fetchThroughCache(
  address: string,
  { execution: { task, dispatch, signal }, allowHosts, cache, storage }: AgentContext,
): Promise<{ page: Page; saved?: Saving }> {
  const options = { allowHosts, signal };
  const { caching, execution_id } = dispatch;
  if (!caching?.pages) return { page: await fetchPage(address, options) };

  const key = cacheKeyOf(address);
  if (!caching.fresh) {
    const found = (await cache.find<CachedPage>('pages', key))?.value;
    const hit = found && (await mayReach(found.page.hops, options)) ? found : undefined;
    await count(storage.records, { ...task, execution_id }, 'pages', tallyOf(hit?.saving));
    if (hit) return { page: hit.page, saved: hit.saving };
  }

  const startedMs = storage.clock.now();
  const page = await fetchPage(address, options);
  const saving = { hits: 1, tokens: 0, nano_usd: 0, ms: Math.round(storage.clock.now() - startedMs) };
  const value: CachedPage = { page, saving };
  if (page.may_be_kept)
    await cache.store('pages', key, value, {
      maker: execution_id,
      task_id: task.task_id,
      awaits_gate: false,
    });
  return { page };
}
