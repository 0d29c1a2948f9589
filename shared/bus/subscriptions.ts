/** Which projects want a subscriber that is `optIn`. The others' events never reach it. */
import { encodeRecord } from '../core/versions.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { SubscriberName } from '../topology.js';

const keyOf = (project: string, name: SubscriberName): RecordKey => ({
  partition: `${project}#subscriptions`,
  sort: name,
});

/** It holds for every event that is published afterwards. */
export async function setSubscribed(
  records: Records,
  project: string,
  name: SubscriberName,
  isSubscribed: boolean,
): Promise<void> {
  const key = keyOf(project, name);
  await (isSubscribed ? records.put({ ...key, version: 1, body: encodeRecord({}) }) : records.delete(key));
}

export async function isSubscribed(
  records: Records,
  project: string,
  name: SubscriberName,
): Promise<boolean> {
  return (await records.get(keyOf(project, name))) !== undefined;
}
