/** Which projects want a subscriber that is `optIn`. The others' events never reach it. */
import { updateRecord } from '../core/update-record.js';
import { decodeRecord } from '../core/versions.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { SubscriberName } from '../topology.js';

const keyOf = (project: string, name: SubscriberName): RecordKey => ({
  partition: `${project}#subscriptions`,
  sort: name,
});

/** It holds for every event that is published afterwards. */
export function setSubscribed(
  records: Records,
  project: string,
  name: SubscriberName,
  isSubscribed: boolean,
): Promise<void> {
  return subscribeTo(records, project, name, () => Promise.resolve(isSubscribed ? ['*'] : []));
}

/** Subscribes to only some types. `wanted` is asked again if another writer came between. */
export async function subscribeTo(
  records: Records,
  project: string,
  name: SubscriberName,
  wanted: () => Promise<readonly string[]>,
): Promise<void> {
  await updateRecord(records, keyOf(project, name), async () => ({ types: [...new Set(await wanted())] }));
}

/** Which of a subscriber's types a project wants it to be sent. */
export async function subscribedTypes(
  records: Records,
  project: string,
  name: SubscriberName,
): Promise<readonly string[]> {
  const record = await records.get(keyOf(project, name));
  return record ? (decodeRecord(record.body) as { types: string[] }).types : [];
}

export async function isSubscribed(
  records: Records,
  project: string,
  name: SubscriberName,
): Promise<boolean> {
  return (await subscribedTypes(records, project, name)).length > 0;
}

/** A filter is a type, a family such as `task.*`, or `*`. */
export function isAmong(filters: readonly string[], type: string): boolean {
  return filters.some((filter) =>
    filter.endsWith('*') ? type.startsWith(filter.slice(0, -1)) : filter === type,
  );
}
