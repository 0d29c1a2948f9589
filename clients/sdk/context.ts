import type { ContextCondition, ContextDeletion, ContextWrite } from '../../shared/api/schemas/context.js';
import type { ContextEntry } from '../../shared/context/entry.js';
import { itemsOf, Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type { ContextCondition, ContextDeletion, ContextEntry, ContextWrite };

/** The values that agents and people share, in the project or in one task. A call that is sent again writes only once. */
export class ContextMethods extends Methods {
  listContext(query?: PageQuery, options?: RequestOptions): Promise<Page<ContextEntry>> {
    return this.transport.json('GET', ['context'], { query, ...options });
  }

  iterateContext(query?: PageQuery, options?: RequestOptions): AsyncGenerator<ContextEntry> {
    return itemsOf((cursor) => this.listContext({ ...query, cursor }, options), query?.cursor);
  }

  getContext(key: string, options?: RequestOptions): Promise<ContextEntry> {
    return this.transport.json('GET', ['context', key], { ...options });
  }

  /** Rejects with `version_conflict` if the key is not at `if_version`. */
  setContext(key: string, body: ContextWrite, options?: CreateOptions): Promise<ContextEntry> {
    return this.transport.json('PUT', ['context', key], { body, ...once(options) });
  }

  deleteContext(key: string, query?: ContextCondition, options?: CreateOptions): Promise<ContextDeletion> {
    return this.transport.json('DELETE', ['context', key], { query, ...once(options) });
  }

  listTaskContext(taskId: string, query?: PageQuery, options?: RequestOptions): Promise<Page<ContextEntry>> {
    return this.transport.json('GET', ['tasks', taskId, 'context'], { query, ...options });
  }

  iterateTaskContext(
    taskId: string,
    query?: PageQuery,
    options?: RequestOptions,
  ): AsyncGenerator<ContextEntry> {
    return itemsOf((cursor) => this.listTaskContext(taskId, { ...query, cursor }, options), query?.cursor);
  }

  getTaskContext(taskId: string, key: string, options?: RequestOptions): Promise<ContextEntry> {
    return this.transport.json('GET', ['tasks', taskId, 'context', key], { ...options });
  }

  setTaskContext(
    taskId: string,
    key: string,
    body: ContextWrite,
    options?: CreateOptions,
  ): Promise<ContextEntry> {
    return this.transport.json('PUT', ['tasks', taskId, 'context', key], { body, ...once(options) });
  }

  deleteTaskContext(
    taskId: string,
    key: string,
    query?: ContextCondition,
    options?: CreateOptions,
  ): Promise<ContextDeletion> {
    return this.transport.json('DELETE', ['tasks', taskId, 'context', key], { query, ...once(options) });
  }
}
