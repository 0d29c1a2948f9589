/** The rules by which a project's library gains versions, and by which one of them comes to be in use. */
import { wrongState } from '../../domain/guards.js';
import { MusterError } from '../../errors.js';
import type { Ports } from '../../ports/index.js';
import { changeLearning, readLearning } from '../settings.js';
import { EXPERIENCE_LIMITS, teach, type Lesson, type Teaching } from './library.js';
import { isNoWorse } from './trial.js';
import { Versions, type Version } from './versions.js';

export interface Author {
  readonly key_id: string;
  /** Tells a repeat of a request from a new one. */
  readonly request: string | null;
}

export interface Proposal extends Teaching {
  readonly base: number | null;
  readonly parent: number | null;
  readonly note: string;
}

export interface Edit {
  readonly note: string;
  /** 0 means that no version is in use. */
  readonly if_version?: number | undefined;
  readonly change: (lessons: readonly Lesson[], version: number) => Lesson[];
}

/** The newest versions may be the steps of runs that are under way. */
const NEVER_PRUNED = 20;

const nameOf = (version: number | null): string => (version === null ? 'no library' : `version ${version}`);

function conflict(expected: number | null, found: number | null): MusterError {
  return new MusterError(
    'version_conflict',
    `This needs ${nameOf(expected)} to be in use, but the project now uses ${nameOf(found)}. Start again from that.`,
  );
}

export class Experience {
  readonly versions: Versions;

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    private readonly project: string,
  ) {
    this.versions = new Versions(ports.records, project);
  }

  async adopted(): Promise<number | null> {
    return (await readLearning(this.ports.records, this.project)).experience_version;
  }

  /** Stores a candidate. It reaches no task that does not ask for it by number. */
  async propose({ base, parent, note, ...teaching }: Proposal, author: Author): Promise<Version> {
    const earlier = await this.#madeBy(author);
    if (earlier) return earlier;
    const from = parent === null ? undefined : await this.versions.require(parent);
    if (parent !== base && from?.base !== base)
      throw wrongState(`The parent must be the base, ${nameOf(base)}, or a version with that base.`);
    return this.#add({ base, parent, origin: 'learned', note }, author, (version) =>
      teach(from?.lessons ?? [], teaching, version),
    );
  }

  /** A person's change to the version in use. It needs no trial, and is in use at once. */
  async edit({ note, if_version, change }: Edit, author: Author): Promise<Version> {
    const earlier = await this.#madeBy(author);
    const base = await this.adopted();
    if (earlier && earlier.base !== base) return earlier;
    if (if_version !== undefined && if_version !== (base ?? 0)) throw conflict(if_version || null, base);
    const lessons = await this.versions.lessonsOf(base);
    const edited =
      earlier ??
      (await this.#add({ base, parent: base, origin: 'edited', note }, author, (version) =>
        change(lessons, version),
      ));
    const found = await this.#swap(base, edited.version);
    if (found === edited.version) return edited;
    await this.versions.delete(edited.version);
    throw conflict(base, found);
  }

  async adopt(version: number): Promise<void> {
    const { origin, trial, base } = await this.versions.require(version);
    if (origin === 'learned') {
      if (!trial) throw wrongState(`Version ${version} has no held-out results, so it cannot be adopted.`);
      if (!isNoWorse(trial))
        throw wrongState(
          `Version ${version} did worse than ${nameOf(base)} on held-out problems: ${trial.after} passed against ${trial.before}, of ${trial.pairs}.`,
        );
    }
    await this.#move(base, version);
  }

  /** Goes back to the version's base, or further along the line of bases, all of which were once in use. */
  async rollBack(version: number, to?: number | null): Promise<void> {
    // Going back to none reads nothing, so it works even if a deletion crossed with the adoption.
    const base = to === null ? null : (await this.versions.require(version)).base;
    const target = to === undefined ? base : to;
    if (target !== null && !(await this.#lineOf(base)).includes(target))
      throw wrongState(
        `Version ${target} is not a kept version that came before ${version}. Roll back to one that is, or to none.`,
      );
    await this.#move(version, target);
  }

  async delete(version: number): Promise<void> {
    await this.versions.require(version);
    if ((await this.adopted()) === version)
      throw wrongState(`Version ${version} is in use. Roll it back first.`);
    await this.versions.delete(version);
  }

  async #lineOf(version: number | null): Promise<number[]> {
    const found = version === null ? undefined : await this.versions.get(version);
    return found ? [found.version, ...(await this.#lineOf(found.base))] : [];
  }

  async #move(from: number | null, to: number | null): Promise<void> {
    const found = await this.#swap(from, to);
    if (found !== to) throw conflict(from, found);
  }

  /** Compare-and-set. Resolves to the version that is then in use. */
  async #swap(from: number | null, to: number | null): Promise<number | null> {
    const { experience_version } = await changeLearning(this.ports.records, this.project, (settings) =>
      settings.experience_version === from ? { ...settings, experience_version: to } : settings,
    );
    return experience_version;
  }

  async #madeBy({ request }: Author): Promise<Version | undefined> {
    return request === null ? undefined : (await this.versions.all()).find((one) => one.request === request);
  }

  async #add(
    facts: Pick<Version, 'base' | 'parent' | 'origin' | 'note'>,
    author: Author,
    lessonsOf: (version: number) => Lesson[],
  ): Promise<Version> {
    const created_at = new Date(this.ports.clock.now()).toISOString();
    const added = await this.versions.add((version) => ({
      ...facts,
      ...author,
      created_at,
      lessons: lessonsOf(version),
    }));
    await this.#prune();
    return added;
  }

  /** The untried steps of old runs go first, and then the oldest. The version in use stays, and so does its base. */
  async #prune(): Promise<void> {
    const all = await this.versions.all();
    const excess = all.length - EXPERIENCE_LIMITS.versions;
    if (excess <= 0) return;
    const adopted = await this.adopted();
    const kept = [adopted, all.find(({ version }) => version === adopted)?.base];
    const isStep = ({ origin, trial }: Version): number => Number(origin === 'learned' && !trial);
    const spare = all
      .slice(0, -NEVER_PRUNED)
      .filter(({ version }) => !kept.includes(version))
      .sort((a, b) => isStep(b) - isStep(a));
    await Promise.all(spare.slice(0, excess).map(({ version }) => this.versions.delete(version)));
  }
}
