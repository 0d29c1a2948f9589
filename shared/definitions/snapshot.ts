import { forEachAtOnce } from '../concurrency.js';
import { derivedId } from '../hash.js';
import { byName, idOf, type Content, type Entry, type Kind, type Named } from './entry.js';
import type { Shelf } from './shelf.js';

/** A change rewrites one shard, and a dispatch reads one, however many agents there are. */
const AGENT_SHARDS = 32;

interface Root {
  readonly shards: Readonly<Record<string, string>>;
}

interface Shard {
  readonly entries: readonly Entry[];
}

/** Every dispatch needs all the templates, so they share a shard. */
function shardOf({ kind, name }: Named): string {
  return kind === 'template' ? kind : `${kind}-${parseInt(derivedId(name).slice(0, 4), 16) % AGENT_SHARDS}`;
}

/** All of a project's own definitions at one moment. A task pins them by `hash`, which is null if there are none. */
export class Snapshot {
  constructor(
    private readonly shelf: Shelf,
    private readonly project: string,
    readonly hash: string | null,
  ) {}

  async find(named: Named): Promise<Entry | undefined> {
    return (await this.#entriesIn(shardOf(named))).find(({ name }) => name === named.name);
  }

  async list(kind: Kind): Promise<Entry[]> {
    const shards = Object.keys(await this.#shards()).filter((shard) => shard.startsWith(kind));
    return (await Promise.all(shards.map((shard) => this.#entriesIn(shard)))).flat().sort(byName);
  }

  contentOf({ hash }: Pick<Entry, 'hash'>): Promise<Content> {
    return this.shelf.get(this.project, hash) as Promise<Content>;
  }

  /** Stores the snapshot that follows from these changes, and resolves to its hash. */
  async with(added: readonly Entry[], removed: readonly Named[]): Promise<string | null> {
    const changed = [...added, ...removed];
    const replaced = new Set(changed.map(idOf));
    const placed = added.map((entry) => ({ entry, shard: shardOf(entry) }));
    const shards = new Map(Object.entries(await this.#shards()));
    await forEachAtOnce(new Set(changed.map(shardOf)), AGENT_SHARDS, async (shard) => {
      const entries = [
        ...(await this.#entriesIn(shard)).filter((entry) => !replaced.has(idOf(entry))),
        ...placed.filter((place) => place.shard === shard).map(({ entry }) => entry),
      ];
      if (entries.length === 0) shards.delete(shard);
      else shards.set(shard, await this.shelf.put(this.project, { entries } satisfies Shard));
    });
    if (shards.size === 0) return null;
    return this.shelf.put(this.project, { shards: Object.fromEntries(shards) } satisfies Root);
  }

  async #shards(): Promise<Root['shards']> {
    return this.hash === null ? {} : ((await this.shelf.get(this.project, this.hash)) as Root).shards;
  }

  async #entriesIn(shard: string): Promise<readonly Entry[]> {
    const hash = (await this.#shards())[shard];
    return hash === undefined ? [] : ((await this.shelf.get(this.project, hash)) as Shard).entries;
  }
}
