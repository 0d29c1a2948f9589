import { stringify } from 'yaml';
import { z } from 'zod';
import { decodeText } from '../../../shared/decode-text.js';
import { invalidInput, MusterError } from '../../../shared/errors.js';
import { MusterClientError, type FireRequest, type Firing, type Schedule } from '../../sdk/index.js';
import { withConnection, type ClientFlags, type Connection } from '../connection.js';
import { EXIT } from '../exit.js';
import { commandFor } from '../follow/finish.js';
import type { Host } from '../host.js';
import { readInput } from '../input/files.js';
import { columns, indent, shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { print, printJson, say } from '../output/terminal.js';
import { report, reportList, withClient } from './report.js';

interface PutFlags extends ClientFlags {
  readonly cron?: string;
  readonly timeZone?: string;
  readonly on?: string;
  readonly goal?: string;
}

function describeTiming({ definition: { cron, time_zone = 'UTC', on } }: Schedule): string {
  return on ? `on ${on.types.join(', ')}` : `${cron ?? ''} (${time_zone})`;
}

function describeNext({ paused, next_firings: [next] }: Schedule): string {
  if (paused) return 'paused';
  return next === undefined ? 'on an event' : toSeconds(next);
}

const outcomeOf = ({ task_id, reason }: Firing): string => task_id ?? reason ?? '';

function sourceOf({ cron, timeZone, on, goal }: PutFlags, file: string | undefined): string {
  const hasFlags = (cron ?? timeZone ?? on ?? goal) !== undefined;
  if (file !== undefined && !hasFlags) return decodeText(readInput(file), file);
  if (file !== undefined || goal === undefined || (cron === undefined) === (on === undefined))
    throw new MusterError('invalid_input', 'Give either a file, or --goal with one of --cron and --on.');
  const types = on?.split(',').map((type) => type.trim());
  return stringify({ cron, time_zone: timeZone, on: types && { types }, goal });
}

/** Makes a change, and says what it means for the next firing. */
function change(
  host: Host,
  flags: ClientFlags,
  verb: string,
  act: (connection: Connection) => Promise<Schedule>,
): Promise<number> {
  return withConnection(host, flags, 'look', async (connection) => {
    const schedule = await act(connection);
    if (flags.json) await printJson(schedule);
    else
      say(
        `${verb} ${schedule.name}. ${schedule.paused ? 'It will not fire until it is resumed.' : `Next firing: ${describeNext(schedule)}.`}`,
      );
    if (connection.own && !schedule.paused)
      say(`It fires only while a server runs: ${commandFor(connection, 'serve')}`, 'yellow');
    return EXIT.ok;
  });
}

export function put(host: Host, flags: PutFlags, name: string, file: string | undefined): Promise<number> {
  const source = sourceOf(flags, file);
  return change(host, flags, 'Saved', ({ client }) =>
    client.putSchedule(name, source).catch((error: unknown) => {
      if (!(error instanceof MusterClientError) || error.errors.length === 0) throw error;
      // The lines of a text that was made from flags mean nothing to its user.
      throw invalidInput(
        error.errors.map(({ line, ...problem }) => (file && line ? { ...problem, file, line } : problem)),
      );
    }),
  );
}

export const pause = (host: Host, flags: ClientFlags, name: string): Promise<number> =>
  change(host, flags, 'Paused', ({ client }) => client.pauseSchedule(name));

export const resume = (host: Host, flags: ClientFlags, name: string): Promise<number> =>
  change(host, flags, 'Resumed', ({ client }) => client.resumeSchedule(name));

export function list(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, (client) => take(Infinity, (page) => client.iterateSchedules(page)), {
    headings: ['NAME', 'FIRES', 'NEXT', 'LAST'],
    rowOf(schedule) {
      const [last] = schedule.firings;
      const lately = last ? shorten(`${last.status}: ${outcomeOf(last)}`, 60) : '';
      return [schedule.name, shorten(describeTiming(schedule), 50), describeNext(schedule), lately];
    },
    ifEmpty: 'There are no schedules. See: muster schedules put --help',
  });
}

function describe(schedule: Schedule): string {
  const { name, made_by, source, next_firings, firings } = schedule;
  const facts = [
    ['Schedule', name],
    ['Fires', describeTiming(schedule)],
    ['Acts as', `${made_by.name} (${made_by.id})`],
    ['Next', next_firings.map(toSeconds).join(', ') || describeNext(schedule)],
  ];
  const rows = firings.map((firing) => [
    toSeconds(firing.at),
    firing.event?.type ?? firing.cause,
    firing.status,
    outcomeOf(firing),
  ]);
  const history =
    rows.length > 0
      ? columns([['AT', 'CAUSE', 'STATUS', 'TASK OR REASON'], ...rows])
      : ['It has not fired yet.'];
  return [...columns(facts), '', indent(source.trimEnd()), '', ...history].join('\n');
}

export function show(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return report(host, flags, (client) => client.getSchedule(name), describe);
}

function standIn(json: string | undefined): FireRequest {
  if (json === undefined) return {};
  try {
    return { event: { data: z.record(z.string(), z.unknown()).parse(JSON.parse(json)) } };
  } catch (cause) {
    throw new MusterError(
      'invalid_input',
      `--event-data is not a JSON object. Give one such as '{"error": "No."}'.`,
      { cause },
    );
  }
}

export function fire(
  host: Host,
  flags: ClientFlags & { readonly eventData?: string },
  name: string,
): Promise<number> {
  const request = standIn(flags.eventData);
  return withConnection(host, flags, 'look', async (connection) => {
    const firing = await connection.client.fireSchedule(name, request);
    const taskId = outcomeOf(firing);
    await (flags.json ? printJson(firing) : print(taskId));
    say(`To ${connection.own ? 'run' : 'follow'} it: ${commandFor(connection, `watch ${taskId}`)}`);
    return EXIT.ok;
  });
}

export function remove(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const deletion = await client.deleteSchedule(name);
    if (flags.json) await printJson(deletion);
    else say(`Deleted ${name}. The tasks that it started remain.`);
  });
}
