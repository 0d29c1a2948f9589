import type { AgentCatalog, BuiltIns } from '../agents/catalog.js';
import { forEachAtOnce } from '../concurrency.js';
import { keys } from '../core/keys.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { Ports } from '../ports/index.js';
import type { Author, Change, Content, Entry, Named, Version } from './entry.js';
import type { Library } from './library.js';
import { hashOf } from './shelf.js';
import type { Snapshot } from './snapshot.js';

export interface Addition extends Named, Pick<Entry, 'uses' | 'summary'> {
  readonly content: Content;
}

export interface Edit {
  readonly additions: readonly Addition[];
  readonly removals: readonly Named[];
}

interface Step {
  readonly change: Change;
  readonly live: Entry | undefined;
  readonly addition?: Addition;
}

const AT_ONCE = 32;
const MAX_TRIES = 20;
const BACKOFF_MS = 20;

/** Writers in one process take turns, so that only those in different processes need try again. */
const turns = new WeakMap<Library, Map<string, Promise<unknown>>>();

const sortOf = (version: number): string => String(version).padStart(10, '0');

/**
 * One project's definitions, for the length of one request. A single record names the live snapshot, so a change of
 * any size is one compare-and-set. A version is filed in the history just before it is replaced or removed, so a crash
 * can neither lose one nor leave one there that was never live.
 */
export class ProjectDefinitions {
  readonly builtIns: BuiltIns;
  #current: Promise<Snapshot> | undefined;
  readonly agents: AgentCatalog = {
    roles: async () => (await this.#catalog()).roles(),
    list: async () => (await this.#catalog()).list(),
    get: async (name) => (await this.#catalog()).get(name),
    phrases: async () => (await this.#catalog()).phrases(),
    templates: async () => (await this.#catalog()).templates(),
  };

  constructor(
    private readonly library: Library,
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    private readonly project: string,
  ) {
    this.builtIns = library.builtIns;
  }

  /** It is read once, so that all that a request checks is true of what it then pins. */
  current(): Promise<Snapshot> {
    return (this.#current ??= this.#head().then(({ snapshot }) => snapshot));
  }

  snapshotAt(hash: string | null): Snapshot {
    return this.library.snapshot(this.project, hash);
  }

  /** Up to `limit` versions below `before`, newest first. */
  async versions(named: Named, limit: number, before = Infinity): Promise<Version[]> {
    const live = await (await this.current()).find(named);
    const first = live && live.version < before ? [live] : [];
    return [...first, ...(await this.#filed(named, limit, first[0]?.version ?? before))].slice(0, limit);
  }

  /** What an edit would come to. */
  async preview(edit: Edit): Promise<Change[]> {
    return (await this.#stepsOf(edit, await this.current())).map(({ change }) => change);
  }

  /** Makes all of an edit or none. `decide` is asked again if another writer came first, and may throw to refuse. */
  commit(decide: (snapshot: Snapshot) => Promise<Edit>, author: Author): Promise<Change[]> {
    const waiting = turns.get(this.library) ?? new Map<string, Promise<unknown>>();
    const result = (waiting.get(this.project) ?? Promise.resolve()).then(() => this.#commit(decide, author));
    const ended = result.then(
      () => undefined,
      () => undefined,
    );
    turns.set(this.library, waiting.set(this.project, ended));
    return result;
  }

  async #commit(decide: (snapshot: Snapshot) => Promise<Edit>, author: Author): Promise<Change[]> {
    const { records, clock } = this.ports;
    for (let tries = 1; tries <= MAX_TRIES; tries++) {
      this.#current = undefined;
      const { snapshot, revision } = await this.#head();
      const steps = await this.#stepsOf(await decide(snapshot), snapshot);
      const changes = steps.map(({ change }) => change);
      const needed = steps.filter(({ change }) => change.outcome !== 'unchanged');
      if (needed.length === 0) return changes;

      const body = encodeRecord({ snapshot: await this.#prepare(needed, snapshot, author) });
      if (await records.put({ ...keys.definitions(this.project), version: revision + 1, body }))
        return changes;
      // Rivals propose different snapshots, so this sets them apart, and a simulated run still replays.
      const share = parseInt(derivedId(body, tries).slice(0, 4), 16) / 0xffff;
      await clock.sleep(share * BACKOFF_MS * tries);
    }
    const message = "Too many others are changing the project's definitions. Try again.";
    throw new MusterError('unavailable', message, { retryable: true });
  }

  async #stepsOf({ additions, removals }: Edit, snapshot: Snapshot): Promise<Step[]> {
    const steps: Step[] = [];
    await forEachAtOnce(additions.entries(), AT_ONCE, async ([index, addition]) => {
      const { kind, name, content } = addition;
      const live = await snapshot.find(addition);
      const hash = hashOf(content);
      const outcome = !live ? 'created' : live.hash === hash ? 'unchanged' : 'updated';
      const last = live ?? (await this.#filed(addition, 1))[0];
      const version = (last?.version ?? 0) + Number(outcome !== 'unchanged');
      steps[index] = { change: { kind, name, version, hash, outcome }, live, addition };
    });
    for (const live of await Promise.all(removals.map((named) => snapshot.find(named)))) {
      if (!live) continue;
      const { kind, name, version, hash } = live;
      steps.push({ change: { kind, name, version, hash, outcome: 'removed' }, live });
    }
    return steps;
  }

  /** Stores all that the next snapshot needs, none of which shows until the head names it. */
  async #prepare(steps: readonly Step[], snapshot: Snapshot, author: Author): Promise<string | null> {
    const created_at = new Date(this.ports.clock.now()).toISOString();
    const created_by = { id: author.id, name: author.name };
    const added: Entry[] = [];
    const removed: Named[] = [];
    await forEachAtOnce(steps, AT_ONCE, async ({ change, live, addition }) => {
      if (live) await this.#file(live);
      if (!addition) return removed.push(change);
      const { kind, name, uses, summary, content } = addition;
      const hash = await this.library.shelf.put(this.project, content);
      return added.push({ kind, name, version: change.version, hash, created_at, created_by, uses, summary });
    });
    return snapshot.with(added, removed);
  }

  async #file({ kind, name, version, hash, created_at, created_by }: Entry): Promise<void> {
    await this.ports.records.put({
      partition: keys.versions(this.project, kind, name),
      sort: sortOf(version),
      version: 1,
      body: encodeRecord({ version, hash, created_at, created_by } satisfies Version),
    });
  }

  async #filed({ kind, name }: Named, limit: number, before = Infinity): Promise<Version[]> {
    const query = { descending: true, limit, after: before === Infinity ? undefined : sortOf(before) };
    const rows = await this.ports.records.query(keys.versions(this.project, kind, name), query);
    return rows.map(({ body }) => decodeRecord(body) as Version);
  }

  async #head(): Promise<{ snapshot: Snapshot; revision: number }> {
    const record = await this.ports.records.get(keys.definitions(this.project));
    const hash = record ? (decodeRecord(record.body) as { snapshot: string | null }).snapshot : null;
    return { snapshot: this.snapshotAt(hash), revision: record?.version ?? 0 };
  }

  async #catalog(): Promise<AgentCatalog> {
    return this.library.catalog(this.project, (await this.current()).hash);
  }
}
