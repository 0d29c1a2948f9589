import { z } from 'zod';
import { pageSchema } from '../../api/schemas/common.js';
import { excerpt } from '../../domain/stored-text.js';
import { TASK_STATUSES } from '../../domain/task-status.js';
import { standingOf, standingSchema } from '../standing.js';
import { offsetSchema } from '../text-page.js';
import { idSchema, pagingInput, taskInput, tool } from '../tool.js';

const SUBTASKS = 40;
const LINE_CHARACTERS = 300;

export const getTask = tool({
  name: 'get_task',
  title: 'Read a task',
  description: `Where a task stands now, what it has spent, and its subtasks, ${SUBTASKS} at a time. To wait for it, use watch_task.`,
  effect: 'reads',
  input: taskInput.extend({ offset: offsetSchema }),
  output: standingSchema.extend({
    subtasks: z.array(
      z.object({
        subtask_id: z.string(),
        agent: z.string(),
        status: z.string(),
        untrusted_error: z.string().nullable(),
      }),
    ),
    next_offset: z.int().nullable(),
  }),
  async run({ task_id, offset }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const end = offset + SUBTASKS;
    const subtasks = task.subtasks.slice(offset, end).map(({ id, agent, status, last_error }) => ({
      subtask_id: id,
      agent,
      status,
      untrusted_error: last_error && excerpt(last_error, LINE_CHARACTERS),
    }));
    return { ...standingOf(task), subtasks, next_offset: end < task.subtasks.length ? end : null };
  },
});

export const listTasks = tool({
  name: 'list_tasks',
  title: 'List tasks',
  description:
    "The project's tasks, newest first. A filter may give an empty page that has a next_cursor. A status of completed does not mean proven: get_task says which it is.",
  effect: 'reads',
  input: pagingInput.extend({
    status: z.enum(TASK_STATUSES).optional(),
    search: z.string().max(200).optional().describe('Words in the id or the start of the goal.'),
  }),
  output: pageSchema(
    z.object({ task_id: z.string(), status: z.string(), created_at: z.string(), untrusted_goal: z.string() }),
  ),
  async run(query, { api, signal }) {
    const { items, next_cursor } = await api.listTasks(query, { signal });
    const rows = items.map(({ id, status, created_at, goal }) => ({
      task_id: id,
      status,
      created_at,
      untrusted_goal: excerpt(goal, LINE_CHARACTERS),
    }));
    return { items: rows, next_cursor };
  },
});

export const listWorkflows = tool({
  name: 'list_workflows',
  title: 'List workflows',
  description: 'The ready-made plans that submit_task can run. Give a name to see the inputs of that one.',
  effect: 'reads',
  input: pagingInput.extend({ name: idSchema.optional() }),
  output: pageSchema(
    z.object({
      name: z.string(),
      description: z.string().optional(),
      inputs: z
        .array(z.looseObject({ name: z.string(), type: z.string(), required: z.boolean() }))
        .optional(),
    }),
  ),
  async run({ name, ...query }, { api, signal }) {
    if (name !== undefined) {
      const { description, inputs } = await api.getWorkflow(name, {}, { signal });
      return { items: [{ name, description, inputs }], next_cursor: null };
    }
    const { items, next_cursor } = await api.listWorkflows(query, { signal });
    return { items: items.map((item) => ({ name: item.name, description: item.description })), next_cursor };
  },
});
