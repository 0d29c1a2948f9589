/** JSON Schemas that users and models write. Neither a schema nor a value can hang the process. */
import { runInNewContext } from 'node:vm';
import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { excerpt } from '../domain/stored-text.js';
import { describeProblems, messageOf, MusterError, problemsOf } from '../errors.js';
import type { JsonSchema } from '../ports/models.js';

/** Something wrong with a schema or a value, and the way to it. */
export interface Flaw {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export type Compiled = { readonly parser: z.ZodType } | { readonly flaws: readonly Flaw[] };

const MAX_SCHEMA_CHARACTERS = 20_000;
const MAX_PROGRAM_SIZE = 5_000;
const MAX_FLAWS = 20;
const MAX_EXPANDED_PARTS = 2_000;
const MAX_DEPTH = 64;
/** For what the limits miss, such as `uniqueItems` on a very long list. */
const TIMEOUT_MS = 2_000;

/** Each would change where a reference leads, or what validating returns. */
const UNSUPPORTED = ['$id', '$dynamicRef', '$recursiveRef', '$async'];

const compiled = new LRUCache<string, Promise<Compiled>>({ max: 200 });

/** The context isolates nothing: its timeout is the only way to interrupt synchronous code. */
function inTime<Result>(work: () => Result): Result {
  return runInNewContext('work()', { work }, { timeout: TIMEOUT_MS }) as Result;
}

/** RE2 cannot backtrack. */
async function loadPatternEngine(): Promise<NonNullable<Options['code']>['regExp']> {
  const { RE2JS } = await import('re2js');
  const engine = (pattern: string): { test: (text: string) => boolean; toString: () => string } => {
    try {
      const expression = RE2JS.compile(RE2JS.translateRegExp(pattern));
      if (expression.programSize() > MAX_PROGRAM_SIZE) throw new Error('it is too large');
      // Ajv tells patterns apart by their text.
      return { test: (text) => expression.test(text), toString: () => pattern };
    } catch (cause) {
      const reason = `${messageOf(cause)}; write it for RE2, with no lookarounds or backreferences`;
      throw new Error(`the pattern "${pattern}" cannot be used: ${reason}`, { cause });
    }
  };
  return Object.assign(engine, { code: 'RE2JS' });
}

function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replace(/~1/g, '/').replace(/~0/g, '~'));
}

function flawOf({ instancePath, message = 'is not valid', params }: ErrorObject): Flaw {
  const { additionalProperty, allowedValues } = params as {
    additionalProperty?: string;
    allowedValues?: unknown[];
  };
  const detail = additionalProperty ?? allowedValues?.map((value) => JSON.stringify(value)).join(', ');
  return {
    path: keysOf(instancePath).map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
    message: excerpt(detail === undefined ? message : `${message}: ${detail}`, 500),
  };
}

/** References that branch or loop would take exponential time and memory, so the schema must be small without them. */
function requireSmallExpansion(schema: JsonSchema): void {
  const follow = (pointer: string): unknown =>
    keysOf(decodeURIComponent(pointer)).reduce<unknown>(
      (part, key) => (part as JsonSchema | undefined)?.[key],
      schema,
    );
  let parts = 0;
  const visit = (part: unknown, depth: number): void => {
    if (typeof part !== 'object' || part === null) return;
    if (++parts > MAX_EXPANDED_PARTS || depth > MAX_DEPTH)
      throw new Error(
        `with its references written out, it is endless, or over ${MAX_EXPANDED_PARTS} parts or ${MAX_DEPTH} levels`,
      );
    for (const [key, inner] of Object.entries(part)) {
      if (UNSUPPORTED.includes(key)) throw new Error(`unknown keyword: "${key}"`);
      const isReference = key === '$ref' && typeof inner === 'string';
      if (isReference && !/^#(\/|$)/.test(inner)) throw new Error(`can't resolve reference ${inner}`);
      visit(isReference ? follow(inner) : inner, depth + 1);
    }
  };
  visit(schema, 0);
}

/** Where a key or a text first occurs. */
function pathTo(wanted: string, value: unknown): Flaw['path'] | undefined {
  if (value === wanted) return [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const rest = key === wanted ? [] : pathTo(wanted, inner);
    if (rest) return [Array.isArray(value) ? Number(key) : key, ...rest];
  }
  return undefined;
}

/** Ajv says what it could not compile, but not where that is. */
function flawOfFailure(error: unknown, schema: JsonSchema): Flaw {
  const said = messageOf(error).replace(/^strict mode: | ignored in schema at path .*$/g, '');
  const [, quoted, reference] = /"(.*)"|reference (\S+)/s.exec(said) ?? [];
  const remedy = reference
    ? '; refer only to parts of this schema, as in "#/$defs/NAME"'
    : said.includes('RE2')
      ? ''
      : '; mend or remove that, following JSON Schema 2020-12';
  return { path: pathTo(quoted ?? reference ?? '', schema) ?? [], message: excerpt(said, 500) + remedy };
}

function parserOf(validate: ValidateFunction): z.ZodType {
  const fits = (value: unknown): boolean => {
    try {
      return inTime(() => validate(value));
    } catch (cause) {
      const message = `A value could not be checked against its schema (${messageOf(cause)}). Simplify the schema.`;
      throw new MusterError('invalid_input', message, { cause });
    }
  };
  return z.unknown().superRefine((value, context) => {
    if (fits(value)) return;
    for (const { path, message } of (validate.errors ?? []).slice(0, MAX_FLAWS).map(flawOf))
      context.addIssue({ code: 'custom', path: [...path], message });
  });
}

/** `$schema` and `$id` are dropped: the drafts agree on nearly all that a schema for a model can use. */
async function compile({ $schema, $id, ...schema }: JsonSchema): Promise<Compiled> {
  const [{ default: ajvModule }, { default: formats }, regExp] = await Promise.all([
    import('ajv/dist/2020.js'),
    import('ajv-formats'),
    loadPatternEngine(),
  ]);
  // An instance keeps all that it has compiled, so each schema has its own.
  const ajv = new ajvModule.Ajv2020({
    allErrors: true,
    logger: false,
    ownProperties: true,
    code: { regExp, optimize: false },
  });
  formats.default(ajv);
  try {
    requireSmallExpansion(schema);
    if (ajv.validateSchema(schema) === true) return { parser: parserOf(inTime(() => ajv.compile(schema))) };
  } catch (error) {
    return { flaws: [flawOfFailure(error, schema)] };
  }
  const [first] = (ajv.errors ?? []).map(flawOf);
  return { flaws: first ? [first] : [] };
}

/** Gives a parser that leaves values as they are, or what is wrong with the schema. It describes an object. */
export function compileSchema(schema: JsonSchema): Promise<Compiled> {
  const text = JSON.stringify(schema);
  if (text.length > MAX_SCHEMA_CHARACTERS) {
    const message = `has ${text.length} characters, and the limit is ${MAX_SCHEMA_CHARACTERS}; simplify it`;
    return Promise.resolve({ flaws: [{ path: [], message }] });
  }
  if (schema.type !== 'object') {
    const message = 'must be "object"; put any other value in one of its properties';
    return Promise.resolve({ flaws: [{ path: ['type'], message }] });
  }
  const result = compiled.get(text) ?? compile(schema);
  compiled.set(text, result);
  return result;
}

export const describeFlaws = (flaws: readonly Flaw[]): string =>
  describeProblems(problemsOf({ issues: flaws }));
