/** When to look at which destination, for all projects in the order of time. Its queue says what is due. */
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { RecordKey, Records } from '../ports/storage.js';
import type { DestinationRef } from './destination.js';

export interface Reminder extends DestinationRef {
  readonly at_ms: number;
  /** Keeps two writers' reminders apart, so that dropping one that was heeded never drops one that was not. */
  readonly cause: string;
}

const PARTITION = '#reminders';

export const reminderKey = ({ at_ms, id, cause }: Reminder): RecordKey => ({
  partition: PARTITION,
  sort: `${new Date(at_ms).toISOString()}#${id}#${cause}`,
});

export async function remind(records: Records, reminder: Reminder): Promise<void> {
  await records.put({ ...reminderKey(reminder), version: 1, body: encodeRecord({ reminder }) });
}

export async function firstReminders(records: Records, limit: number): Promise<Reminder[]> {
  const rows = await records.query(PARTITION, { limit });
  return rows.map(({ body }) => (decodeRecord(body) as { reminder: Reminder }).reminder);
}

export async function nextReminderMs(records: Records): Promise<number | undefined> {
  return (await firstReminders(records, 1))[0]?.at_ms;
}
