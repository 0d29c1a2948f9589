import { eachRecord, readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { Schedule } from './schedule.js';
import { addReminder } from './timetable.js';

export interface Revision {
  /** Null if there never was one, or it has been deleted. */
  readonly schedule: Schedule | null;
  readonly revision: number;
}

/** What a deleted schedule leaves, or a firing under way could write it back. */
interface Remains {
  readonly schedule: null;
  readonly deleted_ms?: number;
  /** The janitor is removing the record, which nobody may write until then. */
  readonly closed_until_ms?: number;
}

type Stored = Remains | { readonly schedule: Schedule; readonly closed_until_ms?: never };
type Stores = Pick<Ports, 'records' | 'clock'>;

const MAX_CONFLICTS = 100;
/** Longer than any function may run, the janitor's included. */
const SETTLE_MS = 20 * 60_000;

const scheduleIn = ({ body }: { body: string }): Schedule | null => (decodeRecord(body) as Stored).schedule;

export function noSchedule(name: string): MusterError {
  return new MusterError('not_found', `There is no schedule ${JSON.stringify(name)}.`);
}

/** A project's schedules. */
export class ScheduleStore {
  readonly #partition: string;

  constructor(
    private readonly ports: Stores,
    private readonly project: string,
  ) {
    this.#partition = `${project}#schedules`;
  }

  async #read(name: string): Promise<Revision & { isClosed: boolean }> {
    const record = await this.ports.records.get({ partition: this.#partition, sort: name });
    if (!record) return { schedule: null, revision: 0, isClosed: false };
    const { schedule, closed_until_ms = 0 } = decodeRecord(record.body) as Stored;
    return { schedule, revision: record.version, isClosed: closed_until_ms > this.ports.clock.now() };
  }

  async require(name: string): Promise<Schedule> {
    const { schedule } = await this.#read(name);
    if (!schedule) throw noSchedule(name);
    return schedule;
  }

  /** By name. */
  page(query: PageQuery): Promise<Page<Schedule>> {
    return readPage(
      this.ports.records,
      this.#partition,
      { ...query, descending: false },
      (row) => scheduleIn(row) ?? undefined,
    );
  }

  async all(): Promise<Schedule[]> {
    const schedules: (Schedule | null)[] = [];
    for await (const record of eachRecord(this.ports.records, this.#partition))
      schedules.push(scheduleIn(record));
    return schedules.filter((schedule) => schedule !== null);
  }

  /** Decides again on a conflict. Nothing is written if `decide` gives back what it was given. */
  async change<Next extends Schedule | null>(
    name: string,
    decide: (schedule: Schedule | null) => Next | Promise<Next>,
  ): Promise<{ schedule: Next; revision: number }> {
    const { project } = this;
    const { records, clock } = this.ports;
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const before = await this.#read(name);
      const schedule = await decide(before.schedule);
      if (schedule === before.schedule) return { schedule, revision: before.revision };
      if (before.isClosed) break;

      const revision = before.revision + 1;
      // The reminder comes first, so that no crash leaves a schedule without one.
      if (schedule?.next_at && schedule.next_at !== before.schedule?.next_at)
        await addReminder(records, { project, schedule: name, due_at: schedule.next_at, revision });
      const record = {
        partition: this.#partition,
        sort: name,
        version: revision,
        body: encodeRecord(schedule ? { schedule } : { schedule, deleted_ms: clock.now() }),
      };
      if (await records.put(record)) return { schedule, revision };
    }
    throw new MusterError('unavailable', 'The schedule is changing too fast to take this. Try again.', {
      retryable: true,
    });
  }

  /**
   * For the janitor: removes what deleted schedules have left. A deletion has no condition, so each record is first
   * closed by compare-and-set, or a new schedule of the same name could go with it.
   */
  async dropRemains(): Promise<void> {
    const { records, clock } = this.ports;
    for await (const record of eachRecord(records, this.#partition)) {
      const stored = decodeRecord(record.body) as Stored;
      if (stored.schedule || (stored.deleted_ms ?? 0) + SETTLE_MS > clock.now()) continue;
      const body = encodeRecord({ ...stored, closed_until_ms: clock.now() + SETTLE_MS });
      if (await records.put({ ...record, version: record.version + 1, body })) await records.delete(record);
    }
  }
}
