/** When to look at which schedule, in the order of time. A row is only a reminder: the schedule says what is due. */
import { announce } from '../bus/announce.js';
import type { DataOf } from '../bus/catalogue/index.js';
import { envelopeOf } from '../bus/envelope.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { derivedId } from '../hash.js';
import type { Ports } from '../ports/index.js';
import type { RecordKey, Records } from '../ports/storage.js';

const PARTITION = '#timetable';
const PAGE_SIZE = 50;

export interface Reminder extends DataOf<'schedule.due'> {
  readonly project: string;
}

const keyOf = ({ due_at, project, schedule, revision }: Reminder): RecordKey => ({
  partition: PARTITION,
  sort: `${due_at}#${project}#${schedule}#${revision}`,
});

export async function addReminder(records: Records, reminder: Reminder): Promise<void> {
  await records.put({ ...keyOf(reminder), version: 1, body: encodeRecord({ reminder }) });
}

export const dropReminder = (records: Records, reminder: Reminder): Promise<void> =>
  records.delete(keyOf(reminder));

/** A reminder is announced on each call until the scheduler has dropped it, so a lost event costs only time. */
export async function announceDue(ports: Pick<Ports, 'bus' | 'records' | 'clock'>): Promise<void> {
  const time = new Date(ports.clock.now()).toISOString();
  let after: string | undefined;
  do {
    const rows = await ports.records.query(PARTITION, { after, limit: PAGE_SIZE });
    const due = rows
      .map(({ sort, body }) => ({ sort, ...(decodeRecord(body) as { reminder: Reminder }) }))
      .filter(({ reminder }) => reminder.due_at <= time);
    const envelopes = due.map(({ sort, reminder: { project, ...data } }) =>
      envelopeOf({
        id: derivedId(sort, time),
        type: 'schedule.due',
        project,
        subject: data.schedule,
        time,
        data,
      }),
    );
    if (envelopes.length > 0) await announce(ports, envelopes);
    after = due.at(PAGE_SIZE - 1)?.sort;
  } while (after !== undefined);
}
