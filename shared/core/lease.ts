import { randomUUID } from 'node:crypto';
import { excerpt } from '../domain/stored-text.js';
import type { Ports } from '../ports/index.js';
import type { RecordKey, Records } from '../ports/storage.js';
import { decodeRecord, encodeRecord } from './versions.js';

const LEASE_MS = 30_000;

/** Higher than any renewal, so that a revocation wins without a read and can never be overwritten. */
const REVOKED_VERSION = 2 ** 31;

export interface LeaseState {
  readonly generation: number;
  readonly owner: string;
  readonly expires_ms: number;
  /** Why the worker gave the lease up, for whoever finds its dispatch among the dead letters. */
  readonly error?: string | undefined;
}

export async function readLease(
  records: Records,
  key: RecordKey,
): Promise<(LeaseState & { version: number }) | 'revoked' | undefined> {
  const record = await records.get(key);
  if (!record) return undefined;
  return record.version === REVOKED_VERSION
    ? 'revoked'
    : { ...(decodeRecord(record.body) as LeaseState), version: record.version };
}

export async function revokeLease(records: Records, key: RecordKey): Promise<void> {
  await records.put({ ...key, version: REVOKED_VERSION, body: encodeRecord({}) });
}

export type Standing = 'held' | 'revoked' | 'taken';

/** One worker's right to run an execution. It keeps duplicates from calling; the journal fences the rest. */
export class Lease {
  readonly #owner = randomUUID().slice(0, 13);
  #version = 0;
  #expiresMs = 0;

  constructor(
    private readonly ports: Pick<Ports, 'records' | 'clock'>,
    readonly key: RecordKey,
    private readonly generation: number,
  ) {}

  /** A later generation takes over at once, since the ledger has already given up on the earlier one. */
  async claim(): Promise<Standing> {
    while (!(await this.#write())) {
      const current = await readLease(this.ports.records, this.key);
      if (current === 'revoked') return 'revoked';
      const isLive = current?.generation === this.generation && current.expires_ms > this.ports.clock.now();
      if (isLive || (current?.generation ?? 0) > this.generation) return 'taken';
      this.#version = current?.version ?? 0;
    }
    return 'held';
  }

  /** Finds out whether the lease is still this worker's, and renews it once a third of it has passed. */
  async keep(): Promise<Standing> {
    const isDue = this.#expiresMs - this.ports.clock.now() < (LEASE_MS * 2) / 3;
    if (isDue && (await this.#write())) return 'held';
    const current = await readLease(this.ports.records, this.key);
    if (current === 'revoked') return 'revoked';
    if (current?.owner !== this.#owner) return 'taken';
    this.#version = current.version;
    return 'held';
  }

  /** Lets a redelivery in at once. The sweeper still gives the worker's report time to arrive. */
  async release(error: string): Promise<void> {
    await this.#write(0, excerpt(error, 1_000));
  }

  async #write(durationMs = LEASE_MS, error?: string): Promise<boolean> {
    const state: LeaseState = {
      generation: this.generation,
      owner: this.#owner,
      expires_ms: this.ports.clock.now() + durationMs,
      error,
    };
    const version = this.#version + 1;
    if (!(await this.ports.records.put({ ...this.key, version, body: encodeRecord(state) }))) return false;
    this.#version = version;
    this.#expiresMs = state.expires_ms;
    return true;
  }
}
