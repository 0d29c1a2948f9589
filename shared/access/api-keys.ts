/** A key names its project and its id, so one read checks it. Only its hash is stored. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { keys } from '../core/keys.js';
import { readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { Ports } from '../ports/index.js';
import type { Records } from '../ports/storage.js';
import { DEFAULT_PROJECT } from './projects.js';
import type { AccessRole, KeyRole } from './roles.js';

type Storage = Pick<Ports, 'records' | 'clock'>;

export interface NewKey {
  readonly name: string;
  readonly role: KeyRole;
  readonly expires_at: string | null;
  readonly requests_per_minute: number | null;
}

export interface ApiKey extends NewKey {
  readonly id: string;
  readonly project: string;
  readonly created_at: string;
  readonly revoked_at: string | null;
}

/** Whoever sent a request. */
export interface Principal extends Omit<ApiKey, 'role' | 'created_at' | 'revoked_at'> {
  readonly role: AccessRole;
  /** Set if it was not the key itself that was sent, but a sign-in code or a session that the key made. */
  readonly via?: 'code' | 'session';
}

interface StoredKey {
  readonly key: ApiKey;
  /** A secret of 192 random bits cannot be guessed, so it needs no salt and no slow hash. */
  readonly sha256: string;
}

export const OWNER: Principal = {
  id: 'owner',
  project: DEFAULT_PROJECT,
  name: "The deployment's key",
  role: 'owner',
  expires_at: null,
  requests_per_minute: null,
};

const SECRET = /^muster_(?<project>[a-z0-9-]{1,40})_(?<id>key_[0-9a-f]{20})_[0-9a-f]{48}$/;
const VERSIONS = { issued: 1, revoked: 2 } as const;

const refusal = (message: string): MusterError => new MusterError('unauthorized', message);

async function readKey(records: Records, project: string, id: string): Promise<StoredKey | undefined> {
  const record = await records.get({ partition: keys.apiKeys(project), sort: id });
  return record && (decodeRecord(record.body) as StoredKey);
}

function writeKey(records: Records, stored: StoredKey, version: number): Promise<boolean> {
  const { project, id } = stored.key;
  return records.put({ partition: keys.apiKeys(project), sort: id, version, body: encodeRecord(stored) });
}

/** The secret is in the result, and nowhere else. */
export async function issueKey(
  { records, clock }: Storage,
  project: string,
  wanted: NewKey,
): Promise<ApiKey & { secret: string }> {
  // Ids begin with the time, so that keys list in the order of their making.
  const id = `key_${clock.now().toString(16).padStart(12, '0')}${randomBytes(4).toString('hex')}`;
  const secret = `muster_${project}_${id}_${randomBytes(24).toString('hex')}`;
  const key = { id, project, ...wanted, created_at: new Date(clock.now()).toISOString(), revoked_at: null };
  const isStored = await writeKey(records, { key, sha256: sha256(secret) }, VERSIONS.issued);
  return isStored ? { ...key, secret } : issueKey({ records, clock }, project, wanted);
}

export async function revokeKey({ records, clock }: Storage, project: string, id: string): Promise<ApiKey> {
  const stored = await readKey(records, project, id);
  if (!stored) throw new MusterError('not_found', `The project has no key ${JSON.stringify(id)}.`);
  if (stored.key.revoked_at !== null) return stored.key;
  const key = { ...stored.key, revoked_at: new Date(clock.now()).toISOString() };
  const isFirst = await writeKey(records, { ...stored, key }, VERSIONS.revoked);
  return isFirst ? key : revokeKey({ records, clock }, project, id);
}

/** Newest first. */
export function listKeys(records: Records, project: string, query: PageQuery): Promise<Page<ApiKey>> {
  return readPage(records, keys.apiKeys(project), query, ({ body }) => (decodeRecord(body) as StoredKey).key);
}

/** Throws unless the secret is that of an issued key which still holds. */
export async function holderOfKey({ records, clock }: Storage, secret: string): Promise<Principal> {
  const { project, id } = SECRET.exec(secret)?.groups ?? {};
  const stored = project && id ? await readKey(records, project, id) : undefined;
  if (!stored || !timingSafeEqual(Buffer.from(sha256(secret)), Buffer.from(stored.sha256)))
    throw refusal("The key is not this deployment's. Check MUSTER_API_KEY.");
  return principalOf(stored.key, clock.now());
}

/** The holder of a key that was checked earlier, for what is done later on its behalf. Throws if it no longer holds. */
export async function currentPrincipal(
  { records, clock }: Storage,
  project: string,
  id: string,
): Promise<Principal> {
  if (id === OWNER.id) return OWNER;
  const stored = await readKey(records, project, id);
  if (!stored) throw refusal(`The project has no key ${JSON.stringify(id)}.`);
  return principalOf(stored.key, clock.now());
}

function principalOf({ created_at, revoked_at, ...key }: ApiKey, nowMs: number): Principal {
  if (revoked_at !== null) throw refusal(`The key was revoked at ${revoked_at}. Ask an admin for a new one.`);
  if (key.expires_at !== null && Date.parse(key.expires_at) <= nowMs)
    throw refusal(`The key expired at ${key.expires_at}. Ask an admin for a new one.`);
  return key;
}
