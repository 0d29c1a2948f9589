/** A document as a tree with no limits, and the same tree with each block within Notion's. */
import { bytesOf, NOTION_LIMITS, MAX_BLOCK_BYTES } from './limits.js';
import { richTextOf, sharesOf, type RichText, type Span } from './rich-text.js';

/** A block before it is fitted: its text may have any length. */
export interface Draft {
  readonly type: string;
  readonly text?: readonly Span[];
  /** For a `table_row`. */
  readonly cells?: readonly (readonly Span[])[];
  /** Its other fields in Notion, such as `checked` or `language`. */
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly children?: readonly Draft[];
}

export interface Block {
  readonly type: string;
  readonly content: { readonly rich_text?: readonly RichText[] } & Readonly<Record<string, unknown>>;
  readonly children: readonly Block[];
}

const REPEATED_WHEN_SPLIT = new Set(['paragraph', 'code', 'quote']);
const HOLDS_ITS_OVERFLOW = new Set([
  'bulleted_list_item',
  'numbered_list_item',
  'to_do',
  'toggle',
  'callout',
]);

export const fit = (drafts: readonly Draft[]): Block[] =>
  drafts.flatMap((draft) => (draft.type === 'table' ? fitTable(draft) : fitBlock(draft)));

function fitBlock({ type, text, fields = {}, children: drafts = [] }: Draft): Block[] {
  const children = fit(drafts);
  if (!text) return [{ type, content: fields, children }];
  const shares = sharesOf(text);
  if (REPEATED_WHEN_SPLIT.has(type)) {
    return shares.map((rich_text, index) => ({
      type,
      content: { ...fields, rich_text },
      children: index === shares.length - 1 ? children : [],
    }));
  }
  const [first = [], ...others] = shares;
  const content = { ...fields, rich_text: first };
  const overflow = others.map((rich_text) => ({ type: 'paragraph', content: { rich_text }, children: [] }));
  return HOLDS_ITS_OVERFLOW.has(type)
    ? [{ type, content, children: [...overflow, ...children] }]
    : [{ type, content, children }, ...overflow];
}

/** Every row gets the width of the widest. A table that Notion cannot hold becomes a line of text for each row. */
function fitTable({ fields, children = [] }: Draft): Block[] {
  const drafts = children.map(({ cells = [] }) => cells);
  const width = drafts.reduce((widest, cells) => Math.max(widest, cells.length), 1);
  const rows = drafts.map((cells) => Array.from({ length: width }, (_, at) => richTextOf(cells[at] ?? [])));
  const fits = (row: RichText[][]): boolean =>
    bytesOf(row) <= MAX_BLOCK_BYTES && row.every((cell) => cell.length <= NOTION_LIMITS.items);
  if (width > NOTION_LIMITS.items || !rows.every(fits)) {
    const lineOf = (cells: readonly (readonly Span[])[]): Span[] =>
      cells.flatMap((cell, at) => (at === 0 ? cell : [{ text: ' | ' }, ...cell]));
    return fit(drafts.map((cells) => ({ type: 'paragraph', text: lineOf(cells) })));
  }
  return [
    {
      type: 'table',
      content: { ...fields, table_width: width },
      children: rows.map((cells) => ({ type: 'table_row', content: { cells }, children: [] })),
    },
  ];
}

export function requestOf({ type, content, children }: Block): object {
  return { type, [type]: { ...content, ...(children.length > 0 && { children: children.map(requestOf) }) } };
}

export const countOf = (blocks: readonly Block[]): number =>
  blocks.reduce((count, { children }) => count + 1 + countOf(children), 0);
