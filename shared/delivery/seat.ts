/** In AWS only the function that holds the seat waits for endpoints, however many of them hang. */
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { Ports } from '../ports/index.js';
import { nextReminderMs } from './reminders.js';

interface Seat {
  readonly held_until_ms: number;
  /** A wake-up is on its way for this time. */
  readonly wake_ms: number;
}

export interface Turn {
  /** When the function will have been ended, if it has not given the seat up. */
  readonly untilMs: number;
  readonly round: () => Promise<void>;
  readonly wakeAt: (atMs: number) => Promise<void>;
}

const KEY = { partition: '#courier', sort: 'seat' };
const VACANT: Seat = { held_until_ms: 0, wake_ms: 0 };

/** Does nothing if the seat is held. Its holder looks at the reminders after giving it up, so none goes unheeded. */
export async function takeSeat(
  { records, clock }: Pick<Ports, 'records' | 'clock'>,
  { untilMs, round, wakeAt }: Turn,
): Promise<void> {
  const record = await records.get(KEY);
  const seat = record ? (decodeRecord(record.body) as Seat) : VACANT;
  if (seat.held_until_ms > clock.now()) return;
  let version = record?.version ?? 0;
  const write = (change: Partial<Seat>): Promise<boolean> =>
    records.put({ ...KEY, version: ++version, body: encodeRecord({ ...seat, ...change }) });
  if (!(await write({ held_until_ms: untilMs })))
    return takeSeat({ records, clock }, { untilMs, round, wakeAt });

  try {
    await round();
  } finally {
    await write({ held_until_ms: 0 });
  }
  const nextMs = await nextReminderMs(records);
  if (nextMs === undefined || (seat.wake_ms > clock.now() && seat.wake_ms <= nextMs)) return;
  await wakeAt(nextMs);
  await write({ held_until_ms: 0, wake_ms: nextMs });
}
