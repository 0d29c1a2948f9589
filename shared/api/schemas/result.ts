/** What a task changed, and what the gate made of it. */
import { z } from 'zod';
import { overrideSchema, packageSchema, reviewSchema, validationSchema } from '../../domain/evidence.js';
import { fileQuerySchema } from './file.js';

export const changesQuerySchema = z.strictObject({
  subtask_id: z
    .string()
    .max(100)
    .optional()
    .describe('As this subtask left the files. Default: as they now stand.'),
});

export const changeQuerySchema = changesQuerySchema.extend(fileQuerySchema.shape);

const changeSchema = z.object({
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted']),
  bytes: z.int().describe('0 if it was deleted.'),
});

export const changesSchema = z
  .object({
    subtask_id: z
      .string()
      .nullable()
      .describe('The subtask that holds these files. Null while they are a merge of several, or of none.'),
    unchanged: z.int().describe('How many supplied files are as they were.'),
    items: z.array(changeSchema),
    next_cursor: z.null(),
  })
  .meta({ id: 'Changes' });

export const changeDiffSchema = changeSchema
  .extend({
    diff: z.string().nullable().describe('Unified hunks, with no header. Null if `omitted` says why.'),
    omitted: z.enum(['binary', 'too_large']).nullable(),
  })
  .meta({ id: 'ChangeDiff' });

const roundSchema = z.object({
  subtask_id: z.string().describe('The validation that began it.'),
  verified: z.boolean().describe('Whether the checks and scans let the files go on to review.'),
  validation: validationSchema.omit({ mender: true }),
  review: reviewSchema.nullable(),
});

export const evidenceSchema = z
  .object({
    rounds: z.array(roundSchema).describe('Oldest first. Those that were rolled back are left out.'),
    authors: z.array(z.string()),
    override: overrideSchema.nullable(),
    package: packageSchema.nullable(),
  })
  .meta({ id: 'Evidence' });

export type ChangesQuery = z.output<typeof changesQuerySchema>;
export type ChangeQuery = z.output<typeof changeQuerySchema>;
export type Changes = z.infer<typeof changesSchema>;
export type ChangeDiff = z.infer<typeof changeDiffSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
