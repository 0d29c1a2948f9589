import { listTasks, taskRow } from '../../core/listings.js';
import { publicEvents } from '../../core/public-events.js';
import { isFinished } from '../../domain/task.js';
import { Disposal } from '../../retention/disposal.js';
import { longPoll, waitForRest } from '../long-poll.js';
import { createTask } from '../new-task/create.js';
import { reviseTask } from '../new-task/follow-ups.js';
import { pageQueryOf, pageView } from '../paging.js';
import { repeatableHeaders } from '../request-key.js';
import { taskRequestSchema } from '../schemas/task-request.js';
import { route, type Route } from '../route.js';
import { deletionSchema, pageSchema } from '../schemas/common.js';
import { eventQuerySchema, eventSchema } from '../schemas/event.js';
import { reviseRequestSchema } from '../schemas/steering.js';
import {
  taskQuerySchema,
  taskReadingSchema,
  taskSchema,
  taskSummarySchema,
  taskWaitSchema,
} from '../schemas/task.js';
import { taskSummaryView, taskView } from '../views/tasks.js';

export const taskRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/tasks',
    name: 'createTask',
    summary: 'Start a task',
    headers: repeatableHeaders,
    body: taskRequestSchema,
    status: 202,
    response: taskSchema,
    handle: async ({ body }, caller) => taskView(await createTask(body, caller), caller),
  }),
  route({
    method: 'get',
    path: '/tasks',
    name: 'listTasks',
    summary:
      'List tasks, newest first, with long goals cut short; a filtered page may be short, and yet not the last',
    query: taskQuerySchema,
    response: pageSchema(taskSummarySchema),
    async handle({ query: { status, search, practice, ...paging } }, { ports, tasks, project }) {
      const page = await listTasks(ports.records, project, {
        ...pageQueryOf(paging),
        status,
        search,
        practice,
      });
      // A row is written when the status changes, so only a finished task's usage is current in it.
      const rows = page.items.map(async (row) => {
        if (isFinished(row)) return [row];
        const head = await tasks.log.load({ ...row, project });
        return head ? [taskRow(head.task)] : [];
      });
      return pageView({ ...page, items: (await Promise.all(rows)).flat().map(taskSummaryView) });
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}',
    name: 'getTask',
    summary: 'Read a task, or wait for it to come to rest',
    query: taskWaitSchema,
    response: taskReadingSchema,
    async handle({ params: { task_id }, query: { wait } }, caller) {
      const { task, event_count } = await waitForRest(task_id, wait * 1_000, caller);
      return { ...(await taskView(task, caller)), event_count };
    },
  }),
  route({
    method: 'post',
    path: '/tasks/{task_id}/revise',
    name: 'reviseTask',
    summary: "Start a task that continues from a finished one's result, with feedback",
    headers: repeatableHeaders,
    body: reviseRequestSchema,
    status: 202,
    response: taskSchema,
    handle: async ({ params, body }, caller) =>
      taskView(await reviseTask(params.task_id, body, caller), caller),
  }),
  route({
    method: 'delete',
    path: '/tasks/{task_id}',
    name: 'deleteTask',
    summary: 'Delete a finished task, with its prompts, files and package',
    role: 'admin',
    response: deletionSchema,
    async handle({ params: { task_id } }, { ports, tasks, project }) {
      await new Disposal(tasks, ports).delete({ project, task_id });
      return { id: task_id, deleted: true } as const;
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}/events',
    name: 'listEvents',
    summary: "Read a task's events, or wait for the next",
    query: eventQuerySchema,
    response: pageSchema(eventSchema),
    async handle({ params: { task_id }, query: { cursor, wait, limit, ...query } }, caller) {
      const after = cursor ?? query.after;
      const head = await longPoll(task_id, after, wait * 1_000, caller);
      const commits =
        after < head.event_count ? await caller.tasks.log.commitsFrom(head, after + 1, limit) : [];
      const items = commits
        .flatMap((commit) => publicEvents(task_id, commit))
        .filter(({ seq }) => seq > after && seq <= after + limit);
      return {
        items,
        next_cursor: after + items.length < head.event_count ? String(after + items.length) : null,
      };
    },
  }),
];
