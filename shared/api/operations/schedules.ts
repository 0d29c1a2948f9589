/** What the routes for schedules do. It is loaded when first used, for the sake of cron's and YAML's parsers. */
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { setSubscribed } from '../../bus/subscriptions.js';
import { wrongState } from '../../domain/guards.js';
import { invalidInput } from '../../errors.js';
import { checkedDefinition } from '../../triggers/check.js';
import { timesAfter } from '../../triggers/cron.js';
import { SCHEDULE_LIMITS, SCHEDULE_NAME, type ScheduleDefinition } from '../../triggers/definition.js';
import { settle, startTask, type Starter } from '../../triggers/firings.js';
import { OUTSIDE } from '../../triggers/outside.js';
import { Rules } from '../../triggers/rules.js';
import {
  firingIdOf,
  SHOWN_FIRINGS,
  type Firing,
  type FiringView,
  type Schedule,
} from '../../triggers/schedule.js';
import { noSchedule, ScheduleStore } from '../../triggers/store.js';
import type { Happening } from '../../triggers/variables.js';
import { pageQueryOf, pageView } from '../paging.js';
import { readText } from '../parse.js';
import { requestKeyOf } from '../request-key.js';
import type { Caller } from '../route.js';
import type { Page } from '../schemas/common.js';
import type { FireRequest, ScheduleDeletion, ScheduleView } from '../schemas/schedule.js';

const NEXT_FIRINGS = 5;

const storeOf = ({ ports, project }: Caller): ScheduleStore => new ScheduleStore(ports, project);
const firingView = ({ is_settled, ...firing }: Firing): FiringView => firing;

function scheduleView(schedule: Schedule): ScheduleView {
  const { name, definition, source, paused, made_by, created_at, updated_at, next_at } = schedule;
  const next_firings =
    next_at === null ? [] : [next_at, ...timesAfter(definition, Date.parse(next_at), NEXT_FIRINGS - 1)];
  const firings = schedule.firings.slice(0, SHOWN_FIRINGS).map(firingView);
  return { name, definition, source, paused, made_by, created_at, updated_at, next_firings, firings };
}

/** Nothing from before this moment is made up for. */
function armed(
  definition: ScheduleDefinition,
  paused: boolean,
  nowMs: number,
): Pick<Schedule, 'paused' | 'armed_at' | 'next_at'> {
  const [next_at = null] = paused ? [] : timesAfter(definition, nowMs, 1);
  return { paused, armed_at: new Date(nowMs).toISOString(), next_at };
}

export async function listSchedules(
  query: Parameters<typeof pageQueryOf>[0],
  caller: Caller,
): Promise<Page<ScheduleView>> {
  const page = await storeOf(caller).page(pageQueryOf(query));
  return pageView({ ...page, items: page.items.map(scheduleView) });
}

export async function getSchedule(name: string, caller: Caller): Promise<ScheduleView> {
  return scheduleView(await storeOf(caller).require(name));
}

export async function putSchedule(name: string, caller: Caller): Promise<ScheduleView> {
  const { ports, project, key, request } = caller;
  if (!SCHEDULE_NAME.test(name))
    throw invalidInput([
      {
        field: 'name',
        message: 'give up to 64 lower-case letters, digits, "_" and "-", and a letter or digit first',
      },
    ]);
  const source = await readText(request, 4 * SCHEDULE_LIMITS.bytes, 'Move its long texts into a workflow.');
  const definition = await checkedDefinition(source, caller);
  const store = storeOf(caller);
  const timingOf = ({ cron, time_zone, on }: ScheduleDefinition): unknown => [cron, time_zone, on];

  await setSubscribed(ports.records, project, 'scheduler', true);
  const { schedule } = await store.change(name, async (earlier): Promise<Schedule> => {
    const nowMs = ports.clock.now();
    const now = new Date(nowMs).toISOString();
    const saved = { definition, source, made_by: { id: key.id, name: key.name }, updated_at: now };
    if (earlier && isDeepStrictEqual(timingOf(earlier.definition), timingOf(definition)))
      return { ...earlier, ...saved };
    if (earlier) return { ...earlier, ...saved, ...armed(definition, earlier.paused, nowMs) };
    if ((await store.all()).length >= SCHEDULE_LIMITS.schedules)
      throw wrongState(`A project may have ${SCHEDULE_LIMITS.schedules} schedules. Delete one first.`);
    const identity = { project, name, incarnation: randomUUID(), created_at: now };
    return { ...identity, ...saved, ...armed(definition, false, nowMs), starts: [], firings: [] };
  });
  return scheduleView(schedule);
}

export async function setPaused(name: string, paused: boolean, caller: Caller): Promise<ScheduleView> {
  const { schedule } = await storeOf(caller).change(name, (now) => {
    if (!now) throw noSchedule(name);
    return now.paused === paused
      ? now
      : { ...now, ...armed(now.definition, paused, caller.ports.clock.now()) };
  });
  return scheduleView(schedule);
}

export async function deleteSchedule(name: string, caller: Caller): Promise<ScheduleDeletion> {
  await storeOf(caller).change(name, (now) => {
    if (!now) throw noSchedule(name);
    return null;
  });
  return { name, deleted: true };
}

async function standIn(
  { definition: { on } }: Schedule,
  { event }: FireRequest,
  { id, time }: { id: string; time: string },
  { tasks, project }: Caller,
): Promise<Happening | undefined> {
  if (!on && !event) return undefined;
  const { type = on?.types[0] ?? '', data = {} } = event ?? {};
  if (!on?.types.includes(type)) {
    const remedy = on ? `give one of ${on.types.join(', ')}` : 'it fires on cron, so give no event';
    throw invalidInput([
      { field: 'event', message: `is not of a type that the schedule fires on; ${remedy}` },
    ]);
  }
  const { task_id } = type.startsWith(OUTSIDE) ? {} : data;
  const head = typeof task_id === 'string' ? await tasks.require({ project, task_id }) : undefined;
  return { event: { id, type, time, data }, task: head?.task };
}

/** A person's word overrides every rule that would skip a firing. A failure is the answer, and is not recorded. */
export async function fireSchedule(name: string, body: FireRequest, caller: Caller): Promise<FiringView> {
  const { ports, tasks } = caller;
  const schedule = await storeOf(caller).require(name);
  const id = firingIdOf(schedule, 'person', requestKeyOf(caller) ?? randomUUID());
  const earlier = schedule.firings.find((firing) => firing.id === id);
  if (earlier) return firingView(earlier);

  const nowMs = ports.clock.now();
  const to = new Date(nowMs).toISOString();
  const happening = await standIn(schedule, body, { id, time: to }, caller);
  const event = happening ? { id, type: happening.event.type } : null;
  const draft = await new Rules(schedule, tasks, nowMs).draft({ id, cause: 'person', to, event, causes: [] });
  const starter: Starter = { ports, tasks, callerOf: (key, request) => ({ ...caller, key, request }) };
  const firing = await startTask(schedule, draft, happening, starter);
  await settle(schedule, firing, starter);
  return firingView(firing);
}
