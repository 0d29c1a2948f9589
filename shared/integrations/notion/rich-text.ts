/** Notion's text, within its limits. It is only ever of the type `text`, so it cannot mention anybody. */
import { bytesOf, NOTION_LIMITS, MAX_BLOCK_BYTES } from './limits.js';

export interface Annotations {
  readonly bold?: boolean;
  readonly italic?: boolean;
  readonly strikethrough?: boolean;
  readonly underline?: boolean;
  readonly code?: boolean;
  readonly color?: string;
}

export interface Style {
  readonly annotations?: Annotations;
  readonly url?: string;
}

/** Text of one style, and of any length. */
export interface Span extends Style {
  readonly text: string;
}

export interface RichText {
  readonly type: 'text';
  readonly text: { readonly content: string; readonly link?: { readonly url: string } };
  readonly annotations?: Annotations;
}

const LINK_PROTOCOLS = new Set(['http:', 'https:', 'mailto:']);
const graphemes = new Intl.Segmenter();

/** Notion refuses a whole request for one address that is relative, malformed or too long. */
export function linkOf(address: string): string | undefined {
  if (!URL.canParse(address)) return undefined;
  const { protocol, href } = new URL(address);
  return LINK_PROTOCOLS.has(protocol) && href.length <= NOTION_LIMITS.urlLength ? href : undefined;
}

/** The longest start of `text` that fits, and ends between two characters as a reader sees them. */
export function startOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const boundary = graphemes.segment(text.slice(0, length + 2)).containing(length)?.index ?? 0;
  if (boundary > 0) return text.slice(0, boundary);
  // One character with more marks on it than fit can only be cut between code points.
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

function* piecesOf({ text, annotations, url }: Span): Generator<RichText> {
  for (let rest = text; rest !== '';) {
    const content = startOf(rest, NOTION_LIMITS.textLength);
    yield {
      type: 'text',
      text: { content, ...(url !== undefined && { link: { url } }) },
      ...(annotations && { annotations }),
    };
    rest = rest.slice(content.length);
  }
}

/** Joins neighbours of one style, since a block may have only so many pieces. */
export function joined(spans: readonly Span[]): Span[] {
  const styleOf = ({ annotations, url }: Span): string => JSON.stringify([annotations, url]);
  const result: Span[] = [];
  for (const span of spans) {
    const last = result.at(-1);
    if (last && styleOf(last) === styleOf(span))
      result.splice(-1, 1, { ...last, text: last.text + span.text });
    else result.push(span);
  }
  return result;
}

export const richTextOf = (spans: readonly Span[]): RichText[] =>
  joined(spans).flatMap((span) => [...piecesOf(span)]);

/** Shares text out among as few blocks as can hold it, and at least one. */
export function sharesOf(spans: readonly Span[]): RichText[][] {
  let share: RichText[] = [];
  let bytes = 0;
  const shares = [share];
  for (const piece of richTextOf(spans)) {
    const size = bytesOf(piece) + 1;
    if (share.length === NOTION_LIMITS.items || bytes + size > MAX_BLOCK_BYTES) {
      shares.push((share = []));
      bytes = 0;
    }
    share.push(piece);
    bytes += size;
  }
  return shares;
}

export const textOf = (spans: readonly Span[]): string => spans.map(({ text }) => text).join('');

/** Of text as Notion returns it. */
export const plainTextOf = (pieces: readonly { readonly plain_text: string }[]): string =>
  pieces.map(({ plain_text }) => plain_text).join('');
