import type { z } from 'zod';
import { beginAudit } from '../../access/audit.js';
import {
  createProject,
  listProjects,
  readProject,
  setRetention,
  type Project,
} from '../../access/projects.js';
import { MusterError } from '../../errors.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import {
  issuedKeySchema,
  keyRequestSchema,
  newProjectSchema,
  ownProjectSchema,
  projectRequestSchema,
  projectSchema,
  retentionRequestSchema,
  type IssuedKeyView,
} from '../schemas/access.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';
import { createKey } from './keys.js';

const FIRST_KEY = {
  name: 'The first admin',
  role: 'admin',
  expires_at: null,
  requests_per_minute: null,
} as const;

async function requireProject(name: string, { ports }: Caller): Promise<Project> {
  const project = await readProject(ports.records, name);
  if (!project) throw new MusterError('not_found', `There is no project ${JSON.stringify(name)}.`);
  return project;
}

/** A project's own log shows every key that was made for it, whoever made it. */
async function letIn(
  project: string,
  body: z.output<typeof keyRequestSchema>,
  caller: Caller,
): Promise<IssuedKeyView> {
  if (project === caller.project) return createKey(project, body, caller);
  const attempt = { action: 'createProjectKey', target: { project }, body };
  const finish = await beginAudit(caller.ports, project, caller.key, attempt);
  const key = await createKey(project, body, caller);
  await finish(201, key.id);
  return key;
}

export const projectRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/project',
    name: 'getProject',
    summary: 'Read the project of this key, and what the key may do',
    response: ownProjectSchema,
    handle: async (_, caller) => ({ ...(await requireProject(caller.project, caller)), key: caller.key }),
  }),
  route({
    method: 'put',
    path: '/project/retention',
    name: 'setRetention',
    summary: "Choose when the project's finished tasks are archived, and when they are deleted",
    role: 'admin',
    body: retentionRequestSchema,
    response: projectSchema,
    handle: ({ body }, { ports, project }) => setRetention(ports.records, project, body),
  }),
  route({
    method: 'post',
    path: '/projects',
    name: 'createProject',
    summary: 'Make a project, and its first admin key',
    role: 'owner',
    body: projectRequestSchema,
    status: 201,
    response: newProjectSchema,
    async handle({ body: { name } }, caller) {
      const project = await createProject(caller.ports.records, name);
      if (!project)
        throw new MusterError(
          'wrong_state',
          `The project "${name}" exists. For a key to it, POST /projects/${name}/keys.`,
        );
      return { ...project, key: await letIn(name, FIRST_KEY, caller) };
    },
  }),
  route({
    method: 'get',
    path: '/projects',
    name: 'listProjects',
    summary: 'List the projects, by name',
    role: 'owner',
    query: pageQuerySchema,
    response: pageSchema(projectSchema),
    handle: async ({ query }, { ports }) => pageView(await listProjects(ports.records, pageQueryOf(query))),
  }),
  route({
    method: 'post',
    path: '/projects/{project}/keys',
    name: 'createProjectKey',
    summary: 'Make a key for any project, as when its admins have lost theirs',
    role: 'owner',
    body: keyRequestSchema,
    status: 201,
    response: issuedKeySchema,
    handle: async ({ params, body }, caller) =>
      letIn((await requireProject(params.project, caller)).name, body, caller),
  }),
];
