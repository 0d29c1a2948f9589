import { createAwsPorts } from '../../shared/aws/ports.js';
import { createOrchestrator } from '../../shared/core/orchestrator.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createSqsHandler, type SqsHandler } from '../support/sqs-handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const rateLimit = Number(process.env.MUSTER_RATE_LIMIT) || undefined;
const orchestrate = createOrchestrator(new TaskStore(ports), ports, rateLimit);

export const handler: SqsHandler = createSqsHandler(({ bodies }) => orchestrate(bodies));
