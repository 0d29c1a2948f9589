import { createAwsPorts } from '../../shared/aws/ports.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createProgressKeeper } from '../../shared/integrations/notion/progress.js';
import { parseSettings } from '../../shared/settings.js';
import { integrationSecrets } from '../support/integration-secrets.js';
import type { SqsHandler } from '../support/sqs-handler.js';
import { createSubscriberHandler } from '../support/subscriber-handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const { allowHosts } = parseSettings(process.env);

export const handler: SqsHandler = createSubscriberHandler(
  createProgressKeeper({
    ports,
    tasks: new TaskStore(ports),
    allowHosts,
    secrets: integrationSecrets(ports),
  }),
);
