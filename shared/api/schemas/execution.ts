/** One attempt at a subtask, and the steps of its transcript. */
import { z } from 'zod';
import { usageSchema } from './budget.js';
import { time } from './common.js';

export const executionQuerySchema = z.strictObject({
  skip: z.coerce
    .number()
    .int()
    .min(0)
    .default(0)
    .describe('Leave out this many steps, which were read before.'),
});

export const timings = { started_at: time.nullable(), finished_at: time.nullable() };

export const executionSchema = z.object({
  id: z.string(),
  model: z.string().nullable(),
  usage: usageSchema,
  queued_at: time,
  ...timings,
});

const toolCallSchema = z.object({ id: z.string(), name: z.string(), arguments: z.string() });

const stepSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('advice'),
    text: z.string(),
    lessons: z.array(z.string()).describe('Their ids.'),
  }),
  z.object({ type: z.literal('prompt'), system: z.string(), text: z.string() }),
  z.object({
    type: z.literal('model_call'),
    model: z.string(),
    max_output_tokens: z.int(),
    cut_bytes: z
      .int()
      .describe("How much of the conversation was left out, by compaction or to fit the model's context."),
    finish: z.enum(['complete', 'length', 'refusal', 'error', 'lost', 'in_flight']),
    text: z.string().describe('The reply, or the error.'),
    tool_calls: z.array(toolCallSchema),
    cached: z.literal(true).optional().describe('Set if the reply came from the cache.'),
    usage: usageSchema,
    duration_ms: z.number(),
  }),
  z.object({
    type: z.enum([
      'tool_result',
      'answer',
      'check',
      'permission',
      'intent',
      'cache',
      'tools',
      'wait',
      'mail',
      'compaction',
    ]),
    text: z.string(),
    files: z.array(z.string()).describe('The paths that it changed.'),
    duration_ms: z.number(),
  }),
]);

export const executionDetailSchema = executionSchema
  .extend({ subtask_id: z.string(), steps: z.array(stepSchema) })
  .meta({ id: 'Execution' });

export type ExecutionView = z.infer<typeof executionDetailSchema>;
