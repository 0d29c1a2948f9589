import { z } from 'zod';
import { packageSchema } from '../../domain/evidence.js';
import { SUBTASK_STATUSES } from '../../domain/subtask.js';

export const packageViewSchema = packageSchema.extend({
  url: z.string().describe('Signed afresh on each read. It needs no key, and expires.'),
});

export const publicationSchema = z
  .object({
    to: z.string(),
    options: z.record(z.string(), z.unknown()),
    subtask_id: z.string().nullable().describe('Null until the gate has released the package.'),
    status: z.enum(SUBTASK_STATUSES),
    url: z.string().nullable().describe('Always http or https.'),
    error: z.string().nullable(),
  })
  .meta({ id: 'Publication' });

export type PublicationView = z.infer<typeof publicationSchema>;

export type PackageView = z.infer<typeof packageViewSchema>;
