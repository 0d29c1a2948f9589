/** Where in a workflow a subtask stands, and the values that its texts and expressions can name. */
import type { InputValues } from '../domain/flow.js';
import { LIMITS } from '../domain/limits.js';
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { Step, Workflow } from './schema.js';
import { placeholdersIn, render, textOf, type Filling, type Placeholder } from './text.js';

export interface Frame {
  readonly workflow: string;
  /** What the ids of the workflow's own steps begin with. */
  readonly prefix: string;
  /** For the steps within a step's `subtasks`: that step, and what their ids begin with. */
  readonly within?: { readonly step: string; readonly prefix: string };
  readonly values: {
    readonly inputs: InputValues;
    readonly item?: unknown;
    readonly index?: number;
    readonly iteration?: number;
  };
  /** In a dry run: some values depend on work that has not been done. */
  readonly is_vague?: boolean | undefined;
}

/** Each workflow, by the reference that names it. The task's own comes first. */
export type Program = ReadonlyMap<string, Workflow>;

/** A step in its place. `id` is its subtask's. */
export interface Placed {
  readonly id: string;
  readonly step: Step;
  readonly frame: Frame;
  /** Empty for those that come first in their list. */
  readonly depends_on: string[];
}

export const refusal = (message: string): MusterError => new MusterError('invalid_input', message);

export function workflowAt(program: Program, { workflow }: Frame): Workflow {
  return required(program.get(workflow));
}

/** What expressions see as `subtasks`. */
export type Outputs = Readonly<Record<string, { readonly output: string; readonly status: string }>>;

const MAX_ID_CHARACTERS = 64;
const HASH_CHARACTERS = 10;

export function fitId(id: string): string {
  if (id.length <= MAX_ID_CHARACTERS) return id;
  return `${id.slice(0, MAX_ID_CHARACTERS - HASH_CHARACTERS - 1)}-${derivedId(id).slice(0, HASH_CHARACTERS)}`;
}

export function required<Value>(value: Value | undefined): Value {
  if (value !== undefined) return value;
  throw new MusterError('unreadable_data', "A subtask names a step that its task's workflow lacks.");
}

export function stepsOf({ subtasks }: Workflow, { within }: Frame): Step[] {
  return within ? required(subtasks.find(({ id }) => id === within.step)?.subtasks) : subtasks;
}

/** Gives the id of the subtask that a step's name stands for. */
export function namer(workflow: Workflow, frame: Frame): (name: string) => string {
  const inner = new Set(frame.within && stepsOf(workflow, frame).map(({ id }) => id));
  return (name) => fitId((inner.has(name) ? required(frame.within).prefix : frame.prefix) + name);
}

function valueOf({ path, text }: Placeholder, { values, is_vague }: Frame, subtasks: Outputs): unknown {
  let value: unknown = { ...values, subtasks };
  for (const [depth, key] of path.entries()) {
    value =
      typeof value === 'object' && value !== null && Object.hasOwn(value, key)
        ? Reflect.get(value, key)
        : undefined;
    if (value !== undefined) continue;
    if (is_vague) return text;
    // An undeclared input that some condition asks after may be left out.
    if (path[0] === 'inputs' && depth === 1) return '';
    throw refusal(`${text} has no value: there is no "${key}" in ${path.slice(0, depth).join('.')}.`);
  }
  return value;
}

/** If `outputs` is a function from a step's name to its id, they are left for the subtask's own worker to fill in. */
export function filler(
  frame: Frame,
  outputs: Outputs | ((name: string) => string),
): (placeholder: Placeholder) => Filling {
  if (typeof outputs !== 'function') return (placeholder) => textOf(valueOf(placeholder, frame, outputs));
  return (placeholder) => {
    const [root, name = ''] = placeholder.path;
    return root === 'subtasks' ? { subtask_id: outputs(name) } : textOf(valueOf(placeholder, frame, {}));
  };
}

/** Fills in every text within a value. One that is a placeholder and no more keeps the type of what it names. */
export function fillValue(value: unknown, frame: Frame, outputs: Outputs): unknown {
  if (Array.isArray(value)) return value.map((each) => fillValue(each, frame, outputs));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, fillValue(each, frame, outputs)]),
    );
  if (typeof value !== 'string') return value;
  const [first] = placeholdersIn(value);
  return first?.text === value ? valueOf(first, frame, outputs) : render(value, filler(frame, outputs)).text;
}

export function requireInstructions(id: string, text: string): string {
  if (text.length <= LIMITS.instructionCharacters) return text;
  throw refusal(
    `The instructions of "${id}" come to ${text.length} characters, and the limit is ${LIMITS.instructionCharacters}. Supply long texts as files, or depend on a step instead of quoting it.`,
  );
}
