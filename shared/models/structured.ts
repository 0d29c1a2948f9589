import { isDeepStrictEqual } from 'node:util';
import { runInNewContext } from 'node:vm';
import { jsonrepair } from 'jsonrepair';
import type { z } from 'zod';
import { describeProblems, problemsOf } from '../errors.js';
import { findJsonSpans, type Span } from './json-spans.js';
import { withoutReasoning } from './reasoning.js';

/** A `problem` is written to be sent back to the model. */
export type Parsed<T> =
  { readonly ok: true; readonly value: T } | { readonly ok: false; readonly problem: string };

type JsonObject = Record<PropertyKey, unknown>;

/** For all of one reply. Ordinary repairs take a millisecond, but stray quotes take cubic time. */
const REPAIR_TIME_MS = 500;
const MAX_PROBLEM_LENGTH = 1500;

const ASK_AGAIN = 'Answer with exactly one complete JSON object and nothing else.';

function failure(problem: string): Parsed<never> {
  return { ok: false, problem };
}

function isContainer(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null;
}

function parseObject(read: () => string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(read());
    return isContainer(value) && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function repairObject(text: string, deadline: number): JsonObject | undefined {
  const timeout = Math.floor(deadline - performance.now());
  if (timeout <= 0) return undefined;
  // The context isolates nothing: its timeout is the only way to interrupt synchronous code.
  return parseObject(() => runInNewContext('jsonrepair(text)', { jsonrepair, text }, { timeout }) as string);
}

/** Removes the null properties that the schema objected to, and says whether there were any. */
function dropRefusedNulls(root: unknown, issues: readonly z.core.$ZodIssue[]): boolean {
  const follow = (path: readonly PropertyKey[]): unknown =>
    path.reduce((value, key) => (isContainer(value) ? value[key] : undefined), root);

  const dropped = issues.map((issue) => {
    const value = follow(issue.path);
    if (value !== null) return issue.code === 'invalid_union' && dropRefusedNulls(value, issue.errors.flat());
    const parent = follow(issue.path.slice(0, -1));
    const key = issue.path.at(-1);
    return isContainer(parent) && typeof key === 'string' && Reflect.deleteProperty(parent, key);
  });
  return dropped.includes(true);
}

/** Under a strict schema a model writes null for a field that it means to leave out. */
function validate<T>(object: JsonObject, schema: z.ZodType<T>): Parsed<T> {
  let result = schema.safeParse(object);
  if (!result.success && dropRefusedNulls(object, result.error.issues)) result = schema.safeParse(object);
  if (result.success) return { ok: true, value: result.data };
  const problems = describeProblems(problemsOf(result.error)).slice(0, MAX_PROBLEM_LENGTH);
  return failure(`The JSON does not have the expected shape. ${problems}`);
}

interface Candidate<T> {
  readonly text: string;
  readonly keys: readonly string[];
  readonly parsed: Parsed<T>;
}

function readCandidates<T>(spans: readonly Span[], schema: z.ZodType<T>): Candidate<T>[] {
  const deadline = performance.now() + REPAIR_TIME_MS;
  return spans.map(({ text, whole }) => {
    const object = whole ? (parseObject(() => text) ?? repairObject(text, deadline)) : undefined;
    if (object) return { text, keys: Object.keys(object), parsed: validate(object, schema) };
    return {
      text,
      keys: [],
      parsed: failure(`The JSON is ${whole ? 'malformed' : 'incomplete'}. ${ASK_AGAIN}`),
    };
  });
}

/**
 * Finds the one object in a reply that fits the schema, whatever reasoning, prose or fences surround it.
 * Sloppy JSON is repaired, but a fragment is never finished. A second object that might be the real
 * answer is doubt, and doubt is a failure.
 */
export function parseStructured<T>(text: string, schema: z.ZodType<T>): Parsed<T> {
  const answer = withoutReasoning(text);
  if (/^\s*\{\s*\}\s*$/.test(answer)) return validate({}, schema);

  const spans = findJsonSpans(answer);
  if (!spans) return failure(`The reply holds too many JSON objects. ${ASK_AGAIN}`);
  const candidates = readCandidates(spans, schema);

  const chosen = candidates.find(({ parsed }) => parsed.ok);
  if (!chosen) {
    const longest = candidates.toSorted((a, b) => b.text.length - a.text.length)[0];
    return longest?.parsed ?? failure(`The reply holds no JSON object. ${ASK_AGAIN}`);
  }

  // Other JSON, such as a quoted config file, is harmless unless it is broken off or speaks of the same things.
  const keys = new Set(chosen.keys);
  const isRival = ({ text: other, parsed }: Candidate<T>): boolean =>
    parsed.ok
      ? !isDeepStrictEqual(parsed, chosen.parsed)
      : other.split(/[^\w$-]+/).some((word) => keys.has(word));
  if (candidates.some(isRival) || spans.at(-1)?.text.endsWith('}') === false) {
    return failure(`The reply holds more than one possible answer. ${ASK_AGAIN}`);
  }
  return chosen.parsed;
}

/** Reads a tool call's arguments. Nothing is repaired, because a guess would then be run. */
export function parseToolArguments<T>(text: string, schema: z.ZodType<T>): Parsed<T> {
  const object = text.trim() === '' ? {} : parseObject(() => text);
  return object
    ? validate(object, schema)
    : failure('The arguments must be one complete JSON object. Call the tool again.');
}
