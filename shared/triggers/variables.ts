/** What a schedule's goal, inputs and pattern can name. Every value is text, and is never read as a template. */
import { fill } from '../agents/placeholders.js';
import type { Envelope } from '../bus/envelope.js';
import type { TaskStore } from '../core/task-store.js';
import { finalSubtasks } from '../domain/graph.js';
import { excerpt } from '../domain/stored-text.js';
import type { Task } from '../domain/task.js';
import { dateIn } from './cron.js';
import { SCHEDULE_LIMITS, taskFieldsOf, type ScheduleDefinition } from './definition.js';
import type { Firing } from './schedule.js';

export type Values = (name: string) => string;

/** The event that fires a schedule, and the task that it is about. */
export interface Happening {
  readonly event: Pick<Envelope, 'id' | 'type' | 'time' | 'agent' | 'data'>;
  readonly task?: Task | undefined;
}

export const DATA = 'event.data.';
export const OUTPUTS = ['previous.output', 'task.output'] as const;

const FIRING = ['from', 'to', 'from_date', 'to_date'].map((name) => `firing.${name}`);
export const FIRING_VARIABLES: readonly string[] = [...FIRING, 'previous.task_id', 'previous.output'];

const OF_EVENT: Readonly<Record<string, (happening: Happening) => unknown>> = {
  'event.id': ({ event }) => event.id,
  'event.type': ({ event }) => event.type,
  'event.time': ({ event }) => event.time,
  'event.agent': ({ event }) => event.agent,
  'event.data': ({ event }) => event.data,
  'task.id': ({ task }) => task?.task_id,
  'task.goal': ({ task }) => task?.goal,
  'task.workflow': ({ task }) => task?.workflow?.name,
  'task.schedule': ({ task }) => task?.trigger?.schedule,
};

/** Besides those under `event.data.`. */
export const EVENT_VARIABLES: readonly string[] = Object.keys(OF_EVENT);

function fieldOf(value: unknown, name: string): unknown {
  const isThere = typeof value === 'object' && value !== null && Object.hasOwn(value, name);
  return isThere ? (value as Record<string, unknown>)[name] : undefined;
}

function eventValue(name: string, happening: Happening): string {
  const path = name.slice(DATA.length).split('.');
  const value = name.startsWith(DATA)
    ? path.reduce(fieldOf, happening.event.data)
    : OF_EVENT[name]?.(happening);
  if (value === undefined || value === null) return '';
  return excerpt(typeof value === 'string' ? value : JSON.stringify(value), SCHEDULE_LIMITS.outputCharacters);
}

export function matches({ on }: ScheduleDefinition, happening: Happening): boolean {
  return Object.entries(on?.match ?? {}).every(([name, wanted]) =>
    [wanted].flat().map(String).includes(eventValue(name, happening)),
  );
}

async function outputOf(task: Task | undefined, { contents }: TaskStore): Promise<string> {
  let text = '';
  if (task?.status !== 'completed') return text;
  for (const { output } of finalSubtasks(task.graph)) {
    if (text.length > SCHEDULE_LIMITS.outputCharacters) break;
    text += (text && '\n\n') + (await contents.of(task.project).getText(output ?? ''));
  }
  return excerpt(text, SCHEDULE_LIMITS.outputCharacters);
}

export function rangeValues(
  { from, to }: Pick<Firing, 'from' | 'to'>,
  { time_zone }: ScheduleDefinition,
): Record<string, string> {
  return {
    'firing.from': from,
    'firing.to': to,
    'firing.from_date': dateIn(from, time_zone),
    'firing.to_date': dateIn(to, time_zone),
  };
}

export async function valuesFor(
  { project, definition }: { readonly project: string; readonly definition: ScheduleDefinition },
  firing: Firing,
  happening: Happening | undefined,
  tasks: TaskStore,
): Promise<Values> {
  const task_id = firing.previous_task_id;
  const previous = task_id === null ? undefined : await tasks.log.load({ project, task_id });
  const values: Record<string, string> = {
    ...rangeValues(firing, definition),
    'previous.task_id': task_id ?? '',
    'previous.output': await outputOf(previous?.task, tasks),
    'task.output': await outputOf(happening?.task, tasks),
  };
  return (name) => values[name] ?? (happening ? eventValue(name, happening) : '');
}

/** Gives the task's fields with `change` applied to each text of its goal and its inputs. */
export function mapTexts(
  definition: ScheduleDefinition,
  change: (text: string, path: PropertyKey[]) => string,
): object {
  function visit(value: unknown, path: PropertyKey[]): unknown {
    if (typeof value === 'string') return change(value, path);
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key])]));
  }
  const fields = Object.entries(taskFieldsOf(definition));
  return Object.fromEntries(
    fields.map(([key, value]) => [key, key === 'goal' || key === 'inputs' ? visit(value, [key]) : value]),
  );
}

/** The body that `POST /tasks` would be sent. */
export const requestOf = (definition: ScheduleDefinition, values: Values): object =>
  mapTexts(definition, (text) => fill(text, values));
