/** The files that a subtask left. */
import { z } from 'zod';
import { LIMITS } from '../../domain/limits.js';

export const fileQuerySchema = z.strictObject({ path: z.string().max(LIMITS.pathBytes) });

export const fileSchema = z.object({
  path: z.string(),
  sha256: z.string(),
  bytes: z.int(),
  executable: z.boolean(),
});

export const fileContentSchema = fileSchema.extend({
  encoding: z.enum(['utf8', 'base64']),
  content: z.string(),
});

export type FileView = z.infer<typeof fileSchema>;
export type FileContentView = z.infer<typeof fileContentSchema>;
