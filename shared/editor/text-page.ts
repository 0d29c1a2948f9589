/** Long texts are given a page at a time, so that no result can fill an agent's context. */
import { z } from 'zod';
import { MusterError } from '../errors.js';

const PAGE_CHARACTERS = 16_000;

export const offsetSchema = z.int().min(0).default(0).describe("The last page's next_offset.");

export const textPageSchema = z.object({
  untrusted_text: z.string(),
  total_characters: z.int(),
  next_offset: z.int().nullable().describe('Null on the last page.'),
});

export function textPage(text: string, offset: number): z.infer<typeof textPageSchema> {
  if (offset > text.length)
    throw new MusterError('invalid_input', `The text has ${text.length} characters. Give a smaller offset.`);
  const slice = text.slice(offset, offset + PAGE_CHARACTERS);
  const page = slice.length < PAGE_CHARACTERS ? slice : slice.replace(/[\uD800-\uDBFF]$/, '');
  const end = offset + page.length;
  return { untrusted_text: page, total_characters: text.length, next_offset: end < text.length ? end : null };
}
