/* eslint-disable @typescript-eslint/no-deprecated -- Hono 4 ships this adapter; it moves to @hono/aws-lambda with Hono 5. */
import { handle, type APIGatewayProxyResult, type LambdaEvent } from 'hono/aws-lambda';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { createApi } from '../../shared/api/app.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createModels } from '../../shared/models/index.js';
import { parseSettings } from '../../shared/settings.js';
import { createHandler, type Handler } from '../support/handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const tasks = new TaskStore(ports);
const models = createModels(parseSettings(process.env).models);
const agents = createAgentCatalog();

const currentApi = fromSecret(
  requiredVariable(VARIABLES.adminKeyArn),
  (adminKey) => handle(createApi({ ports, tasks, models, agents, adminKey: adminKey.trim() })),
  ports,
);

export const handler: Handler<LambdaEvent, APIGatewayProxyResult> = createHandler(async (event) => {
  const serve = await currentApi();
  return serve(event);
});
