/** Nothing here can weaken the gate: waivers, unprotecting tests and releasing unchecked code are left to a person. */
import { z } from 'zod';
import { taskRequestSchema, type TaskRequest } from '../../api/schemas/task-request.js';
import { reviseRequestSchema } from '../../api/schemas/steering.js';
import { checkSchema } from '../../domain/checks.js';
import { DEFAULTS, LIMITS } from '../../domain/limits.js';
import { sha256 } from '../../hash.js';
import { standingOf, standingSchema, type Standing } from '../standing.js';
import { taskInput, tool, type Call } from '../tool.js';

export const budgetInput = z.strictObject({
  max_tokens: z.int().min(1).max(LIMITS.tokens).optional(),
  max_usd: z.number().positive().max(LIMITS.usd).optional(),
});

const requestId = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe(
    'Calls with the same id give one task. Default: calls with the same content do. Give a new id to run it again.',
  );

const { goal, workflow, files, approvals } = taskRequestSchema.shape;

export const submission = z.strictObject({
  goal: goal.describe(
    'What to do, in full: the agents see nothing of your conversation. Optional with a workflow.',
  ),
  workflow: workflow.describe('A name from list_workflows, to use in place of the planner.'),
  inputs: z.record(z.string(), z.unknown()).optional().describe("The workflow's inputs."),
  files: files.describe('Text files to start from, such as sources and tests, by relative path.'),
  checks: z
    .array(checkSchema.pick({ name: true, command: true, timeout_seconds: true }))
    .max(LIMITS.checks)
    .optional()
    .describe('Commands that must pass in the sandbox. With none, the result cannot be proven.'),
  budget: budgetInput.optional().describe(`Default: ${DEFAULTS.maxTokens} tokens, and no cap in dollars.`),
  approvals: approvals.describe('What the user wants to approve in person.'),
  request_id: requestId,
});

function keyOf(id: string | undefined, content: unknown): string {
  return `mcp-${sha256(JSON.stringify(id ?? content))}`;
}

export async function submit(
  { request_id, ...request }: z.infer<typeof submission> & Pick<TaskRequest, 'source' | 'parameters'>,
  { api, signal }: Call,
): Promise<Standing> {
  const idempotencyKey = keyOf(request_id, request);
  return standingOf(await api.createTask(request, { signal, idempotencyKey }));
}

export const SUBMIT = {
  name: 'submit_task',
  title: 'Submit a task',
  description:
    'Give a goal or a workflow to a team of agents, which spends tokens up to its budget. Returns at once: follow with watch_task. Safe to repeat, since the same call gives the same task.',
  effect: 'starts',
} as const;

export const submitTask = tool({ ...SUBMIT, input: submission, output: standingSchema, run: submit });

export const reviseTask = tool({
  name: 'revise_task',
  title: 'Ask for changes',
  description:
    "Start a new task that continues from a finished one's files, with your feedback and the same checks. Safe to repeat.",
  effect: 'starts',
  input: taskInput.extend({
    feedback: reviseRequestSchema.shape.feedback,
    budget: budgetInput.optional().describe("Default: the earlier task's, afresh."),
    request_id: requestId,
  }),
  output: standingSchema,
  async run({ task_id, request_id, ...request }, { api, signal }) {
    const idempotencyKey = keyOf(request_id, [task_id, request]);
    return standingOf(await api.reviseTask(task_id, request, { signal, idempotencyKey }));
  },
});
