/** Refuses, when a schedule is saved, whatever is already known to fail when it fires. */
import { placeholdersIn } from '../agents/placeholders.js';
import { prepareTask } from '../api/new-task/create.js';
import { taskIdFor } from '../api/new-task/once.js';
import { parseInput } from '../api/parse.js';
import { taskRequestSchema } from '../api/schemas/task-request.js';
import type { Caller } from '../api/route.js';
import { CATALOGUE } from '../bus/catalogue/index.js';
import { parseFields } from '../definitions/check-fields.js';
import { formatOf, readDocument, type Fault } from '../definitions/document.js';
import { quoted, suggest } from '../definitions/suggest.js';
import { hasCode, invalidInput, type MusterError, type Problem } from '../errors.js';
import { TRIGGER_TYPES } from '../topology.js';
import { timingFaults } from './cron.js';
import { scheduleDefinitionSchema, SCHEDULE_LIMITS, type ScheduleDefinition } from './definition.js';
import { OUTSIDE, OUTSIDE_TYPE } from './outside.js';
import {
  DATA,
  EVENT_VARIABLES,
  FIRING_VARIABLES,
  mapTexts,
  OUTPUTS,
  rangeValues,
  requestOf,
  type Values,
} from './variables.js';

function sizeFaults(...forms: unknown[]): Fault[] {
  const { bytes } = SCHEDULE_LIMITS;
  const fits = forms.every((form) => Buffer.byteLength(JSON.stringify(form)) <= bytes);
  return fits
    ? []
    : [{ path: [], message: `a schedule may have ${bytes} bytes; move its long texts into a workflow` }];
}

function kindFaults(definition: ScheduleDefinition): Fault[] {
  const { cron, on } = definition;
  if (cron === undefined && !on)
    return [{ path: ['cron'], message: 'is missing; give a cron pattern, or the events to fire on in "on"' }];
  const [kind, foreign] = on
    ? (['events', ['cron', 'catch_up']] as const)
    : (['cron', ['max_per_hour']] as const);
  return foreign
    .filter((field) => field in definition)
    .map((field) => ({
      path: [field],
      isAtKey: true,
      message: `is not for a schedule that fires on ${kind}; remove it`,
    }));
}

function typeFaults({ on }: ScheduleDefinition): Fault[] {
  return (on?.types ?? []).flatMap((type, index) => {
    if (TRIGGER_TYPES.includes(type) || OUTSIDE_TYPE.test(type)) return [];
    const message = CATALOGUE.has(type)
      ? `${quoted(type)} cannot fire a schedule; use one of ${TRIGGER_TYPES.join(', ')}`
      : `${quoted(type)} is not a type of event; ${suggest(type, TRIGGER_TYPES)}`;
    return [{ path: ['on', 'types', index], message }];
  });
}

function variableFaults(definition: ScheduleDefinition): Fault[] {
  const { types = [], match = {} } = definition.on ?? {};
  const fields = types.flatMap((type) => Object.keys(CATALOGUE.get(type)?.data.shape ?? {}));
  const ofEvent = definition.on ? [...EVENT_VARIABLES, ...new Set(fields.map((field) => DATA + field))] : [];
  const ofFiring = [...FIRING_VARIABLES, ...ofEvent, ...(definition.on ? ['task.output'] : [])];
  // Nothing is known of another system's data, and only the first level of Muster's own is checked.
  const isData = (name: string): boolean =>
    name.startsWith(DATA) &&
    (types.some((type) => type.startsWith(OUTSIDE)) ||
      fields.some((field) => name.startsWith(`${DATA}${field}.`)));

  const faults: Fault[] = [];
  function check(name: string, known: readonly string[], place: Omit<Fault, 'message'>): void {
    if (!known.includes(name) && !isData(name))
      faults.push({ ...place, message: `${quoted(name)} is not a variable here; ${suggest(name, known)}` });
  }
  for (const name of Object.keys(match)) check(name, ofEvent, { path: ['on', 'match', name], isAtKey: true });
  mapTexts(definition, (text, path) => {
    for (const { name, text: at } of placeholdersIn(text)) check(name, ofFiring, { path, at });
    return text;
  });
  return faults;
}

/** The values of a first firing, which has no previous task, and of one whose outputs are as long as they can be. */
function samples(definition: ScheduleDefinition, nowMs: number): Values[] {
  const now = new Date(nowMs).toISOString();
  const range = rangeValues({ from: now, to: now }, definition);
  const longest = 'x'.repeat(SCHEDULE_LIMITS.outputCharacters);
  return [
    (name) => range[name] ?? (name.startsWith('previous.') ? '' : '1'),
    (name) => range[name] ?? (OUTPUTS.some((output) => output === name) ? longest : '1'),
  ];
}

async function taskFaults(definition: ScheduleDefinition, caller: Caller): Promise<Fault[]> {
  const { project, ports } = caller;
  const identity = { project, task_id: taskIdFor(project, 'trial'), request_sha256: '' };
  const firing = { ...caller, trigger: { schedule: 'trial', causes: [] } };
  try {
    for (const values of samples(definition, ports.clock.now()))
      await prepareTask(parseInput(taskRequestSchema, requestOf(definition, values)), identity, firing);
    return [];
  } catch (error) {
    if (!hasCode(error, 'invalid_input') || error.problems.length === 0) throw error;
    return error.problems.map(({ field, message }) => ({
      path: (field.match(/[^.[\]]+/g) ?? []).map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
      message,
    }));
  }
}

/** YAML gives `*` and `@` meanings of its own, and says so in terms that mean nothing to the writer of a pattern. */
function withRemedy(problem: Problem, source: string): Problem {
  const line = source.split('\n')[(problem.line ?? 0) - 1] ?? '';
  if (!/^\s*cron:\s*[*@]/.test(line)) return problem;
  return {
    ...problem,
    field: 'cron',
    message: 'a pattern that starts with * or @ must be in quotes; add them',
  };
}

/** Reads YAML or JSON. It throws for all the faults of one stage together, each with its line and column. */
export async function checkedDefinition(source: string, caller: Caller): Promise<ScheduleDefinition> {
  const reading = readDocument({ source, format: formatOf(source) === 'json' ? 'json' : 'yaml' }, 'goal');
  if ('problem' in reading) throw invalidInput([withRemedy(reading.problem, source)]);
  const refusal = (faults: readonly Fault[]): MusterError => invalidInput(faults.map(reading.locate));
  function refuse(faults: readonly Fault[]): void {
    if (faults.length > 0) throw refusal(faults);
  }

  const parsed = parseFields(scheduleDefinitionSchema, reading.fields);
  if ('faults' in parsed) throw refusal(parsed.faults);
  const definition = parsed.value;
  refuse(sizeFaults(source, definition));
  refuse([
    ...kindFaults(definition),
    ...timingFaults(definition, caller.ports.clock.now()),
    ...typeFaults(definition),
  ]);
  refuse(variableFaults(definition));
  refuse(await taskFaults(definition, caller));
  return definition;
}
