/** `{{ inputs.x }}` in a workflow's texts. `\{{` is the two braces themselves. */
import type { Quote } from '../domain/flow.js';
import { MusterError } from '../errors.js';
import { WORKFLOW_LIMITS } from './schema.js';

/** The last choice catches what was meant for a placeholder and is none, such as one with a filter. */
const TOKEN =
  /\\\{\{|\{\{ {0,3}([A-Za-z_][\w.-]{0,199}) {0,3}\}\}|\{\{(?=\s{0,9}(?:inputs|subtasks|item)\b)/g;

export interface Placeholder {
  /** Empty if it is malformed. */
  readonly path: readonly string[];
  readonly text: string;
}

export function placeholdersIn(text: string): Placeholder[] {
  return [...text.matchAll(TOKEN)]
    .filter(([token]) => !token.startsWith('\\'))
    .map(({ 0: token, 1: name, index }) =>
      name === undefined
        ? { path: [], text: /^.*?(\}\}|$)/m.exec(text.slice(index, index + 80))?.[0] ?? token }
        : { path: name.split('.'), text: token },
    );
}

export function escapeText(text: string): string {
  return text.replaceAll('{{', '\\{{');
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Asked before a text is built, since many placeholders of one long value could fill the memory. */
function requireRoom(characters: number): void {
  const { inputCharacters: limit } = WORKFLOW_LIMITS;
  if (characters <= limit) return;
  const remedy = 'Supply long texts as files, or depend on a step instead of quoting it.';
  throw new MusterError('invalid_input', `Its text would grow by more than ${limit} characters. ${remedy}`);
}

/** Text to put in, or a subtask whose output is yet to come. */
export type Filling = string | { readonly subtask_id: string };

/**
 * Makes one pass, so the values stay text. Where an output belongs, the placeholder stays and its place is noted,
 * so that no later pass has to look for it among those values.
 */
export function render(
  template: string,
  fill: (placeholder: Placeholder) => Filling,
): { text: string; quotes: Quote[] } {
  const quotes: Quote[] = [];
  let growth = 0;
  const text = template.replace(TOKEN, (token, name: string | undefined, offset: number) => {
    const filling = name === undefined ? '{{' : fill({ path: name.split('.'), text: token });
    if (typeof filling === 'string') {
      growth += filling.length - token.length;
      requireRoom(growth);
      return filling;
    }
    quotes.push({ start: offset + growth, end: offset + growth + token.length, ...filling });
    return token;
  });
  return { text, quotes };
}

/** `plain` is applied to all that lies between the quotes. */
export function fillQuotes(
  text: string,
  quotes: readonly Quote[],
  outputOf: (subtaskId: string) => string,
  plain = (part: string): string => part,
): string {
  const parts = quotes.map(
    ({ start, subtask_id }, index) =>
      plain(text.slice(quotes[index - 1]?.end ?? 0, start)) + outputOf(subtask_id),
  );
  requireRoom(parts.reduce((sum, part) => sum + part.length, 0));
  return parts.join('') + plain(text.slice(quotes.at(-1)?.end ?? 0));
}
