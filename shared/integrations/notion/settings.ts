/** What a person writes of a Notion integration. */
import { z } from 'zod';

/** The id ends the address's path. What follows it is a view's id or a block's, unless it is a peeked page's. */
function idIn(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const end = (url?.searchParams.get('p') ?? url?.pathname ?? text).replace(/\/$/, '').toLowerCase();
  const parts = /(?:^|[-/])([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/.exec(end);
  return parts?.slice(1).join('-');
}

/** Takes an address or an id, and gives the id. */
export const idSchema = z
  .string()
  .trim()
  .max(2_000)
  .refine((text) => idIn(text) !== undefined, 'give the address that "Copy link" gives in Notion, or an id')
  .overwrite((text) => idIn(text) ?? text);

export const settingsSchema = z.strictObject({
  parent: idSchema.optional().describe('The page or database under which results are published.'),
  progress: idSchema.optional().describe('The page or database under which each task gets a live page.'),
});

export type NotionSettings = z.output<typeof settingsSchema>;
