import { z } from 'zod';
import { retryRequestSchema } from '../../api/schemas/steering.js';
import { standingOf, standingSchema } from '../standing.js';
import { idSchema, taskInput, tool } from '../tool.js';
import { budgetInput } from './start.js';

export const cancelTask = tool({
  name: 'cancel_task',
  title: 'Cancel a task',
  description: 'Stop a task and its running agents. What it has spent stays spent.',
  effect: 'steers',
  input: taskInput,
  output: standingSchema,
  run: async ({ task_id }, { api, signal }) => standingOf(await api.cancelTask(task_id, { signal })),
});

export const retrySubtask = tool({
  name: 'retry_subtask',
  title: 'Retry a subtask',
  description:
    "Run a failed or cancelled subtask again, and reopen its task, within the task's budget. If a person stopped it, ask them first.",
  effect: 'repeats',
  input: taskInput.extend({
    subtask_id: idSchema,
    hint: retryRequestSchema.shape.hint.describe('What its agent should do differently.'),
  }),
  output: z.object({ task_id: z.string(), subtask_id: z.string(), status: z.string(), next: z.string() }),
  async run({ task_id, subtask_id, hint }, { api, signal }) {
    const { status } = await api.retrySubtask(task_id, subtask_id, { hint }, { signal });
    return { task_id, subtask_id, status, next: 'Call watch_task.' };
  },
});

export const changeBudget = tool({
  name: 'change_budget',
  title: "Change a task's budget",
  description:
    "Set a task's total budget, and resume it if it had run out. Raise it only as far as the user has agreed. The project's own cap still holds.",
  effect: 'steers',
  input: taskInput.extend(budgetInput.shape),
  output: standingSchema,
  run: async ({ task_id, ...budget }, { api, signal }) =>
    standingOf(await api.changeBudget(task_id, budget, { signal })),
});
