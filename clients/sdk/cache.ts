import type { CacheChange, CacheQuery, CacheView, Saved } from '../../shared/api/schemas/cache.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { CacheChange, CacheQuery, CacheView as Cache, Saved };

/** The project's caches of subtasks, pages and model responses. */
export class CacheMethods extends Methods {
  getCache(options?: RequestOptions): Promise<CacheView> {
    return this.transport.json('GET', ['cache'], { ...options });
  }

  /** What is not named stays as it is. */
  setCache(body: CacheChange, options?: RequestOptions): Promise<CacheView> {
    return this.transport.json('PUT', ['cache'], { body, ...options });
  }

  clearCache(query?: CacheQuery, options?: RequestOptions): Promise<CacheView> {
    return this.transport.json('DELETE', ['cache'], { query, ...options });
  }
}
