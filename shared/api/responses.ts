/** What the API answers. The OpenAPI document and the SDK's types both come from here. */
import { packageViewSchema, publicationSchema } from './publication-schemas.js';
import { z } from 'zod';
import {
  defaultActionSchema,
  ESCALATION_KINDS,
  ESCALATION_STATUSES,
  escalationPrioritySchema,
  historyEntrySchema,
} from '../domain/escalation.js';
import { assuranceSchema } from '../domain/evidence.js';
import { plannedSubtaskSchema, subtaskSpecSchema } from '../domain/plan.js';
import { ratingSchema } from '../domain/rating.js';
import { routingSchema } from '../domain/staffing.js';
import { STAGES, SUBTASK_STATUSES } from '../domain/subtask.js';
import { TASK_STATUSES } from '../domain/task.js';
import { capSchema, projectCapSchema } from '../domain/usage.js';
import { savedSchema, subtaskCacheSchema } from './cache-schemas.js';

const time = z.iso.datetime();

const usageSchema = z
  .object({
    input_tokens: z.int(),
    cached_input_tokens: z.int().describe('Those of `input_tokens` that the provider read from its cache.'),
    output_tokens: z.int(),
    cost_usd: z.number(),
    calls: z.int(),
    estimated_calls: z
      .int()
      .describe('Calls charged by estimate: the provider sent no count, or the outcome is unknown.'),
    unpriced_calls: z.int().describe('Calls to a model with no known price. They add nothing to `cost_usd`.'),
    over_cap_calls: z.int().describe('Calls for which the provider counted more than was reserved.'),
  })
  .meta({ id: 'Usage' });

const timings = { started_at: time.nullable(), finished_at: time.nullable() };

export const subtaskSchema = z
  .object({
    ...subtaskSpecSchema.pick({ id: true, kind: true, agent: true, depends_on: true, priority: true }).shape,
    model: z.string().nullable(),
    status: z.enum(SUBTASK_STATUSES),
    stage: z.enum(STAGES).nullable().describe('How far its work has come through the gate.'),
    retry_count: z.int(),
    last_error: z.string().nullable(),
    waiting_for: z.string().nullable().describe('What it waits for, such as a budget, a child or mail.'),
    parent: z.string().nullable().describe('The subtask that delegated it, or whose question it answers.'),
    group: z.string().nullable().describe("The workflow's fan-out, loop or nested workflow that added it."),
    claims: z.array(z.string()).describe('The paths that the plan or its agent claimed for it.'),
    routing: routingSchema.nullable().describe('If it names a skill: why it has this agent.'),
    predicted_seconds: z.number().nullable().describe('What history expected when it was planned.'),
    manual: z.boolean().describe('Whether a person retried it.'),
    execution_id: z.string().nullable(),
    cache: subtaskCacheSchema.nullable().describe('Null unless it has completed, and used a cache.'),
    tokens: z.int().describe('Of all its executions.'),
    cost_usd: z.number().nullable().describe('Null if one of its models has no known price.'),
    created_at: time,
    ...timings,
  })
  .meta({ id: 'Subtask' });

const executionSchema = z.object({
  id: z.string(),
  model: z.string().nullable(),
  usage: usageSchema,
  queued_at: time,
  ...timings,
});

const points = z.array(z.string());

const handoffViewSchema = z
  .object({
    to: points.describe('The subtasks that are given it.'),
    summary: z.string().describe('The start of the output.'),
    files: points.describe('The first 20 of the paths that it changed.'),
    file_count: z.int(),
    decisions: points,
    open_questions: points,
    next_steps: points,
  })
  .meta({ id: 'Handoff' });

export const subtaskDetailSchema = subtaskSchema
  .extend({
    instructions: z.string(),
    planned: plannedSubtaskSchema
      .nullable()
      .describe('As `editPlan` would take it. Null unless it is plain work from the plan.'),
    output: z.string().nullable(),
    handoff: handoffViewSchema.nullable().describe('Null until it has completed.'),
    executions: z.array(executionSchema),
  })
  .meta({ id: 'SubtaskDetail' });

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

export const taskSummarySchema = z
  .object({
    id: z.string(),
    goal: z.string(),
    status: z.enum(TASK_STATUSES),
    usage: usageSchema,
    created_at: time,
    finished_at: time.nullable(),
  })
  .meta({ id: 'TaskSummary' });

export const escalationSchema = z
  .object({
    id: z.string(),
    task_id: z.string(),
    subtask_id: z.string().nullable().describe('Null for the approval of a plan.'),
    kind: z.enum(ESCALATION_KINDS),
    scope: z.enum(['task', 'agent', 'project']).nullable().describe('Which budget is spent, if one is.'),
    question: z.string(),
    priority: escalationPrioritySchema,
    options: z.array(z.string()).describe('Suggested answers. Any other is accepted too.'),
    deadline: time.nullable(),
    default_action: defaultActionSchema.describe('What happens at the deadline.'),
    assignee: z.enum(['coordinator', 'person']),
    acknowledged: z.boolean(),
    history: z.array(historyEntrySchema),
    status: z.enum(ESCALATION_STATUSES),
    answer: z.string().nullable(),
    created_at: time,
    finished_at: time.nullable(),
  })
  .meta({ id: 'Escalation' });

const resultSchema = z.object({
  output: z.string().describe("The outputs of the plan's last subtasks, in plan order."),
  truncated: z.boolean(),
  package_url: z.string().nullable().describe('Signed afresh on each read. It needs no key, and expires.'),
  package_sha256: z.string().nullable(),
  assurance: assuranceSchema.nullable(),
});

export const taskSchema = taskSummarySchema
  .extend({
    error: z.string().nullable(),
    budget: capSchema,
    max_parallel: z.int(),
    priority: z.int(),
    stop_before: z.array(z.string()).describe('The stops that the task has yet to reach.'),
    schedule: z.string().nullable().describe('The schedule that started it.'),
    forked_from: z.object({ task_id: z.string(), subtask_id: z.string() }).nullable(),
    workflow: z
      .object({ name: z.string(), version: z.int(), inputs: z.record(z.string(), z.unknown()) })
      .nullable()
      .describe('What it was started from. Version 0 is the built-in.'),
    revises: z.string().nullable().describe('The task that this one continues.'),
    seconds_to_finish: z.number().nullable().describe('Predicted from history, while it is running.'),
    models: z.array(z.string()).describe('The models that have run.'),
    cache_saved: savedSchema,
    result: resultSchema.nullable().describe('Null until the task has completed.'),
    package: packageViewSchema.nullable().describe('From its release on, even if publishing then fails.'),
    publications: z.array(publicationSchema),
    subtasks: z.array(subtaskSchema),
    ratings: z.array(ratingSchema),
    teaches: z.boolean().describe('Whether it began with learning on, and is not practice.'),
    practice: z.boolean().describe('Whether it is run for the sake of learning, and paid from that budget.'),
    open_escalations: z.array(escalationSchema),
  })
  .meta({ id: 'Task' });

export const taskReadingSchema = taskSchema.extend({
  event_count: z.int().describe('The `seq` of the last event that this reading includes. Watch from there.'),
});

export const eventSchema = z
  .object({
    seq: z.int(),
    type: z.string(),
    at: time,
    agent: z.string().nullable(),
    data: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'Event' });

export const fieldProblemSchema = z.object({
  field: z.string(),
  message: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  column: z.int().optional(),
});

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(fieldProblemSchema).optional(),
  })
  .meta({ id: 'Problem' });

export const fileSchema = z.object({
  path: z.string(),
  sha256: z.string(),
  bytes: z.int(),
  executable: z.boolean(),
});
export const fileContentSchema = fileSchema.extend({
  encoding: z.enum(['utf8', 'base64']),
  content: z.string(),
});

export const projectBudgetSchema = z
  .object({
    budget: projectCapSchema.nullable(),
    spent: z.object({ tokens: z.int(), cost_usd: z.number() }).nullable().describe('In the current period.'),
    renews_at: time.nullable(),
  })
  .meta({ id: 'ProjectBudget' });

export const spendReportSchema = z
  .object({
    from: z.iso.date(),
    to: z.iso.date(),
    total: usageSchema,
    items: z.array(z.object({ key: z.string(), usage: usageSchema })),
    next_cursor: z.string().nullable(),
  })
  .meta({ id: 'SpendReport' });

export const deletionSchema = z.object({ id: z.string(), deleted: z.literal(true) }).meta({ id: 'Deletion' });

export const healthSchema = z.object({ status: z.literal('ok') });

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export type TaskView = z.infer<typeof taskSchema>;
export type TaskReading = z.infer<typeof taskReadingSchema>;
export type TaskSummaryView = z.infer<typeof taskSummarySchema>;
export type SubtaskView = z.infer<typeof subtaskSchema>;
export type SubtaskDetailView = z.infer<typeof subtaskDetailSchema>;
export type ExecutionView = z.infer<typeof executionDetailSchema>;
export type EscalationView = z.infer<typeof escalationSchema>;
export type EventView = z.infer<typeof eventSchema>;
export type ProblemView = z.infer<typeof problemSchema>;
export type ProjectBudgetView = z.infer<typeof projectBudgetSchema>;
export type SpendReportView = z.infer<typeof spendReportSchema>;
export type FileView = z.infer<typeof fileSchema>;
export type FileContentView = z.infer<typeof fileContentSchema>;
export type DeletionView = z.infer<typeof deletionSchema>;
