import { eachRecord, readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import type { Records } from '../ports/storage.js';
import type { Schedule } from './schedule.js';
import { addReminder } from './timetable.js';

export interface Revision {
  /** Null if there never was one, or it has been deleted. */
  readonly schedule: Schedule | null;
  readonly revision: number;
}

const MAX_CONFLICTS = 100;

const scheduleIn = ({ body }: { body: string }): Schedule | null => (decodeRecord(body) as Revision).schedule;

export function noSchedule(name: string): MusterError {
  return new MusterError('not_found', `There is no schedule ${JSON.stringify(name)}.`);
}

/** A project's schedules. A deleted one leaves its revision behind, or a firing under way could write it back. */
export class ScheduleStore {
  readonly #partition: string;

  constructor(
    private readonly records: Records,
    private readonly project: string,
  ) {
    this.#partition = `${project}#schedules`;
  }

  async read(name: string): Promise<Revision> {
    const record = await this.records.get({ partition: this.#partition, sort: name });
    return { schedule: record ? scheduleIn(record) : null, revision: record?.version ?? 0 };
  }

  async require(name: string): Promise<Schedule> {
    const { schedule } = await this.read(name);
    if (!schedule) throw noSchedule(name);
    return schedule;
  }

  /** By name. */
  page(query: PageQuery): Promise<Page<Schedule>> {
    return readPage(
      this.records,
      this.#partition,
      { ...query, descending: false },
      (row) => scheduleIn(row) ?? undefined,
    );
  }

  async all(): Promise<Schedule[]> {
    const schedules: (Schedule | null)[] = [];
    for await (const record of eachRecord(this.records, this.#partition)) schedules.push(scheduleIn(record));
    return schedules.filter((schedule) => schedule !== null);
  }

  /** Decides again on a conflict. Nothing is written if `decide` gives back what it was given. */
  async change<Next extends Schedule | null>(
    name: string,
    decide: (schedule: Schedule | null) => Next | Promise<Next>,
  ): Promise<{ schedule: Next; revision: number }> {
    const { records, project } = this;
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const before = await this.read(name);
      const schedule = await decide(before.schedule);
      if (schedule === before.schedule) return { schedule, revision: before.revision };

      const revision = before.revision + 1;
      // The reminder comes first, so that no crash leaves a schedule without one.
      if (schedule?.next_at && schedule.next_at !== before.schedule?.next_at)
        await addReminder(records, { project, schedule: name, due_at: schedule.next_at, revision });
      const record = {
        partition: this.#partition,
        sort: name,
        version: revision,
        body: encodeRecord({ schedule }),
      };
      if (await records.put(record)) return { schedule, revision };
    }
    throw new MusterError('unavailable', 'The schedule is changing too fast to take this. Try again.', {
      retryable: true,
    });
  }
}
