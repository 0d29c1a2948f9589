/** Reads a page of Notion's as a template. */
import type { BlockObjectResponse, Client, RichTextItemResponse } from '@notionhq/client';
import { AdapterError } from '../adapter.js';
import type { Draft } from './blocks.js';
import { bytesOf } from './limits.js';
import { childrenOf } from './places.js';
import { linkOf, type Span } from './rich-text.js';

const MAX_BLOCKS = 200;
/** It is stored as the result of a step. */
const MAX_BYTES = 60_000;

const COPIED = new Set([
  ...['paragraph', 'heading_1', 'heading_2', 'heading_3', 'heading_4', 'quote', 'callout', 'toggle', 'code'],
  ...['bulleted_list_item', 'numbered_list_item', 'to_do', 'table', 'table_row'],
  ...['divider', 'table_of_contents', 'breadcrumb', 'equation'],
]);
/** Their children are copied in their place. */
const UNWRAPPED = new Set(['column_list', 'column', 'synced_block']);
const FIELDS = new Set([
  'color',
  'checked',
  'language',
  'is_toggleable',
  'has_column_header',
  'has_row_header',
  'expression',
]);

interface Content {
  readonly rich_text?: readonly RichTextItemResponse[];
  readonly cells?: readonly (readonly RichTextItemResponse[])[];
  readonly icon?: { readonly type: string } | null;
}

/** A mention becomes its text, so that nobody is notified by each copy. */
function spanOf({ plain_text, annotations, href }: RichTextItemResponse): Span {
  const set = Object.entries(annotations).filter(([, value]) => value !== false && value !== 'default');
  const url = linkOf(href ?? '');
  return {
    text: plain_text,
    ...(set.length > 0 && { annotations: Object.fromEntries(set) }),
    ...(url !== undefined && { url }),
  };
}

function draftOf(block: BlockObjectResponse, children: readonly Draft[]): Draft {
  const content = Reflect.get(block, block.type) as Content;
  const { rich_text, cells, icon } = content;
  const fields = Object.fromEntries(Object.entries(content).filter(([field]) => FIELDS.has(field)));
  return {
    type: block.type,
    text: rich_text?.map(spanOf),
    cells: cells?.map((cell) => cell.map(spanOf)),
    fields: icon?.type === 'emoji' ? { ...fields, icon } : fields,
    children,
  };
}

export async function readTemplatePage(notion: Client, pageId: string): Promise<Draft[]> {
  const tooLarge = new AdapterError(
    `A template page may have ${MAX_BLOCKS} blocks, and ${MAX_BYTES} bytes.`,
    {
      remedy: 'Shorten it.',
    },
  );
  let left = MAX_BLOCKS;
  async function read(id: string): Promise<Draft[]> {
    const blocks = await childrenOf(notion, id, { limit: left + 1 });
    if ((left -= blocks.length) < 0) throw tooLarge;
    const drafts: Draft[] = [];
    for (const block of blocks) {
      if (!COPIED.has(block.type) && !UNWRAPPED.has(block.type))
        throw new AdapterError(
          `The template page has a block of the type ${block.type}, which Muster does not copy.`,
          {
            remedy: 'Remove it, or put a link in its place.',
          },
        );
      const children = block.has_children ? await read(block.id) : [];
      drafts.push(...(COPIED.has(block.type) ? [draftOf(block, children)] : children));
    }
    return drafts;
  }

  const template = await read(pageId);
  if (bytesOf(template) > MAX_BYTES) throw tooLarge;
  return template;
}
