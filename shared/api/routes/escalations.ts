import { listEscalations } from '../../core/listings.js';
import { requireEscalation } from '../../domain/decide-command.js';
import { taskIdOfEscalation } from '../../domain/task.js';
import { escalationQuerySchema, resolveRequestSchema } from '../requests.js';
import { escalationSchema, pageSchema } from '../responses.js';
import { route, type Route } from '../route.js';
import { decodeCursor, escalationView, pageView } from '../views.js';

export const escalationRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/escalations',
    name: 'listEscalations',
    summary: 'List escalations, newest first',
    query: escalationQuerySchema,
    response: pageSchema(escalationSchema),
    async handle({ query: { cursor, limit, status } }, { ports, tasks, project }) {
      const query = { after: decodeCursor(cursor), limit, status };
      const page = await listEscalations(ports.records, tasks.contents.of(project), project, query);
      return pageView(page.items.map(escalationView), page);
    },
  }),
  route({
    method: 'get',
    path: '/escalations/{id}',
    name: 'getEscalation',
    summary: 'Read an escalation',
    response: escalationSchema,
    async handle({ params: { id } }, { tasks, project }) {
      const { task } = await tasks.require({ project, task_id: taskIdOfEscalation(id) });
      return escalationView(requireEscalation(task, id));
    },
  }),
  route({
    method: 'post',
    path: '/escalations/{id}/resolve',
    name: 'resolveEscalation',
    summary: 'Answer an escalation; the work that waited for it goes on',
    body: resolveRequestSchema,
    response: escalationSchema,
    async handle({ params: { id }, body: { answer } }, { tasks, project }) {
      const command = { type: 'resolve', escalation_id: id, answer } as const;
      const task = await tasks.update({ project, task_id: taskIdOfEscalation(id) }, { command });
      return escalationView(requireEscalation(task, id));
    },
  }),
];
