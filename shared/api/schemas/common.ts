/** What many routes share. A request with an unknown field is refused, so that a misspelt one cannot pass for a default. */
import { z } from 'zod';
import { LIMITS } from '../../domain/limits.js';

export const time = z.iso.datetime();

export const fieldProblemSchema = z.object({
  field: z.string(),
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  column: z.int().optional(),
});

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(fieldProblemSchema).optional(),
  })
  .meta({ id: 'Problem' });

export const deletionSchema = z.object({ id: z.string(), deleted: z.literal(true) }).meta({ id: 'Deletion' });
export const healthSchema = z.object({ status: z.literal('ok') });

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export type ProblemView = z.infer<typeof problemSchema>;
export type DeletionView = z.infer<typeof deletionSchema>;

export const personsText = z
  .string()
  .max(LIMITS.answerCharacters)
  .regex(/\S/, 'is empty; write something for the agent to read');

export const emptyRequestSchema = z.strictObject({});

export const pageQuerySchema = z.strictObject({
  cursor: z.base64url().max(400).optional().describe("The last page's `next_cursor`."),
  limit: z.coerce.number().int().min(1).max(1_000).default(50),
});

export const waitSeconds = z.coerce.number().min(0).max(25).default(0);
