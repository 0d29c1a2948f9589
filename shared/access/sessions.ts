/**
 * Signing in to the console. A key makes a code, which is exchanged once for a session. Both are one record, whose
 * version says how far it has come, and neither holds any rights: each request reads those from the key.
 */
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { keys } from '../core/keys.js';
import { eachRecord } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import { currentPrincipal, OWNER, type Principal } from './api-keys.js';

type Storage = Pick<Ports, 'records' | 'clock'>;
type Stage = 'code' | 'session';

export interface Grant {
  readonly secret: string;
  readonly expires_at: string;
}

interface Address {
  readonly project: string;
  readonly id: string;
}

interface StoredSession {
  readonly key_id: string;
  readonly digest: string;
  readonly expires_at: string;
}

const SECRET = /^muster_(?<project>[a-z0-9-]{1,40})_(?<stage>code|session)_(?<id>[0-9a-f]{20})_[0-9a-f]{48}$/;
const VERSIONS = { code: 1, session: 2, ended: 3 } as const;
const LIFETIMES_MS = { code: 10 * 60_000, session: 12 * 3_600_000 } as const;
const NOUNS = { code: 'sign-in link', session: 'session' } as const;
/** A record outlasts its expiry, so that no request still under way finds its version free again. */
const KEPT_MS = 3_600_000;

const refusal = (stage: Stage, reason: string): MusterError =>
  new MusterError('unauthorized', `The ${NOUNS[stage]} ${reason}. Run "muster console" for a new link.`);

function partsOf(secret: string): (Address & { readonly stage: Stage }) | undefined {
  return SECRET.exec(secret)?.groups as (Address & { stage: Stage }) | undefined;
}

export class Sessions {
  constructor(
    private readonly ports: Storage,
    private readonly adminKey: string,
  ) {}

  /** Resolves to undefined if the secret has the shape of neither a code nor a session. */
  async holderOf(secret: string): Promise<Principal | undefined> {
    const parts = partsOf(secret);
    if (!parts) return undefined;
    const { project, id, stage } = parts;
    const record = await this.ports.records.get({ partition: keys.sessions(project), sort: id });
    if (!record) throw refusal(stage, "has expired, or is not this deployment's");
    if (record.version !== VERSIONS[stage])
      throw refusal(stage, stage === 'code' ? 'has been used' : 'was signed out');

    const { key_id, digest, expires_at } = decodeRecord(record.body) as StoredSession;
    if (!timingSafeEqual(Buffer.from(digest), Buffer.from(this.#digestOf(secret, key_id))))
      throw refusal(stage, 'is not valid, or the key that made it has been replaced');
    if (Date.parse(expires_at) <= this.ports.clock.now()) throw refusal(stage, `expired at ${expires_at}`);
    const key = await currentPrincipal(this.ports, project, key_id);
    return { ...key, expires_at: stage === 'code' ? key.expires_at : expires_at, via: stage };
  }

  async createCode(key: Principal): Promise<Grant> {
    if (key.via) throw new MusterError('forbidden', 'A session cannot make a sign-in link. Use a key.');
    const address = { project: key.project, id: randomBytes(10).toString('hex') };
    return (await this.#grant(address, 'code', key)) ?? this.createCode(key);
  }

  /** `key` is what `holderOf` gave for this secret. Of several at once, one succeeds. */
  async redeem(secret: string, key: Principal): Promise<Grant> {
    const parts = partsOf(secret);
    if (parts?.stage !== 'code')
      throw new MusterError('wrong_state', 'Send the code of a sign-in link in place of a key.');
    const session = await this.#grant(parts, 'session', key);
    if (!session) throw refusal('code', 'has been used');
    return session;
  }

  /** `secret` has been checked by `holderOf`. */
  async end(secret: string): Promise<void> {
    const parts = partsOf(secret);
    if (!parts)
      throw new MusterError('wrong_state', 'This is a key, not a session. An admin can revoke a key.');
    await this.#write(parts, VERSIONS.ended, { expires_at: new Date(this.ports.clock.now()).toISOString() });
  }

  async #grant(address: Address, stage: Stage, key: Principal): Promise<Grant | undefined> {
    const secret = `muster_${address.project}_${stage}_${address.id}_${randomBytes(24).toString('hex')}`;
    const keyEndsMs = key.expires_at === null ? Infinity : Date.parse(key.expires_at);
    const endsMs = Math.min(this.ports.clock.now() + LIFETIMES_MS[stage], keyEndsMs);
    const expires_at = new Date(endsMs).toISOString();
    const stored = { key_id: key.id, digest: this.#digestOf(secret, key.id), expires_at };
    return (await this.#write(address, VERSIONS[stage], stored)) ? { secret, expires_at } : undefined;
  }

  #write({ project, id }: Address, version: number, stored: Partial<StoredSession>): Promise<boolean> {
    const body = encodeRecord(stored);
    return this.ports.records.put({ partition: keys.sessions(project), sort: id, version, body });
  }

  /** The owner's key has no record to revoke, so it goes into the digest, and replacing it ends its sessions. */
  #digestOf(secret: string, keyId: string): string {
    return createHmac('sha256', secret)
      .update(keyId === OWNER.id ? this.adminKey : keyId)
      .digest('hex');
  }
}

export async function dropExpiredSessions({ records, clock }: Storage, project: string): Promise<void> {
  for await (const record of eachRecord(records, keys.sessions(project))) {
    const { expires_at } = decodeRecord(record.body) as StoredSession;
    if (Date.parse(expires_at) + KEPT_MS <= clock.now()) await records.delete(record);
  }
}
