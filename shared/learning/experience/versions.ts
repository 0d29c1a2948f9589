/** A project's versions of its library. A version's lessons never change, so a task can pin it by its number. */
import { keys } from '../../core/keys.js';
import { readPage, type Page, type PageQuery } from '../../core/pages.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import { wrongState } from '../../domain/guards.js';
import { MusterError } from '../../errors.js';
import { MAX_BODY_BYTES, type RecordKey, type Records, type StoredRecord } from '../../ports/storage.js';
import type { Lesson } from './library.js';
import type { Trial } from './trial.js';

export interface Version {
  readonly version: number;
  /** The version that was in use when this one's line began. It is measured against that, and replaces only that. */
  readonly base: number | null;
  /** The version that it was made from: its base, or an earlier step of the same run. */
  readonly parent: number | null;
  readonly origin: 'learned' | 'edited';
  readonly note: string;
  readonly lessons: Lesson[];
  readonly trial: (Trial & { readonly at: string }) | null;
  readonly key_id: string;
  readonly created_at: string;
  /** A hash of the Idempotency-Key that made it. */
  readonly request: string | null;
}

/** A record's own version says how far it has come, so that each of these writes can happen once. */
const WRITE = { made: 1, tried: 2 } as const;
const TRIAL_BYTES = 300;

const sortOf = (version: number): string => String(version).padStart(16, '0');
const versionIn = ({ body }: StoredRecord): Version => (decodeRecord(body) as { library: Version }).library;

export class Versions {
  readonly #partition: string;
  readonly #counter: RecordKey;

  constructor(
    private readonly records: Records,
    project: string,
  ) {
    this.#partition = keys.learning(project, 'experience');
    this.#counter = { partition: keys.learning(project), sort: 'experience' };
  }

  async get(version: number): Promise<Version | undefined> {
    const record = await this.records.get(this.#keyOf(version));
    return record && versionIn(record);
  }

  async require(version: number): Promise<Version> {
    const found = await this.get(version);
    if (found) return found;
    throw new MusterError('not_found', `The library of experience has no version ${version}.`);
  }

  /** Null stands for no library at all. */
  async lessonsOf(version: number | null): Promise<Lesson[]> {
    return version === null ? [] : (await this.require(version)).lessons;
  }

  /** The newest first. */
  page(query: PageQuery): Promise<Page<Version>> {
    return readPage(this.records, this.#partition, query, versionIn);
  }

  /** The oldest first. */
  async all(): Promise<Version[]> {
    return (await this.records.query(this.#partition)).map(versionIn);
  }

  /** `build` is given a number that no version has had. It is called again if another writer takes that first. */
  async add(build: (version: number) => Omit<Version, 'version' | 'trial'>): Promise<Version> {
    for (;;) {
      const version = ((await this.records.get(this.#counter))?.version ?? 0) + 1;
      const library = { version, trial: null, ...build(version) };
      if (Buffer.byteLength(encodeRecord({ library })) + TRIAL_BYTES > MAX_BODY_BYTES)
        throw new MusterError(
          'too_large',
          `The library would pass ${MAX_BODY_BYTES} bytes. Remove a lesson.`,
        );
      if (!(await this.records.put({ ...this.#counter, version, body: encodeRecord({}) }))) continue;
      await this.#write(library, WRITE.made);
      return library;
    }
  }

  /** A version is tried once: trying it until it passed would prove nothing. A repeat changes nothing. */
  async recordTrial(library: Version, trial: Trial, at: string): Promise<Version> {
    const tried = { ...library, trial: { ...trial, at } };
    if (await this.#write(tried, WRITE.tried)) return tried;
    const earlier = await this.require(library.version);
    if (JSON.stringify({ ...earlier.trial, at }) === JSON.stringify(tried.trial)) return earlier;
    throw wrongState(`Version ${library.version} has been tried already, and its results stand.`);
  }

  delete(version: number): Promise<void> {
    return this.records.delete(this.#keyOf(version));
  }

  #write(library: Version, stage: number): Promise<boolean> {
    const body = encodeRecord({ library });
    return this.records.put({ ...this.#keyOf(library.version), version: stage, body });
  }

  #keyOf(version: number): RecordKey {
    return { partition: this.#partition, sort: sortOf(version) };
  }
}
