/** What Notion refuses in a request, written from its reference and its SDK's types, and sharing no code with Muster. */
import { readFileSync } from 'node:fs';

const TYPES = readFileSync('node_modules/@notionhq/client/build/src/api-endpoints/common.d.ts', 'utf8');
const LANGUAGES: string[] = JSON.parse(
  `[${/type LanguageRequest = (.*);/.exec(TYPES)![1]!.replaceAll(' | ', ',')}]`,
);
const PARENTS = /^(paragraph|quote|to_do|toggle|callout|table|heading_[1-4]|(bulleted|numbered)_list_item)$/;
const LEAVES = /^(code|divider|table_row|table_of_contents|breadcrumb|equation)$/;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function need(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Refusal(400, 'validation_error', `body failed validation: ${what}`);
}

export function checkText(pieces: any[]): void {
  need(pieces.length <= 100, 'too many pieces of text');
  for (const { type, text } of pieces) {
    need(type === 'text', 'this server takes no mentions');
    need(text.content.length <= 2000, 'a text is too long');
    need(!/\p{Surrogate}/u.test(text.content), 'a text has half a character');
    if (text.link)
      need(text.link.url.length <= 2000 && /^(https?|mailto):/.test(text.link.url), 'a link is invalid');
  }
}

/** Gives how many blocks there are, at every level. `width` is that of the table that they go in. */
export function checkBlocks(blocks: any[], width?: number, level = 1): number {
  need(level <= 3, 'children are nested too deep');
  need(blocks.length <= 100, 'too many children');
  let count = blocks.length;
  for (const block of blocks) {
    const type = block.type ?? Object.keys(block)[0];
    const { rich_text = [], cells, children, language, table_width } = block[type];
    need(PARENTS.test(type) || (LEAVES.test(type) && !children), `${type} is not allowed here`);
    need(cells?.length === width, "a row's cells must match the width of its table");
    for (const text of [rich_text, ...(cells ?? [])]) checkText(text);
    if (type === 'code') need(LANGUAGES.includes(language), `${language} is no language`);
    if (type === 'table')
      need(children?.length > 0 && table_width <= 100, 'a table needs a row, of up to 100 cells');
    if (children) count += checkBlocks(children, table_width, level + 1);
  }
  need(count <= 1000, 'too many blocks');
  return count;
}
