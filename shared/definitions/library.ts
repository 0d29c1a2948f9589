import { LRUCache } from 'lru-cache';
import type { AgentCatalog, BuiltIns } from '../agents/catalog.js';
import type { Blobs } from '../ports/storage.js';
import { pinnedCatalog } from './pinned-catalog.js';
import { Shelf } from './shelf.js';
import { Snapshot } from './snapshot.js';

const MAX_CATALOGS = 32;

/** Reads definitions by the hash that a task has pinned. It needs only blobs, and caches all that it reads. */
export class Library {
  readonly shelf: Shelf;
  readonly #catalogs = new LRUCache<string, AgentCatalog>({ max: MAX_CATALOGS });

  constructor(
    blobs: Blobs,
    readonly builtIns: BuiltIns,
  ) {
    this.shelf = new Shelf(blobs);
  }

  snapshot(project: string, hash: string | null): Snapshot {
    return new Snapshot(this.shelf, project, hash);
  }

  catalog(project: string, hash: string | null): AgentCatalog {
    if (hash === null) return this.builtIns;
    const key = `${project}/${hash}`;
    const catalog = this.#catalogs.get(key) ?? pinnedCatalog(this.snapshot(project, hash), this.builtIns);
    this.#catalogs.set(key, catalog);
    return catalog;
  }
}
