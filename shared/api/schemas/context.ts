import { z } from 'zod';
import { CONTEXT_LIMITS } from '../../context/entry.js';

const IF_VERSION = 'Change the key only if it is at this version. 0 means that it must not exist.';

export const contextWriteSchema = z.strictObject({
  value: z.string().describe(`Text, of at most ${CONTEXT_LIMITS.valueBytes} bytes.`),
  if_version: z.int().min(0).optional().describe(IF_VERSION),
});

export const contextDeleteSchema = z.strictObject({
  if_version: z.coerce.number().int().min(0).optional().describe(IF_VERSION),
});

export const contextDeletionSchema = z
  .object({ key: z.string(), deleted: z.literal(true) })
  .meta({ id: 'ContextDeletion' });

export type ContextWrite = z.input<typeof contextWriteSchema>;
export type ContextCondition = z.output<typeof contextDeleteSchema>;
export type ContextDeletion = z.infer<typeof contextDeletionSchema>;
