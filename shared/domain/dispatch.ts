import { z } from 'zod';
import { checkSchema } from './checks.js';
import { reviewSchema, validationSchema } from './evidence.js';
import { evidenceOf } from './gate.js';
import { subtaskOf } from './graph.js';
import { subtaskSpecSchema } from './plan.js';
import { storedTextSchema } from './stored-text.js';
import { isAuthor, type Subtask } from './subtask.js';
import type { Task } from './task.js';
import { capSchema, spendSchema, usageSchema } from './usage.js';

export const dispatchSchema = z.object({
  ...subtaskSpecSchema.pick({
    kind: true,
    agent: true,
    role: true,
    instructions: true,
    timeout_seconds: true,
  }).shape,
  subtask_id: z.string(),
  execution_id: z.string(),
  generation: z.int(),
  attempt: z.int(),
  manual: z.boolean(),
  last_error: z.string().nullable(),
  hint: z.string().nullable(),
  answer: z.object({ request_id: z.int(), text: z.string() }).nullable(),

  goal: z.string(),
  inputs: z.array(z.object({ subtask_id: z.string(), output: storedTextSchema })),
  /** The workspaces whose merge the subtask starts from. */
  workspaces: z.array(z.string()),
  supplied: z.string().nullable(),
  checks: z.array(checkSchema),
  allow_unchecked: z.boolean(),
  /** A package was asked for and no file was written, so the inputs are to be saved as one. */
  save_inputs: z.boolean(),

  budget: z.object({
    cap: capSchema,
    revision: z.int(),
    epoch: z.int(),
    baseline: spendSchema,
    /** Nothing else is running, so a call may shrink to fit what is left. */
    alone: z.boolean(),
  }),
  /** For packaging: all that the manifest records. */
  release: z
    .object({
      validation: validationSchema.nullable(),
      review: reviewSchema.nullable(),
      authors: z.array(z.string()).readonly(),
      models: z.array(z.string()),
      usage: usageSchema,
    })
    .nullable(),
});

/** All that a worker needs for one generation of a subtask, so that it never reads the ledger. */
export type Dispatch = z.infer<typeof dispatchSchema>;

export function dispatchOf(task: Task, subtask: Subtask): Dispatch {
  const { kind, agent, role, instructions, timeout_seconds, generation, manual, last_error, answer } =
    subtask;
  const dependencies = subtask.depends_on.map((id) => subtaskOf(task.graph, id));
  const parents = dependencies.length > 0 ? dependencies.map(({ workspace }) => workspace) : [task.supplied];
  const { slots, ...budget } = task.budget;
  return {
    kind,
    agent,
    role,
    instructions,
    timeout_seconds,
    subtask_id: subtask.id,
    execution_id: subtask.executions.at(-1)?.id ?? '',
    generation,
    attempt: subtask.retry_count + 1,
    manual,
    last_error,
    hint: subtask.hint ?? (kind === 'mend' ? task.gate.guidance : null),
    answer,
    goal: task.goal,
    inputs: dependencies.map(({ id, output }) => ({ subtask_id: id, output: output ?? '' })),
    workspaces: [...new Set(parents.filter((id) => id !== null))],
    supplied: task.supplied,
    checks: [...task.checks],
    allow_unchecked: task.allow_unchecked,
    save_inputs:
      kind === 'validate' &&
      task.package === true &&
      !task.gate.validation &&
      !task.graph.subtasks.some(isAuthor),
    budget: { ...budget, alone: Math.min(slots ?? Infinity, task.max_parallel) === 1 },
    release: kind === 'package' ? { ...evidenceOf(task), models: modelsOf(task), usage: task.usage } : null,
  };
}

export function modelsOf({ graph }: Task): string[] {
  const executions = graph.subtasks.flatMap((subtask) => subtask.executions);
  return [
    ...new Set(executions.flatMap(({ model, usage }) => (model !== null && usage.calls > 0 ? [model] : []))),
  ].sort();
}
