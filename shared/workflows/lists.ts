/** Reads the data in a text that a model or a person wrote. */
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';

const BULLET = /^\s*(?:[-*+•]|\d{1,4}[.)])\s+/;
const FENCE = /^\s*```/;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const withoutThinking = (text: string): string => text.split('</think>').at(-1) ?? '';

/** The whole text, or else a fenced block, or else all from the first bracket to the last. */
function findJson(text: string): unknown {
  const answer = withoutThinking(text);
  const fenced = answer.split(/^ {0,3}```.*$/m)[1] ?? '';
  const end = Math.max(answer.lastIndexOf(']'), answer.lastIndexOf('}'));
  return (
    parsed(answer) ?? parsed(fenced) ?? parsed(answer.slice(Math.max(0, answer.search(/[[{]/)), end + 1))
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

/** If any line has a bullet or a number, the others are taken for prose around the list. */
export function linesIn(text: string): string[] {
  const lines = withoutThinking(text)
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== '' && !FENCE.test(line));
  const bulleted = lines.filter((line) => BULLET.test(line));
  return (bulleted.length > 0 ? bulleted : lines).map((line) => line.replace(BULLET, '').trim());
}

/** A JSON array, or an object with one array in it, or else the lines. JSON that is broken is not taken for lines. */
export function listIn(text: string): unknown[] {
  const answer = withoutThinking(text);
  const beginsAsJson = /^[ \t]{0,9}(\[\s{0,9}("|\{|\]|$)|\{\s{0,9}("|$))/m.test(answer);
  // A line such as "- see [1]" is no JSON, though its brackets hold some.
  const isJson = beginsAsJson || /^\s*\[[^]*\]$/.test(answer.trimEnd()) || /\[\s{0,9}["{]/.test(answer);
  const value =
    isJson && (beginsAsJson || !answer.split('\n').some((line) => BULLET.test(line))) && findJson(answer);
  if (Array.isArray(value)) return value;
  const [list, ...others] =
    typeof value === 'object' && value ? Object.values(value).filter(Array.isArray) : [];
  if (list && others.length === 0) return list;
  if (beginsAsJson) throw unreadable(text, 'is not one list; give a JSON array, or an item on each line');
  return linesIn(answer);
}
