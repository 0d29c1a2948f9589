import { z } from 'zod';

export const storedTextSchema = z.union([z.string(), z.object({ blob: z.string() })]);

/** A short text itself, or the hash of the blob that holds a long one, so that it is stored once. */
export type StoredText = z.infer<typeof storedTextSchema>;

/** Cuts a text for display, never inside a surrogate pair. */
export function excerpt(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  return `${text.slice(0, maxCharacters - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}
