import { listEscalations } from '../../core/listings.js';
import type { EscalationCommand } from '../../domain/decide-command.js';
import { taskIdOfEscalation } from '../../domain/escalation.js';
import { requireEscalation } from '../../domain/guards.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { emptyRequestSchema, pageSchema } from '../schemas/common.js';
import {
  escalationQuerySchema,
  escalationSchema,
  resolveRequestSchema,
  type EscalationView,
} from '../schemas/escalation.js';
import { escalationView } from '../views/tasks.js';

async function steer(command: EscalationCommand, { tasks, project }: Caller): Promise<EscalationView> {
  const task = await tasks.update(
    { project, task_id: taskIdOfEscalation(command.escalation_id) },
    { command },
  );
  return escalationView(requireEscalation(task, command.escalation_id));
}

const PLAIN_COMMANDS = [
  ['acknowledge', 'Show that a person has seen an escalation; it stays open'],
  [
    'dismiss',
    'End an escalation with no answer; an agent goes on without one, and other work that waited fails',
  ],
] as const;

export const escalationRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/escalations',
    name: 'listEscalations',
    summary: 'List escalations, newest first',
    query: escalationQuerySchema,
    response: pageSchema(escalationSchema),
    async handle({ query: { status, ...paging } }, { ports, tasks, project }) {
      const query = { ...pageQueryOf(paging), status };
      const page = await listEscalations(ports.records, tasks.contents.of(project), project, query);
      return pageView({ ...page, items: page.items.map(escalationView) });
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
    handle: ({ params, body: { answer, override } }, caller) =>
      steer({ type: override ? 'override' : 'resolve', escalation_id: params.id, answer }, caller),
  }),
  ...PLAIN_COMMANDS.map(([type, summary]) =>
    route({
      method: 'post',
      path: `/escalations/{id}/${type}`,
      name: `${type}Escalation`,
      summary,
      body: emptyRequestSchema,
      response: escalationSchema,
      handle: ({ params }, caller) => steer({ type, escalation_id: params.id }, caller),
    }),
  ),
];
