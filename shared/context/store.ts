/**
 * A versioned key-value store. An entry names the write that made it, and whoever replaces it first leaves a receipt for
 * that write. So a write that is repeated finds either itself or its receipt, however many others have come since.
 */
import { randomInt } from 'node:crypto';
import { keys } from '../core/keys.js';
import { eachRecord, readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { Ports } from '../ports/index.js';
import type { StoredRecord } from '../ports/storage.js';
import { CONTEXT_LIMITS, type Author, type ContextEntry } from './entry.js';

/** With no task, it is the project's own store. */
export interface ContextOwner {
  readonly project: string;
  readonly task_id?: string | undefined;
}

export interface Write {
  readonly key: string;
  /** Null deletes the key. */
  readonly value: string | null;
  /** Writes only if the key is at this version. 0 means that it must not exist. */
  readonly if_version?: number | undefined;
  readonly author: Author;
  /** The same in each repeat of a write. Without one, a repeat is another write. */
  readonly request?: string | undefined;
}

/** Says that a write was made, and holds nothing of what it wrote. */
export type Receipt = Pick<ContextEntry, 'version' | 'updated_at' | 'updated_by'>;

/** A deleted key keeps its record, so that no version is ever given to two values. */
interface Slot {
  readonly value: string | null;
  readonly write_id: string | null;
  readonly receipt: Receipt;
}

export class VersionConflict extends MusterError {
  constructor(
    { key, if_version }: Write,
    readonly current: ContextEntry | undefined,
  ) {
    const found = current ? `is at version ${current.version}` : 'does not exist';
    const wanted =
      if_version === 0 ? 'it was expected not to exist' : `version ${if_version ?? 0} was expected`;
    super('version_conflict', `The key "${key}" ${found}, and ${wanted}. Nothing was changed.`);
  }
}

const MAX_RACES = 50;
const RACE_BACKOFF_MS = 4;

const slotOf = ({ body }: StoredRecord): Slot => decodeRecord(body) as Slot;

function entryOf(record: StoredRecord | undefined): ContextEntry | undefined {
  if (!record) return undefined;
  const { value, receipt } = slotOf(record);
  return value === null ? undefined : { key: record.sort, value, ...receipt };
}

export function noSuchKey(key: string): MusterError {
  return new MusterError('not_found', `There is no key ${JSON.stringify(key)}.`);
}

export class ContextStore {
  readonly #entries: string;
  readonly #receipts: string;

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    { project, task_id }: ContextOwner,
  ) {
    this.#entries = keys.context(project, task_id);
    this.#receipts = keys.contextReceipts(project, task_id);
  }

  async read(key: string): Promise<ContextEntry | undefined> {
    return entryOf(await this.ports.records.get({ partition: this.#entries, sort: key }));
  }

  /** In the order of their keys. */
  list(query: PageQuery): Promise<Page<ContextEntry>> {
    return readPage(this.ports.records, this.#entries, { ...query, descending: false }, entryOf);
  }

  /** Throws `VersionConflict`, `too_large` past a limit, or `not_found` if there is nothing to delete. */
  async write(write: Write): Promise<Receipt> {
    const { records, clock } = this.ports;
    const { key, value, author, request } = write;
    requireFits(value ?? '');
    const write_id = request === undefined ? null : derivedId(JSON.stringify(write));
    const place = { partition: this.#entries, sort: key };

    for (let races = 1; races <= MAX_RACES; races++) {
      const record = await records.get(place);
      const slot = record && slotOf(record);
      const earlier = slot && write_id !== null && (await this.#receiptOf(write_id, slot));
      if (earlier) return earlier;
      await this.#requireApplies(write, entryOf(record));

      if (slot?.write_id) {
        const body = encodeRecord({ receipt: slot.receipt });
        await records.put({ partition: this.#receipts, sort: slot.write_id, version: 1, body });
      }
      const version = (record?.version ?? 0) + 1;
      const receipt = { version, updated_at: new Date(clock.now()).toISOString(), updated_by: author };
      if (await records.put({ ...place, version, body: encodeRecord({ value, write_id, receipt }) }))
        return receipt;
      await clock.sleep(randomInt(races * RACE_BACKOFF_MS));
    }
    throw new MusterError('unavailable', `Too many are writing the key "${key}" at once. Try again.`, {
      retryable: true,
    });
  }

  /** Removes the receipts of writes that can no longer be repeated. It is for the janitor alone. */
  async dropReceipts(isSpent: (receipt: Receipt) => Promise<boolean>): Promise<void> {
    const { records } = this.ports;
    for await (const record of eachRecord(records, this.#receipts))
      if (await isSpent(slotOf(record).receipt)) await records.delete(record);
  }

  /** It is for the janitor alone. */
  async erase(): Promise<void> {
    const { records } = this.ports;
    for (const partition of [this.#entries, this.#receipts])
      for await (const record of eachRecord(records, partition)) await records.delete(record);
  }

  /** The slot must have been read first: had it replaced this write, the receipt was there before it. */
  async #receiptOf(writeId: string, slot: Slot): Promise<Receipt | undefined> {
    if (slot.write_id === writeId) return slot.receipt;
    const record = await this.ports.records.get({ partition: this.#receipts, sort: writeId });
    return record && slotOf(record).receipt;
  }

  async #requireApplies(write: Write, current: ContextEntry | undefined): Promise<void> {
    if (!current && write.value === null) throw noSuchKey(write.key);
    if (write.if_version !== undefined && write.if_version !== (current?.version ?? 0))
      throw new VersionConflict(write, current);
    if (current) return;

    const { items } = await this.list({ after: undefined, limit: CONTEXT_LIMITS.keys });
    // A repeat of this very write may have made the key meanwhile.
    if (items.length === CONTEXT_LIMITS.keys && !items.some(({ key }) => key === write.key))
      throw new MusterError(
        'too_large',
        `The context already has ${CONTEXT_LIMITS.keys} keys, which is the limit. Reuse or delete one.`,
      );
  }
}

function requireFits(value: string): void {
  const bytes = Buffer.byteLength(value);
  if (bytes > CONTEXT_LIMITS.valueBytes)
    throw new MusterError(
      'too_large',
      `The value has ${bytes} bytes, and the limit is ${CONTEXT_LIMITS.valueBytes}. Keep long text in a file.`,
    );
  // JSON spends six bytes on such a character, and a value full of them would not fit a record.
  if (/[^\P{Cc}\t\n\r]|\p{Cs}/u.test(value))
    throw new MusterError(
      'invalid_input',
      'The value has a control character, or half of a surrogate pair. Store binary data in base64.',
    );
}
