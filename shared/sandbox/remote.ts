/** What passes between a caller and a sandbox or installer on another machine. */
import { z } from 'zod';
import { checkResultSchema, testOutcomesSchema } from '../domain/checks.js';
import { installSchema } from '../environments/install.js';
import type { ProducedFile } from '../ports/checks.js';
import { buildJobSchema, checkJobSchema } from './job.js';

/** The order itself is fetched, since it may be larger than an invocation can carry. */
export const invocationSchema = z.union([
  z.object({ order_url: z.url() }),
  z.object({ probe: z.literal(true) }),
]);

export type Invocation = z.infer<typeof invocationSchema>;

const installJobSchema = installSchema.extend({ layers: z.array(z.string()).readonly() });

const workSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('check'), job: checkJobSchema }),
  z.object({ kind: z.literal('build'), job: buildJobSchema }),
  z.object({ kind: z.literal('install'), job: installJobSchema, key: z.string() }),
  z.object({ kind: z.literal('lock'), job: installJobSchema }),
  z.object({
    kind: z.literal('look_up'),
    packages: z.array(z.object({ ecosystem: z.enum(['npm', 'PyPI']), name: z.string() })).readonly(),
  }),
]);

/** A job, without its files. */
export type Work = z.infer<typeof workSchema>;

const fileSchema = z.object({ path: z.string(), executable: z.boolean() });

/** Each URL is signed for one object and one method, and they are all that the job can reach. */
export const orderSchema = z.object({
  work: workSchema,
  inline: z.array(fileSchema.extend({ base64: z.string() })),
  blobs: z.array(
    z.object({ url: z.url(), files: z.array(fileSchema.extend({ offset: z.int(), size: z.int() })) }),
  ),
  readable_layers: z.record(z.string(), z.url()),
  writable_layers: z.record(z.string(), z.url()),
  /** For a reply that is too large to return. */
  reply_url: z.url(),
});

export type Order = z.infer<typeof orderSchema>;

const producedSchema = z.array(fileSchema.extend({ base64: z.string().nullable() }));

export const replySchema = z.union([
  z.object({
    result: checkResultSchema,
    outcomes: testOutcomesSchema,
    isBroken: z.boolean(),
    produced: producedSchema,
  }),
  z.object({ produced: producedSchema }),
  z.object({
    latest: z.array(
      z.union([
        z.object({ version: z.string(), deprecated: z.string().optional() }),
        z.object({ problem: z.string() }),
      ]),
    ),
  }),
  z.object({ isolation: z.string() }),
  z.object({ is_stored: z.literal(true) }),
  z.object({
    refusal: z.object({
      code: z.enum(['invalid_input', 'sandbox_unavailable']),
      message: z.string(),
      retryable: z.boolean(),
    }),
  }),
]);

export type Reply = z.infer<typeof replySchema>;

export function encodeFiles(files: readonly ProducedFile[]): z.infer<typeof producedSchema> {
  return files.map(({ path, executable, bytes }) => ({
    path,
    executable,
    base64: bytes && Buffer.from(bytes).toString('base64'),
  }));
}

export function decodeFiles(files: z.infer<typeof producedSchema>): ProducedFile[] {
  return files.map(({ base64, ...file }) => ({
    ...file,
    bytes: base64 === null ? null : Buffer.from(base64, 'base64'),
  }));
}
