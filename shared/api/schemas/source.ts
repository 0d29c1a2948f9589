/** A project's files travel as uploaded blobs, which indexes name. */
import { z } from 'zod';
import { LIMITS } from '../../domain/limits.js';
import { boundedList } from '../../domain/plan.js';

const MAX_BLOBS = 1_000;
const MAX_INDEX_FILES = 5_000;

const hash = z.string().regex(/^[0-9a-f]{64}$/, 'give a SHA-256 in lower-case hex');
const size = z
  .int()
  .min(0)
  .max(LIMITS.sourceFileBytes, `is more than ${LIMITS.sourceFileBytes}; leave the file out`);

export const uploadsRequestSchema = z.strictObject({
  blobs: boundedList(z.strictObject({ sha256: hash, bytes: size }), MAX_BLOBS, 'blobs'),
});

export const uploadSchema = z
  .object({
    sha256: z.string(),
    url: z.string().describe('Takes a PUT with no key, and expires.'),
    headers: z.record(z.string(), z.string()),
  })
  .meta({ id: 'Upload' });

export const sourceSchema = z
  .strictObject({
    indexes: boundedList(hash, MAX_BLOBS, 'indexes').describe('Uploaded blobs that list the files.'),
    commit: z
      .string()
      .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "give a commit's whole id")
      .optional(),
  })
  .describe('In place of `files`. The package then also holds the change as a patch.');

export const indexSchema = z.strictObject({
  version: z.literal(1),
  files: boundedList(
    z.strictObject({
      path: z.string(),
      sha256: hash,
      bytes: size,
      executable: z.boolean().default(false),
      pack: z.strictObject({ sha256: hash, offset: size }).optional(),
    }),
    MAX_INDEX_FILES,
    'files',
  ),
});

export type UploadsRequest = z.input<typeof uploadsRequestSchema>;
export type UploadView = z.infer<typeof uploadSchema>;
export type Source = z.input<typeof sourceSchema>;
