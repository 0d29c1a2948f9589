/** Turns the examples in Python docstrings into tests, so that a weak author is judged by the user's words. */
import { blanked, docstringOf, statementsOf } from './python-source.js';

const MAX_EXAMPLES = 20;
const MAX_EXAMPLE_CHARACTERS = 2_000;
/** Between a call and its result: an arrow, `==`, a verb, or the line break of a doctest. */
const GIVES = /^[ \t]*(?:#[ \t]*)?(?:=+>?|-+>|[➞→]|(?:should )?returns?\b|\r?\n)[ \t]*/;
const CONSTANT = /\b(?:True|False|None)\b|\b\d+(?:\.\d+)?(?:e-?\d+)?/g;
const VALUE = /^(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|-?\d+(?:\.\d+)?(?:e-?\d+)?|True|False|None)/;
const END_OF_EXAMPLE = /^[ \t]*(?:[.,;][ \t]*)?(?:#|\r?\n|"""|''')/;

/** The bracketed text at the start, if it holds only literals. Nothing else is safe to copy into a test. */
function bracketed(text: string): string | undefined {
  const code = blanked(text);
  let depth = 0;
  for (const { 0: bracket, index } of /^[([{]/.test(code) ? code.matchAll(/[()[\]{}]/g) : []) {
    depth += '([{'.includes(bracket) ? 1 : -1;
    if (depth > 0) continue;
    const isLiteral = /^[\s()[\]{},:-]*$/.test(code.slice(0, index).replace(CONSTANT, ''));
    return isLiteral ? text.slice(0, index + 1) : undefined;
  }
  return undefined;
}

function assertionAt(name: string, text: string): string | undefined {
  const parameters = bracketed(text);
  const link = parameters && GIVES.exec(text.slice(parameters.length))?.[0];
  if (!link) return undefined;
  const rest = text.slice(parameters.length + link.length);
  const result = bracketed(rest) ?? VALUE.exec(rest)?.[0];
  if (!result || !END_OF_EXAMPLE.test(rest.slice(result.length))) return undefined;
  const expected = /^-?\d+\.\d/.test(result) ? `pytest.approx(${result})` : result;
  return `assert ${name}${parameters} == ${expected}`;
}

function assertionsIn(name: string, docstring: string): string[] {
  const calls = [...docstring.matchAll(new RegExp(`(?<![\\w.(])${name} ?(?=\\()`, 'g'))];
  const found = calls.flatMap(
    ({ 0: call, index }) =>
      assertionAt(name, docstring.slice(index + call.length, index + MAX_EXAMPLE_CHARACTERS)) ?? [],
  );
  return [...new Set(found)].slice(0, MAX_EXAMPLES);
}

/** Tests of the functions that changed, from their docstrings as they were before. Undefined if there are none. */
export function exampleTests(
  path: string,
  before: string,
  after: string,
): { path: string; content: string } | undefined {
  if (!/^([A-Za-z_]\w*\/)*[A-Za-z_]\w*\.py$/.test(path)) return undefined;
  const unchanged = new Set(statementsOf(after).map(({ text }) => text.trim()));
  const functions = statementsOf(before)
    .filter(({ kind, text }) => kind === 'definition' && !unchanged.has(text.trim()))
    .map((statement) => ({ name: statement.name ?? '', docstring: docstringOf(statement) ?? '' }))
    .map(({ name, docstring }) => ({ name, assertions: assertionsIn(name, docstring) }))
    .filter(({ assertions }) => assertions.length > 0);
  if (functions.length === 0) return undefined;

  const folders = path.replace(/\.py$/, '').split('/');
  const tests = functions.map(
    ({ name, assertions }) => `def test_${name}_examples():\n    ${assertions.join('\n    ')}\n`,
  );
  const pytest = tests.some((test) => test.includes('pytest.approx')) ? 'import pytest\n' : '';
  const imports = `${pytest}from ${folders.join('.')} import ${functions.map(({ name }) => name).join(', ')}\n`;
  return { path: `test_${folders.join('_')}_examples.py`, content: [imports, ...tests].join('\n\n') };
}
