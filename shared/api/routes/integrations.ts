import { diagnosisSchema } from '../../diagnostics/diagnosis.js';
import { invalidInput, MusterError } from '../../errors.js';
import { examineIntegration } from '../../integrations/diagnosis.js';
import {
  integrationDeletionSchema,
  integrationRequestSchema,
  integrationSchema,
  MAX_INTEGRATIONS,
  secretProblems,
  usesDeploymentCredentials,
  type Integration,
} from '../../integrations/integration.js';
import { subscribeToProgress } from '../../integrations/progress-subscription.js';
import {
  deleteIntegration,
  listIntegrations,
  requireIntegration,
  saveIntegration,
} from '../../integrations/store.js';
import { SERVER_NAME } from '../../mcp/names.js';
import { route, type Caller, type Route } from '../route.js';
import { pageSchema } from '../schemas/common.js';

async function checkIntegration(
  integration: Integration,
  { ports, desk, project, key }: Caller,
): Promise<void> {
  const problems = secretProblems(project, integration);
  // Its tools are named as those of an MCP server are.
  if (!SERVER_NAME.test(integration.name))
    problems.push({
      field: 'name',
      message: 'give up to 24 lower-case letters, digits and hyphens, and a letter first',
    });
  if (problems.length === 0) problems.push(...(await desk.validate({ integration })));
  if (problems.length > 0) throw invalidInput(problems);

  if (usesDeploymentCredentials(integration) && key.role !== 'owner')
    throw new MusterError(
      'forbidden',
      "Only the deployment's own key may have requests signed with the deployment's AWS credentials. Name access_key_id and secret_access_key.",
    );
  const others = (await listIntegrations(ports.records, project)).filter(
    ({ name }) => name !== integration.name,
  );
  if (others.length >= MAX_INTEGRATIONS)
    throw new MusterError('too_large', `A project may have ${MAX_INTEGRATIONS} integrations. Remove one.`);
}

export const integrationRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/integrations',
    name: 'listIntegrations',
    summary: "List all of the project's integrations, by name",
    response: pageSchema(integrationSchema),
    handle: async (_, { ports, project }) => ({
      items: await listIntegrations(ports.records, project),
      next_cursor: null,
    }),
  }),
  route({
    method: 'get',
    path: '/integrations/{integration}',
    name: 'getIntegration',
    summary: 'Read an integration, which holds only the names of its secrets',
    response: integrationSchema,
    handle: ({ params }, { ports, project }) =>
      requireIntegration(ports.records, project, params.integration),
  }),
  route({
    method: 'put',
    path: '/integrations/{integration}',
    name: 'putIntegration',
    summary: 'Add an integration, or replace it. Its service is not called',
    role: 'admin',
    body: integrationRequestSchema,
    response: integrationSchema,
    async handle({ params, body }, caller) {
      const integration = { name: params.integration, ...body };
      await checkIntegration(integration, caller);
      await saveIntegration(caller.ports.records, caller.project, integration);
      await subscribeToProgress(caller.ports.records, caller.project);
      return integration;
    },
  }),
  route({
    method: 'get',
    path: '/integrations/{integration}/check',
    name: 'checkIntegration',
    summary: "Try an integration's access to its service",
    role: 'operator',
    response: diagnosisSchema,
    async handle({ params }, { ports, desk, project }) {
      const { name } = await requireIntegration(ports.records, project, params.integration);
      return examineIntegration(desk, { project, name });
    },
  }),
  route({
    method: 'delete',
    path: '/integrations/{integration}',
    name: 'deleteIntegration',
    summary: 'Remove an integration, from its next use on',
    role: 'admin',
    response: integrationDeletionSchema,
    async handle({ params }, { ports, project }) {
      const { name } = await requireIntegration(ports.records, project, params.integration);
      await deleteIntegration(ports.records, project, name);
      await subscribeToProgress(ports.records, project);
      return { name, deleted: true } as const;
    },
  }),
];
