/** A training example, in the shape that chat fine-tuning takes. */
import { z } from 'zod';
import { assuranceSchema, reviewSchema } from '../domain/evidence.js';
import { subtaskSpecSchema } from '../domain/plan.js';
import { TASK_STATUSES } from '../domain/task.js';

const toolCallSchema = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  tool_calls: z.array(toolCallSchema).optional(),
  tool_call_id: z.string().optional(),
});

const toolSchema = z.object({
  type: z.literal('function'),
  function: z.object({
    name: z.string(),
    description: z.string(),
    parameters: z.record(z.string(), z.unknown()),
  }),
});

const outcomeSchema = z.object({
  completed: z.boolean().describe('False if this attempt failed, or was stopped or undone.'),
  task_status: z.enum(TASK_STATUSES),
  released: z.boolean().describe('Its task completed with this work as it was, and with no override.'),
  checks: z.array(z.object({ name: z.string(), passed: z.boolean() })),
  review: reviewSchema.shape.verdict.nullable(),
  assurance: assuranceSchema.nullable(),
  rating: z.number().nullable().describe("The mean of people's ratings of the task, from 1 to 5."),
});

export const trainingExampleSchema = z
  .object({
    messages: z.array(messageSchema),
    tools: z.array(toolSchema).optional(),
    metadata: z.object({
      task_id: z.string(),
      subtask_id: z.string(),
      execution_id: z.string(),
      kind: subtaskSpecSchema.shape.kind,
      agent: z.string(),
      model: z.string().nullable(),
      finished_at: z.iso.datetime(),
      redactions: z.int().describe('How many different secrets were taken out.'),
      outcome: outcomeSchema,
    }),
  })
  .meta({ id: 'TrainingExample' });

export type TrainingExample = z.infer<typeof trainingExampleSchema>;
export type ChatMessage = z.infer<typeof messageSchema>;
export type ChatTool = z.infer<typeof toolSchema>;
export type WorkOutcome = z.infer<typeof outcomeSchema>;
export type Conversation = Pick<TrainingExample, 'messages' | 'tools'>;
