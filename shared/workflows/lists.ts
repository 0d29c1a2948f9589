/** Reads the data in a text that a model or a person wrote. */
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';
import { parseJson } from '../json.js';

const BULLET = /^\s*(?:[-*+•]|\d{1,4}[.)])\s+/;
const FENCE = /^\s*```/;

const withoutThinking = (text: string): string => text.split('</think>').at(-1) ?? '';

/** The whole text, or else a fenced block, or else all from the first bracket to the last. */
function findJson(text: string): unknown {
  const answer = withoutThinking(text);
  const fenced = answer.split(/^ {0,3}```.*$/m)[1] ?? '';
  const end = Math.max(answer.lastIndexOf(']'), answer.lastIndexOf('}'));
  return (
    parseJson(answer) ??
    parseJson(fenced) ??
    parseJson(answer.slice(Math.max(0, answer.search(/[[{]/)), end + 1))
  );
}

function unreadable(text: string, wanted: string): MusterError {
  return new MusterError('invalid_input', `${JSON.stringify(excerpt(text.trim(), 100))} ${wanted}`);
}

export function jsonIn(text: string): unknown {
  const value = findJson(text);
  if (value === undefined)
    throw unreadable(text, 'holds no JSON; ask for JSON, or give the agent an output_schema');
  return value;
}

/** If any line has a bullet or a number, the outermost of those are the list, and the rest is prose or detail. */
export function linesIn(text: string): string[] {
  const lines = withoutThinking(text)
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== '' && !FENCE.test(line));
  const bulleted = lines.filter((line) => BULLET.test(line));
  const indent = bulleted[0]?.search(/\S/) ?? 0;
  const items = bulleted.length > 0 ? bulleted.filter((line) => line.search(/\S/) <= indent) : lines;
  return items.map((line) => line.replace(BULLET, '').trim());
}

const LINE_OF_JSON = /^[ \t]{0,9}[[{] {0,9}(["'{\]]|\r?$)/m;
/** After a space, so that `env["HOME"]` is none. */
const JSON_IN_PROSE = /\s\[\s{0,9}["{]/;

/** A JSON array, or an object with one array in it, or else the lines. JSON that is broken is not taken for lines. */
export function listIn(text: string): unknown[] {
  const answer = withoutThinking(text);
  const isMeantAsJson = LINE_OF_JSON.test(answer);
  const mayHoldJson = JSON_IN_PROSE.test(answer) && !answer.split('\n').some((line) => BULLET.test(line));
  const value = isMeantAsJson || mayHoldJson ? findJson(answer) : parseJson(answer);
  if (Array.isArray(value)) return value;
  const [list, ...others] =
    typeof value === 'object' && value ? Object.values(value).filter(Array.isArray) : [];
  if (list && others.length === 0) return list;
  if (isMeantAsJson) throw unreadable(text, 'is not one list; give a JSON array, or an item on each line');
  return linesIn(answer);
}
