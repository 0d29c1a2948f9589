/** Fills a template's placeholders. It works on blocks, so no value is ever read as Markdown or as a template. */
import { fill, variablesOf } from '../../agents/placeholders.js';
import { quoted, suggest } from '../../definitions/suggest.js';
import { AdapterError } from '../adapter.js';
import type { Draft } from './blocks.js';
import { joined, textOf, type Span } from './rich-text.js';

const CONTENT = 'content';
const SECTION = 'section.';

export type Variables = Readonly<Record<string, string>>;

const levelOf = ({ type }: Draft): number => Number(/^heading_(\d)$/.exec(type)?.[1] ?? Infinity);
const wordsOf = (heading: string): string => (heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('_');
const isBlocks = (name: string): boolean => name === CONTENT || name.startsWith(SECTION);

/** A document that opens with its only top heading has that as its title, which a page shows already. */
export function splitTitle(document: readonly Draft[]): { title?: string; body: readonly Draft[] } {
  const [first, ...rest] = document;
  const title =
    first?.type === 'heading_1' && !rest.some(({ type }) => type === 'heading_1') && textOf(first.text ?? []);
  return title ? { title, body: rest } : { body: document };
}

/** What lies under a heading, up to the next one of its rank. */
function sectionOf(document: readonly Draft[], name: string): readonly Draft[] {
  const headingOf = (draft: Draft): string[] =>
    levelOf(draft) < Infinity ? [wordsOf(textOf(draft.text ?? []))] : [];
  const heading = document.find((draft) => headingOf(draft).includes(wordsOf(name)));
  if (!heading) {
    throw new AdapterError(
      `The template wants the section ${quoted(name)}, and the document has no such heading.`,
      {
        remedy: `Its headings are: ${document.flatMap(headingOf).slice(0, 30).join(', ') || 'none'}. Ask for that one in the task, or change the template.`,
      },
    );
  }
  const below = document.slice(document.indexOf(heading) + 1);
  const end = below.findIndex((draft) => levelOf(draft) <= levelOf(heading));
  return end < 0 ? below : below.slice(0, end);
}

export function fillText(text: string, variables: Variables): string {
  return fill(text, (name) => {
    if (Object.hasOwn(variables, name)) return variables[name];
    throw new AdapterError(
      isBlocks(name)
        ? `{{ ${name} }} stands for blocks, so it must be a paragraph of its own in the template.`
        : `${quoted(name)} is not a placeholder here; ${suggest(name, [...Object.keys(variables), CONTENT])}.`,
    );
  });
}

/** The name in a paragraph that is one placeholder and nothing else. */
function slotOf({ type, text = [] }: Draft): string | undefined {
  const whole = textOf(text).trim();
  return type === 'paragraph' && fill(whole, () => '') === '' ? variablesOf(whole).find(isBlocks) : undefined;
}

/** With no `document`, it only checks the template. */
export function fillTemplate(
  template: readonly Draft[],
  variables: Variables,
  document?: readonly Draft[],
): Draft[] {
  let slots = 0;
  const fillSpans = (spans: readonly Span[]): Span[] =>
    joined(spans).map((span) => ({ ...span, text: fillText(span.text, variables) }));
  function fillDraft(draft: Draft): Draft | readonly Draft[] {
    const slot = slotOf(draft);
    if (slot === undefined) {
      const { text, cells, children } = draft;
      return {
        ...draft,
        text: text && fillSpans(text),
        cells: cells?.map(fillSpans),
        children: children?.flatMap(fillDraft),
      };
    }
    slots++;
    if (!document) return [];
    return slot === CONTENT ? document : sectionOf(document, slot.slice(SECTION.length));
  }

  const filled = template.flatMap(fillDraft);
  if (slots > 0) return filled;
  throw new AdapterError('The template has no place for the document.', {
    remedy: 'Add a paragraph that says {{ content }}, or {{ section.NAME }}.',
  });
}
