import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SQSEvent } from 'aws-lambda';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { answer, type Question } from '../../shared/integrations/desk.js';
import { lazyHost } from '../../shared/integrations/lazy-host.js';
import { parseSettings } from '../../shared/settings.js';
import { createAgentHandler } from '../support/agent-handler.js';
import { createHandler, type Handler } from '../support/handler.js';
import { integrationSecrets } from '../support/integration-secrets.js';
import { modelKeysIn } from '../support/model-keys.js';
import { logger } from '../support/telemetry.js';

const { allowHosts, integrations } = parseSettings(process.env);
const ports = createAwsPorts(logger);
const webSettings = fromSecret(
  requiredVariable(VARIABLES.modelKeysArn),
  (secret) => parseSettings({ ...process.env, ...modelKeysIn(secret, logger) }).web,
  ports,
);
const host = lazyHost({
  web: () => webSettings(0),
  ports,
  allowHosts,
  secrets: integrationSecrets(ports),
  modules: integrations.modules.map((path) => resolve(fileURLToPath(new URL('.', import.meta.url)), path)),
});

const runDispatches = createAgentHandler({ integrations: host });
const answerQuestion = createHandler(async (question: Question) => answer((await host()).desk, question));

/** Besides serving its queue, it is invoked by those who admit tasks, since it alone holds the adapters. */
export const handler: Handler<SQSEvent | Question, unknown> = (event, context) =>
  'ask' in event ? answerQuestion(event, context) : runDispatches(event, context);
