/** What the API accepts. Unknown fields are refused, so that a misspelt one cannot pass for a default. */
import { readingSchema, targetsSchema } from '../domain/target.js';
import { z } from 'zod';
import { checkSchema } from '../domain/checks.js';
import { environmentSchema } from '../domain/environment.js';
import { ESCALATION_STATUSES } from '../domain/escalation.js';
import { DEFAULTS, LIMITS } from '../domain/limits.js';
import { boundedList, plannedSubtaskSchema, prioritySchema } from '../domain/plan.js';
import { TASK_STATUSES } from '../domain/task.js';
import { repositorySchema, termsSchema } from '../domain/terms.js';
import { onExhaustedSchema, projectCapSchema } from '../domain/usage.js';
import { inputValuesSchema, referenceSchema } from '../workflows/schema.js';
import { taskLearningSchema } from './schemas/learning.js';
import { sourceSchema } from './schemas/source.js';

const tokens = z.int().min(1).max(LIMITS.tokens);
const dollars = z.number().positive().max(LIMITS.usd);
const limit = { max_tokens: tokens.nullable().default(null), max_usd: dollars.nullable().default(null) };
const subtaskIds = boundedList(z.string().max(100), LIMITS.subtasks, 'ids');

const patterns = z.array(z.string().min(1).max(500)).max(200);

const budgetSchema = z.strictObject({
  max_tokens: tokens.optional().describe(`Default: ${DEFAULTS.maxTokens}.`),
  max_usd: dollars.nullable().optional().describe('Default: no cap in dollars.'),
  on_exhausted: onExhaustedSchema
    .optional()
    .describe('Ask a person, which is the default, or fail the task.'),
  agents: z
    .record(z.string(), z.strictObject(limit))
    .optional()
    .describe('The share that each named agent may use.'),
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
    goal: z
      .string()
      .max(LIMITS.goalCharacters)
      .regex(/\S/, 'is empty; say what should be done')
      .optional()
      .describe('Required, unless a workflow or `read` gives one.'),
    workflow: referenceSchema
      .optional()
      .describe('`NAME` or `NAME@VERSION`. With one, the planner is not called.'),
    inputs: inputValuesSchema.optional().describe('For the workflow.'),
    plan: z
      .strictObject({
        subtasks: boundedList(plannedSubtaskSchema, LIMITS.subtasks, 'subtasks'),
        publish: targetsSchema.optional(),
      })
      .optional()
      .describe('With a plan, the planner is not called.'),
    files: boundedList(fileSchema, LIMITS.files, 'files').optional(),
    source: sourceSchema.optional(),
    read: readingSchema.optional().describe('Takes files, or a text such as an issue, from an integration.'),
    publish: targetsSchema
      .optional()
      .describe("Where its package goes. Default: the plan's, or the workflow's."),
    environment: environmentSchema.optional(),
    checks: boundedList(checkSchema, LIMITS.checks, 'checks').optional(),
    parameters: z
      .strictObject({
        package: z.boolean().optional().describe('Default: whether files were written.'),
        allow_unchecked: z.boolean().optional().describe('Release code that has no checks, on review alone.'),
        waive: z
          .union([z.boolean(), patterns])
          .optional()
          .describe(
            'Let tests that already fail go on failing: all, or those whose ids contain one of these texts.',
          ),
        allow_edit: patterns
          .optional()
          .describe('Globs of protected files that the agents may change after all.'),
        change: termsSchema.shape.change
          .unwrap()
          .optional()
          .describe(
            'A fix or a feature needs a test that goes from failing to passing. Default: by its authors.',
          ),
        benchmark: checkSchema.shape.command
          .optional()
          .describe('A command to time before and after the work, for the reviewer.'),
        repository: repositorySchema.optional().describe('Tasks that give the same name share their locks.'),
        revise_plan: z
          .boolean()
          .optional()
          .describe('Let the planner revise the plan after a failure. Default: if it wrote it.'),
      })
      .optional(),
    budget: budgetSchema.optional(),
    learning: taskLearningSchema.optional(),
    max_parallel: z
      .int()
      .min(1)
      .max(LIMITS.parallel)
      .optional()
      .describe(`Default: ${DEFAULTS.maxParallel}.`),
    paused: z.boolean().optional(),
    cache: z.boolean().optional().describe('False: take nothing from any cache, and leave nothing there.'),
    priority: prioritySchema.optional(),
    stop_before: subtaskIds.optional().describe('Pause before these subtasks.'),
    approvals: z
      .array(z.enum(['plan', 'package']))
      .max(2)
      .optional()
      .describe('What a person must approve.'),
    escalations: z
      .strictObject({
        coordinator: z
          .boolean()
          .optional()
          .describe("Give the coordinator the first try at agents' questions."),
        deadline_seconds: z
          .number()
          .positive()
          .max(LIMITS.deadlineSeconds)
          .optional()
          .describe('Default: none.'),
        default_action: z
          .enum(['dismiss', 'cancel_task'])
          .optional()
          .describe('At the deadline. Default: dismiss.'),
      })
      .optional(),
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
export const retryRequestSchema = z.strictObject({
  hint: personsText.optional(),
  model: z.string().trim().min(1).max(200).optional(),
});
export const stopsRequestSchema = z.strictObject({ subtask_ids: subtaskIds });
export const forkRequestSchema = z.strictObject({
  paused: z.boolean().optional(),
  budget: budgetSchema.optional().describe("Default: the source's."),
});
export const reviseRequestSchema = z.strictObject({
  feedback: personsText,
  budget: budgetSchema.optional().describe("Default: the earlier task's, afresh."),
});
export const prioritizeRequestSchema = z.strictObject({ priority: prioritySchema });
export const resolveRequestSchema = z.strictObject({
  answer: personsText,
  override: z
    .boolean()
    .optional()
    .describe('For a shut gate: release the files as they are. The answer is the reason.'),
});

export const planEditRequestSchema = z.strictObject({
  subtasks: boundedList(plannedSubtaskSchema, LIMITS.subtasks, 'subtasks')
    .optional()
    .describe('Each is added, or replaces the one with its id.'),
  remove: subtaskIds.optional(),
});

export const projectBudgetRequestSchema = z.strictObject({
  ...limit,
  period: projectCapSchema.shape.period,
  on_exhausted: onExhaustedSchema.default('block'),
});

export const spendQuerySchema = z.strictObject({
  by: z.enum(['task', 'agent', 'model', 'day']).default('day'),
  from: z.iso.date().optional().describe('Default: the first of the month.'),
  to: z.iso.date().optional().describe('Included. Default: today, in UTC.'),
  cursor: z.base64url().max(400).optional().describe("By task: the last page's `next_cursor`."),
});

export const fileQuerySchema = z.strictObject({ path: z.string().max(LIMITS.pathBytes) });

export const executionQuerySchema = z.strictObject({
  skip: z.coerce
    .number()
    .int()
    .min(0)
    .default(0)
    .describe('Leave out this many steps, which were read before.'),
});

export const pageQuerySchema = z.strictObject({
  cursor: z.base64url().max(400).optional().describe("The last page's `next_cursor`."),
  limit: z.coerce.number().int().min(1).max(1_000).default(50),
});

export const taskQuerySchema = pageQuerySchema.extend({
  status: z.enum(TASK_STATUSES).optional(),
  practice: z
    .stringbool()
    .optional()
    .describe('Only the tasks that are run for learning, or only the others.'),
  search: z
    .string()
    .max(200)
    .optional()
    .describe('Words that the id, or the start of the goal, must all contain.'),
});
export const escalationQuerySchema = pageQuerySchema.extend({
  status: z.enum(ESCALATION_STATUSES).optional(),
});

const eventNumber = z.coerce.number().int().min(0);

const waitSeconds = z.coerce.number().min(0).max(25).default(0);

export const taskWaitSchema = z.strictObject({
  wait: waitSeconds.describe('Seconds to wait until it has finished, is blocked, or is paused and idle.'),
});

export const eventQuerySchema = z.strictObject({
  after: eventNumber.default(0).describe('Give the events after this `seq`.'),
  cursor: eventNumber.optional().describe("The last page's `next_cursor`, in place of `after`."),
  wait: waitSeconds.describe('Seconds to wait if there are none yet.'),
  limit: z.coerce.number().int().min(1).max(1_000).default(1_000),
});

export type TaskRequest = z.input<typeof taskRequestSchema>;
export type BudgetRequest = z.input<typeof budgetRequestSchema>;
export type ForkRequest = z.input<typeof forkRequestSchema>;
export type PlanEditRequest = z.input<typeof planEditRequestSchema>;
export type ProjectBudgetRequest = z.input<typeof projectBudgetRequestSchema>;
export type ResolveRequest = z.input<typeof resolveRequestSchema>;
export type RetryRequest = z.input<typeof retryRequestSchema>;
export type ReviseRequest = z.input<typeof reviseRequestSchema>;
