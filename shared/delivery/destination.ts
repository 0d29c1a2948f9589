/** Somewhere that a project's events are sent: a webhook, or a channel for notifications. */
import { randomBytes } from 'node:crypto';
import { subscribeTo } from '../bus/subscriptions.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { Records, StoredRecord } from '../ports/storage.js';

export interface WebhookTarget {
  readonly kind: 'webhook';
  readonly url: string;
  readonly secret: string;
  /** After a rotation, it signs too until then. */
  readonly old_secret: { readonly secret: string; readonly until_ms: number } | null;
}

export interface SlackTarget {
  readonly kind: 'slack';
  /** The name of the secret that holds the incoming webhook's URL. */
  readonly secret_name: string;
}

export interface EmailTarget {
  readonly kind: 'email';
  readonly address: string;
}

export type Target = WebhookTarget | SlackTarget | EmailTarget;

/** What the latest attempts have shown. */
export interface Health {
  readonly failure: { readonly since: string; readonly error: string; readonly remedy: string } | null;
  /** How many times running nothing has answered. */
  readonly silences: number;
  /** Nothing is sent before this. */
  readonly resting_until_ms: number;
  /** When a channel's latest messages were sent. */
  readonly sent_ms: readonly number[];
}

export interface DestinationRef {
  readonly project: string;
  readonly id: string;
}

export interface Destination<To extends Target = Target> extends DestinationRef {
  readonly target: To;
  /** Types, and families such as `task.*`. */
  readonly events: readonly string[];
  readonly description: string;
  /** Null while it is enabled. */
  readonly disabled_reason: string | null;
  readonly health: Health;
  readonly created_at: string;
}

/** A deleted one leaves this, so that a writer which had read it cannot bring it back. The janitor removes it. */
export interface Remains extends DestinationRef {
  readonly deleted_ms: number;
}

export const MAX_DESTINATIONS = 20;
export const HEALTHY: Health = { failure: null, silences: 0, resting_until_ms: 0, sent_ms: [] };

/** It holds signing secrets, and matches none of `AGENT_PARTITIONS`. */
const partitionOf = (project: string): string => `${project}#destinations`;
const keyOf = ({ project, id }: DestinationRef) => ({ partition: partitionOf(project), sort: id });
const entryOf = ({ body }: StoredRecord) => (decodeRecord(body) as { entry: Destination | Remains }).entry;

export const isLive = (entry: Destination | Remains): entry is Destination => 'target' in entry;

/** Ids sort by age. */
export function newDestinationId({ kind }: Target, nowMs: number): string {
  const prefix = kind === 'webhook' ? 'wh' : 'ch';
  return `${prefix}_${nowMs.toString(36).padStart(9, '0')}${randomBytes(5).toString('hex')}`;
}

export async function listEntries(records: Records, project: string): Promise<(Destination | Remains)[]> {
  return (await records.query(partitionOf(project))).map(entryOf);
}

export async function listDestinations(records: Records, project: string): Promise<Destination[]> {
  return (await listEntries(records, project)).filter(isLive);
}

export async function readDestination(
  records: Records,
  ref: DestinationRef,
): Promise<Destination | undefined> {
  const record = await records.get(keyOf(ref));
  const entry = record && entryOf(record);
  return entry && isLive(entry) ? entry : undefined;
}

export async function addDestination(records: Records, entry: Destination): Promise<void> {
  await records.put({ ...keyOf(entry), version: 1, body: encodeRecord({ entry }) });
}

/** By compare-and-set. Resolves to undefined if there is no such destination. */
export async function changeDestination<Changed extends Destination | Remains>(
  records: Records,
  ref: DestinationRef,
  change: (destination: Destination) => Changed,
): Promise<Changed | undefined> {
  for (;;) {
    const record = await records.get(keyOf(ref));
    const before = record && entryOf(record);
    if (!before || !isLive(before)) return undefined;
    const entry = change(before);
    const body = encodeRecord({ entry });
    if (body === record.body || (await records.put({ ...record, version: record.version + 1, body })))
      return entry;
  }
}

export const dropRemains = (records: Records, remains: Remains): Promise<void> =>
  records.delete(keyOf(remains));

/** A question that the coordinator leaves to a person is as new to that person as one just opened. */
export function typesFor({ target, events, disabled_reason }: Destination): readonly string[] {
  if (disabled_reason !== null) return [];
  const wantsQuestions = target.kind !== 'webhook' && events.includes('escalation.opened');
  return wantsQuestions ? [...events, 'escalation.passed_on'] : events;
}

/** Has the bus send the courier just the types that some destination wants. Call it after any change to those. */
export function resubscribe(records: Records, project: string): Promise<void> {
  return subscribeTo(records, project, 'courier', async () =>
    (await listDestinations(records, project)).flatMap(typesFor),
  );
}
