/** `{{ name }}` in prompts and templates. `\{{ name }}` is the text itself. */

const PLACEHOLDER = /(\\?)\{\{ {0,3}([A-Za-z_][\w.-]{0,199}) {0,3}\}\}/g;

/** As in `{{ templates.house-style }}`. */
export const INCLUDE = 'templates.';

export interface Placeholder {
  readonly name: string;
  /** As it was written. */
  readonly text: string;
}

export function placeholdersIn(text: string): Placeholder[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([written, escape, name = '']) =>
    escape ? [] : [{ name, text: written }],
  );
}

export function variablesOf(text: string): string[] {
  return [...new Set(placeholdersIn(text).map(({ name }) => name))];
}

/** The names of the templates that a prompt includes. */
export function includesOf(prompt: string): string[] {
  return variablesOf(prompt).flatMap((name) =>
    name.startsWith(INCLUDE) ? [name.slice(INCLUDE.length)] : [],
  );
}

/** It makes one pass, so the values stay text. */
export function fill(text: string, valueOf: (name: string) => string | number | undefined): string {
  if (!text.includes('{{')) return text;
  return text.replace(PLACEHOLDER, (written, escape: string, name: string) =>
    escape ? written.slice(1) : String(valueOf(name) ?? ''),
  );
}
