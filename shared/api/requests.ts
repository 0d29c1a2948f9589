/** What the API accepts. Unknown fields are refused, so that a misspelt one cannot pass for a default. */
import { z } from 'zod';
import { checkSchema } from '../domain/checks.js';
import { DEFAULTS, LIMITS } from '../domain/limits.js';
import { boundedList, plannedSubtaskSchema, prioritySchema } from '../domain/plan.js';
import { ESCALATION_STATUSES, TASK_STATUSES } from '../domain/task.js';

const budgetSchema = z.strictObject({
  max_tokens: z.int().min(1).max(LIMITS.tokens).optional().describe(`Default: ${DEFAULTS.maxTokens}.`),
  max_usd: z
    .number()
    .positive()
    .max(LIMITS.usd)
    .nullable()
    .optional()
    .describe('Default: no cap in dollars.'),
});

const fileSchema = z.strictObject({
  path: z.string(),
  content: z
    .string()
    .refine(
      (content) => Buffer.byteLength(content) <= LIMITS.fileBytes,
      `is larger than ${LIMITS.fileBytes} bytes; leave the file out`,
    ),
  executable: z.boolean().optional(),
});

export const taskRequestSchema = z
  .strictObject({
    goal: z.string().max(LIMITS.goalCharacters).regex(/\S/, 'is empty; say what should be done'),
    plan: z
      .strictObject({ subtasks: boundedList(plannedSubtaskSchema, LIMITS.subtasks, 'subtasks') })
      .optional()
      .describe('With a plan, the planner is not called.'),
    files: boundedList(fileSchema, LIMITS.files, 'files').optional(),
    checks: boundedList(checkSchema, LIMITS.checks, 'checks').optional(),
    parameters: z
      .strictObject({
        package: z.boolean().optional().describe('Default: whether files were written.'),
        allow_unchecked: z.boolean().optional().describe('Release code that has no checks, on review alone.'),
      })
      .optional(),
    budget: budgetSchema.optional(),
    max_parallel: z
      .int()
      .min(1)
      .max(LIMITS.parallel)
      .optional()
      .describe(`Default: ${DEFAULTS.maxParallel}.`),
    paused: z.boolean().optional(),
  })
  .meta({ id: 'TaskRequest' });

export const budgetRequestSchema = budgetSchema.refine(
  (budget) => Object.keys(budget).length > 0,
  'give max_tokens or max_usd',
);

const personsText = z
  .string()
  .max(LIMITS.answerCharacters)
  .regex(/\S/, 'is empty; write something for the agent to read');

export const emptyRequestSchema = z.strictObject({});
export const retryRequestSchema = z.strictObject({ hint: personsText.optional() });
export const prioritizeRequestSchema = z.strictObject({ priority: prioritySchema });
export const resolveRequestSchema = z.strictObject({ answer: personsText });

const pageQuerySchema = z.strictObject({
  cursor: z.base64url().max(400).optional().describe("The last page's `next_cursor`."),
  limit: z.coerce.number().int().min(1).max(1_000).default(50),
});

export const taskQuerySchema = pageQuerySchema.extend({ status: z.enum(TASK_STATUSES).optional() });
export const escalationQuerySchema = pageQuerySchema.extend({
  status: z.enum(ESCALATION_STATUSES).optional(),
});

const eventNumber = z.coerce.number().int().min(0);

export const eventQuerySchema = z.strictObject({
  after: eventNumber.default(0).describe('Give the events after this `seq`.'),
  cursor: eventNumber.optional().describe("The last page's `next_cursor`, in place of `after`."),
  wait: z.coerce.number().min(0).max(25).default(0).describe('Seconds to wait if there are none yet.'),
  limit: z.coerce.number().int().min(1).max(1_000).default(1_000),
});

export type TaskRequest = z.input<typeof taskRequestSchema>;
export type BudgetRequest = z.input<typeof budgetRequestSchema>;
