/** The subscriber that fires schedules: when the timetable says so, and on the events that they wait for. */
import { callersOf } from '../api/callers.js';
import { taskIdFor } from '../api/new-task/once.js';
import type { TaskServices } from '../api/route.js';
import type { DataOf } from '../bus/catalogue/index.js';
import type { Envelope } from '../bus/envelope.js';
import type { Subscriber } from '../bus/subscriber.js';
import { allOf } from '../concurrency.js';
import { carryOut, type Starter } from './firings.js';
import { Rules } from './rules.js';
import { firingIdOf, SHOWN_FIRINGS, type Schedule } from './schedule.js';
import { ScheduleStore } from './store.js';
import { dropReminder } from './timetable.js';
import { matches, type Happening } from './variables.js';

/** Longer than any function that writes a reminder may take to write its schedule. */
const WRITING_MS = 2 * 60_000;

async function onTime({ project, time, data }: Envelope, starter: Starter): Promise<void> {
  const { ports, tasks } = starter;
  const reminder = { project, ...(data as DataOf<'schedule.due'>) };
  // Two functions' clocks may differ, and the sender's has found it due.
  const nowMs = Math.max(ports.clock.now(), Date.parse(time));
  const { schedule, revision } = await new ScheduleStore(ports, project).change(
    reminder.schedule,
    async (now) => now && new Rules(now, tasks, nowMs).afterTime(),
  );
  if (schedule) {
    const open = schedule.firings.filter(({ cause, is_settled }) => cause === 'cron' && !is_settled);
    await allOf(open.map((firing) => carryOut(schedule, firing, undefined, starter)));
  }
  const mayBeEarly = revision < reminder.revision && nowMs - Date.parse(reminder.due_at) < WRITING_MS;
  if (!mayBeEarly) await dropReminder(ports.records, reminder);
}

function awaits({ definition, paused, armed_at }: Schedule, { type, time }: Happening['event']): boolean {
  return !paused && time >= armed_at && (definition.on?.types.includes(type) ?? false);
}

/** The schedules whose firings led to an event, earliest first. */
function causesOf({ event, task }: Happening): string[] {
  const origin = event.type === 'schedule.failed' ? (event.data as DataOf<'schedule.failed'>) : task?.trigger;
  return origin ? [...origin.causes, origin.schedule] : [];
}

async function fire(seen: Schedule, happening: Happening, starter: Starter): Promise<void> {
  const { ports, tasks } = starter;
  const { event } = happening;
  const id = firingIdOf(seen, 'event', event.id);
  const { schedule } = await new ScheduleStore(ports, seen.project).change(seen.name, async (now) => {
    if (now?.incarnation !== seen.incarnation || now.firings.some((firing) => firing.id === id)) return now;
    if (!awaits(now, event) || !matches(now.definition, happening)) return now;
    // Its firing may have left the list. Another would take a place in the hour, and move the range.
    const task = { project: now.project, task_id: taskIdFor(now.project, id) };
    if (now.firings.length >= SHOWN_FIRINGS && (await tasks.log.loadRemains(task))) return now;
    const nowMs = ports.clock.now();
    return new Rules(now, tasks, nowMs).afterEvent({
      id,
      cause: 'event',
      to: new Date(nowMs).toISOString(),
      event: { id: event.id, type: event.type },
      causes: causesOf(happening),
    });
  });
  const firing = schedule?.firings.find((each) => each.id === id && !each.is_settled);
  if (schedule && firing) await carryOut(schedule, firing, happening, starter);
}

async function onEvent(event: Envelope, starter: Starter): Promise<void> {
  const { project, subject, seq } = event;
  const schedules = await new ScheduleStore(starter.ports, project).all();
  const concerned = schedules.filter(
    (schedule) => awaits(schedule, event) || schedule.firings.some((firing) => firing.event?.id === event.id),
  );
  if (concerned.length === 0) return;

  const head = seq === undefined ? undefined : await starter.tasks.log.load({ project, task_id: subject });
  // A deleted task's causes are unknown. Learning starts practice tasks on events, which would close a loop unseen.
  if (seq !== undefined && (!head || head.task.learning?.practice)) return;
  await allOf(concerned.map((schedule) => fire(schedule, { event, task: head?.task }, starter)));
}

export function createScheduler(services: TaskServices): Subscriber {
  const starter: Starter = { ...services, callerOf: callersOf(services) };
  return (envelope) => (envelope.type === 'schedule.due' ? onTime : onEvent)(envelope, starter);
}
