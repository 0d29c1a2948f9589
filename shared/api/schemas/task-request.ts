/** What `POST /tasks` takes. */
import { z } from 'zod';
import { checkSchema } from '../../domain/checks.js';
import { environmentSchema } from '../../domain/environment.js';
import { DEFAULTS, LIMITS } from '../../domain/limits.js';
import { boundedList, plannedSubtaskSchema, prioritySchema } from '../../domain/plan.js';
import { readingSchema, targetsSchema } from '../../domain/target.js';
import { repositorySchema, termsSchema } from '../../domain/terms.js';
import { inputValuesSchema, referenceSchema } from '../../workflows/schema.js';
import { budgetSchema } from './budget.js';
import { taskLearningSchema } from './learning.js';
import { sourceSchema } from './source.js';
import { subtaskIds } from './steering.js';

const patterns = z.array(z.string().min(1).max(500)).max(200);

const suppliedFileSchema = z.strictObject({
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
    files: boundedList(suppliedFileSchema, LIMITS.files, 'files').optional(),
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

export type TaskRequest = z.input<typeof taskRequestSchema>;

/** With its defaults filled in. */
export type ParsedTaskRequest = z.output<typeof taskRequestSchema>;
