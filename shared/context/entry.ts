/** What a task's or a project's shared context holds. */
import { z } from 'zod';

export const CONTEXT_LIMITS = { keys: 256, valueBytes: 16 * 1024 } as const;

export const contextKeySchema = z
  .string()
  .regex(/^[\w-]{1,100}$/, 'use 1 to 100 letters, digits, "_" or "-"');

export const contextEntrySchema = z
  .object({
    key: z.string(),
    value: z.string(),
    version: z.int().describe('Counts the writes to the key, from 1. Deleting does not start it again.'),
    updated_at: z.iso.datetime(),
    updated_by: z.union([
      z.object({ agent: z.string(), task_id: z.string(), subtask_id: z.string() }),
      z.object({ key_id: z.string() }),
    ]),
  })
  .meta({ id: 'ContextEntry' });

export type ContextEntry = z.infer<typeof contextEntrySchema>;
export type Author = ContextEntry['updated_by'];
