import { Cron } from 'croner';
import type { Fault } from '../definitions/document.js';
import { quoted, nearest } from '../definitions/suggest.js';
import { messageOf } from '../errors.js';
import type { ScheduleDefinition } from './definition.js';

type Timing = Pick<ScheduleDefinition, 'cron' | 'time_zone'>;

const EXAMPLE = 'give minute, hour, day, month and weekday, as in "0 9 * * MON"';

/** Given no function, it only reckons, and sets no timer. */
const cronOf = (cron: string, timezone = 'UTC'): Cron => new Cron(cron, { timezone, mode: '5-part' });

const EVERY_HOUR = /^\s*(@hourly|\S+\s+(\*|0-23)(\/1)?\s)/i;
/** By how much the clocks of any zone go back. */
const SETBACKS_MS = [30, 60, 120].map((minutes) => minutes * 60_000);

/** Whether the clocks have gone back, and have shown this time once already. */
function isRepeat(time: Date, timeZone = 'UTC'): boolean {
  const shown = (ms: number): string => new Date(ms).toLocaleString('sv-SE', { timeZone });
  return SETBACKS_MS.some((ms) => shown(time.getTime() - ms) === shown(time.getTime()));
}

/** None, for a schedule that fires on events. */
export function timesAfter({ cron, time_zone }: Timing, afterMs: number, count: number): string[] {
  if (cron === undefined) return [];
  const pattern = cronOf(cron, time_zone);
  const times: string[] = [];
  for (let time: Date | null = new Date(afterMs); times.length < count && (time = pattern.nextRun(time));) {
    // Croner passes over a repeated time only for a pattern that has one time a day.
    if (EVERY_HOUR.test(cron) || !isRepeat(time, time_zone)) times.push(time.toISOString());
  }
  return times;
}

export function timeBefore({ cron, time_zone }: Timing, beforeMs: number): string | undefined {
  return cron && cronOf(cron, time_zone).previousRuns(1, new Date(beforeMs))[0]?.toISOString();
}

/** As in 2027-01-31, which is how Sweden writes dates. */
export function dateIn(time: string, timeZone = 'UTC'): string {
  return new Date(time).toLocaleDateString('sv-SE', { timeZone });
}

function timeZoneFault(timeZone: string): string | undefined {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return undefined;
  } catch {
    const zones = Intl.supportedValuesOf('timeZone');
    const meant = nearest(
      timeZone,
      zones.map((zone) => zone.toLowerCase()),
    );
    const example = zones.find((zone) => zone.toLowerCase() === meant) ?? 'Europe/Paris';
    return `${quoted(timeZone)} is not a time zone; give an IANA name, such as ${example}`;
  }
}

function cronFault(cron: string, nowMs: number): string | undefined {
  // Croner would take a colon for the mark of a date, and would suggest more fields than are allowed here.
  if (!/^\s*(@\w+|([^\s:]+\s+){4}[^\s:]+)\s*$/.test(cron))
    return `${quoted(cron)} is not a cron pattern; ${EXAMPLE}`;
  try {
    return timesAfter({ cron }, nowMs, 1).length > 0
      ? undefined
      : `${quoted(cron)} never comes; check its day and month`;
  } catch (error) {
    return `${quoted(cron)} cannot be read (${messageOf(error).replace(/^CronPattern: |\.$/g, '')}); ${EXAMPLE}`;
  }
}

export function timingFaults({ cron, time_zone }: Timing, nowMs: number): Fault[] {
  const messages = {
    cron: cron === undefined ? undefined : cronFault(cron, nowMs),
    time_zone: time_zone === undefined ? undefined : timeZoneFault(time_zone),
  };
  return Object.entries(messages).flatMap(([field, message]) =>
    message ? [{ path: [field], message }] : [],
  );
}
