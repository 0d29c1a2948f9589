/** The CEL of `when`, `for_each` and `until`. */
import { createContext, Script } from 'node:vm';
import { Environment, type ASTNode } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';
import { excerpt } from '../domain/stored-text.js';
import { messageOf, MusterError } from '../errors.js';
import { jsonIn, linesIn } from './lists.js';
import { childrenOf, meter, requireRoom } from './meter.js';
import { WORKFLOW_LIMITS, type InputSpec } from './schema.js';

/** The library's own `matches` backtracks and its `join` has no bound. Neither can be replaced under its name. */
const MATCHES = 'matches_';
const JOIN = 'join_';
const CEL_TYPES: Partial<Record<InputSpec['type'], string>> = {
  string: 'string',
  text: 'string',
  integer: 'int',
  boolean: 'bool',
  list: 'list',
};

/** CEL's whole numbers are BigInts. */
function toCel(value: unknown): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  return new Map(Object.entries(value).map(([key, inner]) => [key, toCel(inner)]));
}

function fromCel(value: unknown): unknown {
  const plain = (_: string, inner: unknown): unknown => {
    if (inner instanceof Map) return Object.fromEntries(inner);
    return typeof inner === 'bigint' ? Number(inner) : inner;
  };
  return JSON.parse(JSON.stringify(value ?? null, plain));
}

function join(parts: unknown[], separator = ''): string {
  if (parts.some((part) => typeof part !== 'string')) throw new Error('join takes a list of texts');
  requireRoom(parts.reduce<number>((size, part) => size + String(part).length + separator.length, 0));
  return parts.join(separator);
}

const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const BASE = new Environment({
  homogeneousAggregateLiterals: false,
  limits: { maxAstNodes: 300, maxDepth: 40 },
})
  .registerFunction(`string.${MATCHES}(string): bool`, (text: string, pattern: string) =>
    RE2JS.compile(pattern).matcher(text).find(),
  )
  .registerFunction(`list<string>.${JOIN}(): string`, join)
  .registerFunction(`list<string>.${JOIN}(string): string`, join)
  .registerFunction('json(string): dyn', (text: string) => toCel(jsonIn(text)))
  .registerFunction('lines(string): list<string>', linesIn)
  .registerVariable('subtasks', 'map<string, map<string, string>>')
  .registerVariable('item', 'dyn')
  .registerVariable('index', 'int')
  .registerVariable('iteration', 'int');
// JSON does not tell 7 from 7.0, so a rule must not fail because a number happened to be whole.
for (const [sign, reckon] of Object.entries(ARITHMETIC)) {
  for (const operands of [`int ${sign} double`, `double ${sign} int`])
    BASE.registerOperator(`${operands}: double`, (a, b) => reckon(Number(a), Number(b)));
}
const UNTYPED = BASE.clone().registerVariable('inputs', 'map');

const LITERAL = /[rR](?:"[^"]*"|'[^']*')|"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/;
const REWRITTEN = new RegExp(
  `${LITERAL.source}|(?<![\\w.]|has\\( ?)subtasks\\.([\\w-]+)(?=\\.)|\\.\\s*(matches|join)(?=\\s*\\()`,
  'g',
);

/** An id may hold a hyphen or begin with a digit, which a field of CEL may not. `has` takes only a field. */
function rewrite(source: string): string {
  return source.replace(REWRITTEN, (token, id: string | undefined, method: string | undefined) => {
    if (id !== undefined) return `subtasks["${id}"]`;
    return method === undefined ? token : `.${method === 'join' ? JOIN : MATCHES}`;
  });
}

function reasonOf(error: unknown): string {
  const { summary = messageOf(error) } = error as { summary?: string };
  return excerpt(summary.replaceAll(MATCHES, 'matches').replaceAll(JOIN, 'join'), 400);
}

/** A variable and the fields after it, as in `subtasks.plan.output`. */
export interface Use {
  readonly path: readonly string[];
  /** The expression asks whether it is there. */
  readonly isTested?: boolean;
}

const literalOf = (node: ASTNode | undefined): string | undefined =>
  node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;

function pathOf(node: ASTNode | undefined): string[] | undefined {
  if (node?.op === 'id') return [node.args];
  if (node?.op !== '.' && node?.op !== '[]') return undefined;
  const [head, field] = [pathOf(node.args[0]), node.op === '.' ? node.args[1] : literalOf(node.args[1])];
  return head && field !== undefined ? [...head, field] : undefined;
}

const MACROS = ['all', 'exists', 'exists_one', 'map', 'filter', 'bind'];

/** Throws for a pattern that RE2 refuses. */
function usesIn(node: ASTNode): Use[] {
  const path = pathOf(node);
  if (path) return [{ path }];
  const tested =
    node.op === 'in' && pathOf(node.args[1])?.join() === 'inputs'
      ? ['inputs', ...[literalOf(node.args[0]) ?? []].flat()]
      : node.op === 'call' && node.args[0] === 'has' && pathOf(node.args[1][0]);
  if (tested && tested.length > 1) return [{ path: tested, isTested: true }];
  const inner = childrenOf(node).flatMap(usesIn);
  if (node.op !== 'rcall') return inner;
  const [name, , [first]] = node.args;
  if (name === MATCHES) RE2JS.compile(literalOf(first) ?? '');
  const bound = MACROS.includes(name) && first?.op === 'id' && first.args;
  return inner.filter((use) => use.path[0] !== bound);
}

export function usesOf(source: string): { uses: Use[] } | { problem: string } {
  try {
    return { uses: usesIn(UNTYPED.parse(rewrite(source)).ast) };
  } catch (error) {
    const remedy = source.includes('{{')
      ? 'write names without {{ }}, as in inputs.x == "a"'
      : 'compare with ==, join with && and ||, put text in quotes, and write patterns for RE2';
    return { problem: `is not valid CEL (${reasonOf(error)}); ${remedy}` };
  }
}

export type TypeCheck = (source: string, wanted: 'condition' | 'list') => string | undefined;

/** Says what is wrong with the types in an expression. `inputs` are the declared ones, if any are. */
export function typeCheckFor(inputs: readonly InputSpec[] | undefined): TypeCheck {
  const schema = Object.fromEntries((inputs ?? []).map(({ name, type }) => [name, CEL_TYPES[type] ?? 'dyn']));
  const environment = inputs?.length ? BASE.clone().registerVariable({ name: 'inputs', schema }) : UNTYPED;
  return (source, wanted) => {
    const { type = '', error } = environment.check(rewrite(source));
    if (error)
      return `has a type error (${reasonOf(error)}); outputs are text, which int() and json() convert`;
    const given = `${type.startsWith('i') ? 'an' : 'a'} ${type}`;
    if (wanted === 'condition')
      return /^(bool|dyn)$/.test(type)
        ? undefined
        : `gives ${given}, not true or false; compare it, as in x == "yes"`;
    return /^(list|string|dyn)/.test(type)
      ? undefined
      : `gives ${given}; give a list, or a text that holds one`;
  };
}

/** The script is only a way to put a time limit on synchronous work. */
const timed = { script: new Script('run()'), context: createContext({}) };

/** Gives plain JSON. `field` names the expression in an error. */
export function evaluate(field: string, source: string, values: object): unknown {
  const { expressionMs: timeout } = WORKFLOW_LIMITS;
  const variables = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, toCel(value)]));
  try {
    const run = UNTYPED.parse(rewrite(source));
    meter(run.ast);
    timed.context.run = (): unknown => fromCel(run(variables));
    return timed.script.runInContext(timed.context, { timeout });
  } catch (cause) {
    const retryable = (cause as { code?: unknown }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const reason = retryable ? `it took more than ${timeout} ms; simplify it` : reasonOf(cause);
    throw new MusterError('invalid_input', `Its ${field} (${excerpt(source, 200)}) failed: ${reason}.`, {
      cause,
      retryable,
    });
  } finally {
    timed.context.run = undefined;
  }
}

export function holds(field: string, condition: string | boolean, values: object): boolean {
  const value = typeof condition === 'boolean' ? condition : evaluate(field, condition, values);
  if (typeof value === 'boolean') return value;
  const given = excerpt(JSON.stringify(value), 100);
  throw new MusterError(
    'invalid_input',
    `Its ${field} (${excerpt(String(condition), 200)}) gave ${given}, not true or false. Compare it with a value.`,
  );
}
