/** A schedule and its latest firings. They are one record, so that each rule is decided by one compare-and-set. */
import { z } from 'zod';
import { derivedId } from '../hash.js';
import type { ScheduleDefinition } from './definition.js';

const time = z.iso.datetime();

export const firingSchema = z
  .object({
    id: z.string(),
    cause: z.enum(['cron', 'event', 'person']),
    at: time.describe('When it was made, which after downtime is later than `to`.'),
    from: time.describe('The start of the range of time that it covers.'),
    to: time.describe('The end of that range. For cron, the time that was set.'),
    event: z.object({ id: z.string(), type: z.string() }).nullable(),
    causes: z.array(z.string()).describe('The schedules whose firings led to its event, earliest first.'),
    status: z.enum(['starting', 'started', 'skipped', 'failed']),
    reason: z.string().nullable().describe('Why it was skipped, or failed.'),
    task_id: z.string().nullable(),
    previous_task_id: z.string().nullable().describe('The task whose output it was given.'),
  })
  .meta({ id: 'Firing' });

export type FiringView = z.infer<typeof firingSchema>;

export interface Firing extends Readonly<FiringView> {
  /** Its outcome is known and has been announced. Until then, whoever finds it carries it on. */
  readonly is_settled: boolean;
}

export interface Schedule {
  readonly project: string;
  readonly name: string;
  /** Tells it from an earlier schedule of the same name. */
  readonly incarnation: string;
  readonly definition: ScheduleDefinition;
  readonly source: string;
  /** Its tasks are started with this key. */
  readonly made_by: { readonly id: string; readonly name: string };
  readonly created_at: string;
  readonly updated_at: string;
  readonly paused: boolean;
  /** No event from before this fires it. */
  readonly armed_at: string;
  /** Null while it is paused, or if it fires on events. */
  readonly next_at: string | null;
  /** When events started its tasks in the last hour, in seconds since the epoch. */
  readonly starts: readonly number[];
  /** Newest first. */
  readonly firings: readonly Firing[];
}

export const SHOWN_FIRINGS = 20;
/** With the definition, its text and the starts, this keeps a record within its limit. */
const FIRINGS_BYTES = 20_000;

/** The same for every attempt at one firing. Its task's id follows from it. */
export function firingIdOf({ incarnation }: Schedule, cause: Firing['cause'], key: string): string {
  return `firing_${derivedId(incarnation, cause, key)}`;
}

export const hasTask = ({ status }: Firing): boolean => status === 'starting' || status === 'started';

/** The latest firing with a task that a person asked for, and the latest that none did. */
export function latestWithTasks(firings: readonly Firing[]): Firing[] {
  return [true, false].flatMap(
    (byHand) => firings.find((firing) => hasTask(firing) && (firing.cause === 'person') === byHand) ?? [],
  );
}

/** Adds a firing or replaces it. No run of skipped firings can push out those that the rules look back on. */
export function withFiring(schedule: Schedule, firing: Firing): Schedule {
  const index = schedule.firings.findIndex(({ id }) => id === firing.id);
  const all = index < 0 ? [firing, ...schedule.firings] : schedule.firings.with(index, firing);
  const needed = latestWithTasks(all);
  let bytes = 0;
  const firings = all.filter((each, place) => {
    bytes += Buffer.byteLength(JSON.stringify(each));
    return needed.includes(each) || (bytes <= FIRINGS_BYTES && (place < SHOWN_FIRINGS || !each.is_settled));
  });
  return { ...schedule, firings };
}
