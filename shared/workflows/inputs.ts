/** Holds a workflow's inputs to their declarations. A command line or a form gives only text, which is converted. */
import { quoted, suggest } from '../definitions/suggest.js';
import type { InputValues } from '../domain/flow.js';
import { hasCode, type Problem } from '../errors.js';
import { listIn } from './lists.js';
import type { InputSpec, Workflow } from './schema.js';
import { textOf } from './text.js';

type Type = InputSpec['type'];

const DECIMAL = /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i;

function toText(value: unknown): string | undefined {
  return typeof value === 'object' ? undefined : textOf(value);
}

function toNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

function toList(value: unknown): unknown[] | undefined {
  if (typeof value !== 'string') return Array.isArray(value) ? value : undefined;
  try {
    return listIn(value);
  } catch (error) {
    if (!hasCode(error, 'invalid_input')) throw error;
    return undefined;
  }
}

const TYPES: Readonly<Record<Type, { noun: string; empty: unknown; convert: (value: unknown) => unknown }>> =
  {
    string: { noun: 'text', empty: '', convert: toText },
    text: { noun: 'text', empty: '', convert: toText },
    number: { noun: 'a number, such as 2.5', empty: 0, convert: toNumber },
    integer: {
      noun: 'a whole number',
      empty: 0,
      convert: (value) => [toNumber(value)].find(Number.isSafeInteger),
    },
    boolean: {
      noun: 'true or false',
      empty: false,
      convert: (value) => [true, false].find((each) => String(each) === toText(value)?.trim().toLowerCase()),
    },
    list: { noun: 'a list, as in ["a", "b"]', empty: [], convert: toList },
    any: { noun: 'a value', empty: '', convert: (value) => value },
  };

export function emptyValueOf(type: Type): unknown {
  return TYPES[type].empty;
}

export function typeOfValue(value: unknown): Type {
  if (Array.isArray(value)) return 'list';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  if (typeof value === 'object' && value !== null) return 'any';
  return typeof value === 'boolean' ? 'boolean' : 'string';
}

/** The choices of a list are for its items. */
export function convert(
  { type, choices }: Pick<InputSpec, 'type' | 'choices'>,
  given: unknown,
): { value: unknown } | { problem: string } {
  const value = TYPES[type].convert(given);
  if (value === undefined)
    return { problem: `${quoted(textOf(given))} does not fit; give ${TYPES[type].noun}` };
  const allowed = choices?.map(textOf);
  const odd =
    allowed &&
    [value]
      .flat()
      .map(textOf)
      .find((each) => !allowed.includes(each));
  if (!allowed || odd === undefined) return { value };
  return { problem: `${quoted(odd)} is not a choice; ${suggest(odd, allowed)}` };
}

/** The names that are missing or unknown. Null counts as missing. */
export function nameProblems({ inputs, declares_inputs }: Workflow, given: InputValues): Problem[] {
  const values = new Map(Object.entries(given));
  const known = inputs.map(({ name }) => name);
  const unknown = declares_inputs ? [...values.keys()].filter((name) => !known.includes(name)) : [];
  const missing = inputs.filter(({ name, required }) => required && (values.get(name) ?? null) === null);
  return [
    ...unknown.map((name) => ({ field: name, message: `is an unknown input; ${suggest(name, known)}` })),
    ...missing.map(({ name, type, description }) => ({
      field: name,
      message: `is missing; give ${TYPES[type].noun}${description ? ` (${description})` : ''}`,
    })),
  ];
}

/** Each problem's field is `inputs.NAME`. */
export function bindInputs(
  workflow: Workflow,
  given: InputValues,
): { inputs: InputValues; problems: Problem[] } {
  const problems = nameProblems(workflow, given);
  const values = new Map(Object.entries(given).filter(([, value]) => value !== null));
  for (const spec of workflow.inputs) {
    const result = values.has(spec.name) ? convert(spec, values.get(spec.name)) : { value: spec.default };
    if ('problem' in result) problems.push({ field: spec.name, message: result.problem });
    else if (result.value !== undefined) values.set(spec.name, result.value);
  }
  return {
    inputs: Object.fromEntries(values),
    problems: problems.map(({ field, message }) => ({ field: `inputs.${field}`, message })),
  };
}
