/** What checking each kind of definition has in common. */
import type { z } from 'zod';
import type { BuiltIns } from '../agents/catalog.js';
import { placeholdersIn } from '../agents/placeholders.js';
import type { Models } from '../ports/models.js';
import type { Finder } from '../workflows/program.js';
import type { Fault } from './document.js';
import { DEFINITION_LIMITS, type Entry, type Named } from './entry.js';
import { quoted, suggest } from './suggest.js';

/** What a definition is checked against. */
export interface Standards {
  readonly builtIns: BuiltIns;
  readonly models: Pick<Models, 'resolve' | 'costUsd'>;
  /** The project as it would be after the change. */
  readonly findWorkflow: Finder;
  readonly skills: () => Promise<readonly string[]>;
}

/** Another definition that must exist, and where it is named. */
export interface Reference extends Named, Omit<Fault, 'message'> {}

export interface Verdict {
  readonly faults: readonly Fault[];
  readonly warnings?: readonly Fault[];
  readonly references?: readonly Reference[];
  /** What to store, if there are no faults. */
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly summary?: Entry['summary'];
}

const NOUNS: Readonly<Record<string, string>> = {
  array: 'a list, as in [a, b]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number, with no quotes',
  object: 'a set of fields',
  record: 'a set of fields',
  string: 'text, in quotes if need be',
};

const withRemedy: z.core.$ZodErrorMap = (issue) => {
  const isMissing = issue.input === undefined;
  switch (issue.code) {
    case 'invalid_type':
      return `${isMissing ? 'is missing; give' : 'must be'} ${NOUNS[issue.expected] ?? issue.expected}`;
    case 'invalid_value': {
      const given = typeof issue.input === 'string' ? issue.input : '';
      return `${isMissing ? 'is missing' : 'is not a choice'}; ${suggest(given, issue.values.map(String))}`;
    }
    case 'unrecognized_keys':
      // `faultsOf` words these, one for each key. It needs the known keys, which only this map is shown.
      return Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {}).join();
    default:
      return undefined;
  }
};

const MAX_UNKNOWN_KEYS = 20;

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  if (issue.code !== 'unrecognized_keys') return [issue];
  return issue.keys.slice(0, MAX_UNKNOWN_KEYS).map((key) => ({
    path: [...issue.path, key],
    isAtKey: true,
    message: `is an unknown field; ${suggest(key, issue.message.split(','))}`,
  }));
}

export function parseFields<Value>(
  schema: z.ZodType<Value>,
  fields: unknown,
): { value: Value } | { faults: Fault[] } {
  const { data, error } = schema.safeParse(fields, { error: withRemedy });
  return error ? { faults: error.issues.flatMap(faultsOf) } : { value: data };
}

export function placeholderFaults(field: string, text: string, known: readonly string[]): Fault[] {
  const placeholders = placeholdersIn(text);
  const { placeholders: limit } = DEFINITION_LIMITS;
  if (placeholders.length > limit)
    return [
      {
        path: [field],
        message: `has ${placeholders.length} variables, and the limit is ${limit}; use fewer`,
      },
    ];
  return placeholders
    .filter(({ name }) => !known.includes(name))
    .map(({ name, text: at }) => ({
      path: [field],
      at,
      message: `${quoted(name)} is an unknown variable (for the text itself, write \\${at}); ${suggest(name, known)}`,
    }));
}
