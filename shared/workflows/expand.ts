/** Lays out a workflow's steps: its own at the start, and a group's when their turn comes. */
import type { InputValues } from '../domain/flow.js';
import { LIMITS } from '../domain/limits.js';
import { excerpt } from '../domain/stored-text.js';
import { describeProblems } from '../errors.js';
import { evaluate } from './expression.js';
import {
  fillValue,
  fitId,
  namer,
  refusal,
  required,
  stepsOf,
  workflowAt,
  type Frame,
  type Outputs,
  type Placed,
  type Program,
} from './frame.js';
import { bindInputs } from './inputs.js';
import { listIn } from './lists.js';
import { DEFAULT_MAX_ITEMS } from './schema.js';
import { textOf } from './text.js';

export function place(program: Program, frame: Frame): Placed[] {
  const workflow = workflowAt(program, frame);
  const idOf = namer(workflow, frame);
  return stepsOf(workflow, frame).map((step) => ({
    id: idOf(step.id),
    step,
    frame,
    depends_on: step.depends_on.map(idOf),
  }));
}

function itemsOf({ step, frame }: Placed, subtasks: Outputs): unknown[] {
  const { for_each, max_items = DEFAULT_MAX_ITEMS } = step;
  const value =
    typeof for_each === 'string'
      ? evaluate('for_each', for_each, { ...frame.values, subtasks })
      : fillValue(for_each, frame, subtasks);
  const items = typeof value === 'string' ? listIn(value) : value;
  if (!Array.isArray(items))
    throw refusal(`Its for_each gave ${excerpt(textOf(value), 100)}, which is not a list.`);
  if (items.length > max_items)
    throw refusal(
      `Its for_each gave ${items.length} items, and max_items is ${max_items}. Raise that, or ask for fewer.`,
    );
  return items;
}

/** The subtasks of one item or one round. `number` is undefined for a group that has neither. */
export function placeBody(
  program: Program,
  { id, step, frame: outer }: Placed,
  number: number | undefined,
  locals: Omit<Frame['values'], 'inputs'>,
  outputs: Outputs,
): Placed[] {
  const own = number === undefined ? id : `${id}--${number}`;
  const frame = { ...outer, values: { ...outer.values, ...locals } };
  if (step.subtasks) return place(program, { ...frame, within: { step: step.id, prefix: `${own}--` } });
  if (step.workflow === undefined) {
    const { when, for_each, repeat, ...plain } = step;
    return [{ id: fitId(own), step: plain, frame, depends_on: [] }];
  }
  const given = fillValue(step.inputs ?? {}, frame, outputs) as InputValues;
  const { inputs, problems } = bindInputs(required(program.get(step.workflow)), given);
  const { is_vague } = frame;
  if (problems.length > 0 && !is_vague)
    throw refusal(`The workflow "${step.workflow}" cannot start: ${describeProblems(problems)}.`);
  return place(program, { workflow: step.workflow, prefix: `${own}--`, values: { inputs }, is_vague });
}

export function placeRound(program: Program, group: Placed, round: number, outputs: Outputs): Placed[] {
  const { for_each, repeat } = group.step;
  if (repeat) return placeBody(program, group, round, { iteration: round }, outputs);
  if (for_each === undefined) return placeBody(program, group, undefined, {}, outputs);
  const placed: Placed[] = [];
  for (const [at, item] of itemsOf(group, outputs).entries()) {
    if (placed.push(...placeBody(program, group, at + 1, { item, index: at + 1 }, outputs)) > LIMITS.subtasks)
      throw refusal(`Its for_each would make more than ${LIMITS.subtasks} subtasks. Give it fewer items.`);
  }
  return placed;
}
