/** GitHub's Markdown as Notion's blocks. What has no safe counterpart, such as HTML or an image, stays text. */
import type { List, ListItem, Nodes, PhrasingContent, Root, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { AdapterError } from '../adapter.js';
import type { Draft } from './blocks.js';
import { languageOf } from './languages.js';
import { linkOf, type Span, type Style } from './rich-text.js';

/** The addresses that `[text][name]` can refer to. */
type Definitions = ReadonlyMap<string, string>;

const DEEPEST_HEADING = 4;
/** In nodes, of which a list's level takes two. It is well short of what would overflow the stack. */
const MAX_DEPTH = 420;
const MARKS = { strong: 'bold', emphasis: 'italic', delete: 'strikethrough' } as const;

const isWithin = (node: Nodes, depth: number): boolean =>
  depth > 0 && (!('children' in node) || node.children.every((child) => isWithin(child, depth - 1)));

function parse(markdown: string): Root {
  try {
    const root = fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
    if (isWithin(root, MAX_DEPTH)) return root;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new AdapterError('The document is nested too deep to be read.', { remedy: 'Flatten it.' });
}

export function draftsOf(markdown: string): Draft[] {
  const root = parse(markdown);
  // Of two definitions with one name, the first counts.
  return blocksOf(root.children, new Map(definitionsIn(root).reverse()));
}

function definitionsIn(node: Nodes): [string, string][] {
  if (node.type === 'definition') return [[node.identifier, node.url]];
  return 'children' in node ? node.children.flatMap(definitionsIn) : [];
}

function blocksOf(nodes: readonly RootContent[], definitions: Definitions): Draft[] {
  const spans = (children: readonly PhrasingContent[]): Span[] => spansOf(children, {}, definitions);
  return nodes.flatMap((node): Draft | Draft[] => {
    switch (node.type) {
      case 'paragraph':
        return { type: 'paragraph', text: spans(node.children) };
      case 'heading':
        return { type: `heading_${Math.min(node.depth, DEEPEST_HEADING)}`, text: spans(node.children) };
      case 'code':
        return {
          type: 'code',
          text: [{ text: node.value }],
          fields: { language: languageOf(node.lang ?? '') },
        };
      case 'html':
        return { type: 'paragraph', text: [{ text: node.value }] };
      case 'thematicBreak':
        return { type: 'divider' };
      case 'blockquote':
        return container('quote', blocksOf(node.children, definitions));
      case 'footnoteDefinition':
        return container('paragraph', blocksOf(node.children, definitions), `[${node.label}] `);
      case 'list':
        return node.children.map((item, index) => itemOf(item, node, index, definitions));
      case 'table':
        return {
          type: 'table',
          fields: { has_column_header: true },
          children: node.children.map((row) => ({
            type: 'table_row',
            cells: row.children.map((cell) => spans(cell.children)),
          })),
        };
      default:
        return [];
    }
  });
}

/** In Notion the first paragraph of a quote or an item is the block's own text. */
function container(type: string, inside: readonly Draft[], label = ''): Draft {
  const [first, ...rest] = inside;
  return first?.type === 'paragraph' && !first.children?.length
    ? { type, text: [{ text: label }, ...(first.text ?? [])], children: rest }
    : { type, text: [{ text: label }], children: inside };
}

function itemOf(item: ListItem, list: List, index: number, definitions: Definitions): Draft {
  const inside = blocksOf(item.children, definitions);
  if (typeof item.checked === 'boolean')
    return { ...container('to_do', inside), fields: { checked: item.checked } };
  if (!list.ordered) return container('bulleted_list_item', inside);
  const start = list.start ?? 1;
  // Notion numbers every list from 1, which would change what "step 4" refers to.
  return start === 1
    ? container('numbered_list_item', inside)
    : container('paragraph', inside, `${start + index}. `);
}

function spansOf(nodes: readonly PhrasingContent[], style: Style, definitions: Definitions): Span[] {
  const marked = (mark: string): Style => ({ ...style, annotations: { ...style.annotations, [mark]: true } });
  return nodes.flatMap((node): Span | Span[] => {
    switch (node.type) {
      case 'text':
        return { ...style, text: node.value.replace(/\r\n?|\n/g, ' ') };
      case 'html':
        return { ...style, text: node.value };
      case 'break':
        return { ...style, text: '\n' };
      case 'inlineCode':
        return { ...marked('code'), text: node.value };
      case 'footnoteReference':
        return { ...style, text: `[${node.label}]` };
      case 'strong':
      case 'emphasis':
      case 'delete':
        return spansOf(node.children, marked(MARKS[node.type]), definitions);
      case 'image':
      case 'imageReference':
        return { ...style, text: `![${node.alt ?? ''}](${addressOf(node, definitions)})` };
      case 'link':
      case 'linkReference':
        return linkSpans(node.children, addressOf(node, definitions), style, definitions);
    }
  });
}

const addressOf = (node: { url: string } | { identifier: string }, definitions: Definitions): string =>
  'url' in node ? node.url : (definitions.get(node.identifier) ?? '');

function linkSpans(
  label: readonly PhrasingContent[],
  address: string,
  style: Style,
  definitions: Definitions,
): Span[] {
  const url = linkOf(address);
  const spans = spansOf(label, url === undefined ? style : { ...style, url }, definitions);
  if (spans.length === 0) return [{ ...style, url, text: address }];
  const isSaid = url !== undefined || address === '' || spans[0]?.text === address;
  return isSaid ? spans : [...spans, { ...style, text: ` (${address})` }];
}
