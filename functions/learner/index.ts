import { createAwsPorts } from '../../shared/aws/ports.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createLearner } from '../../shared/learning/subscriber.js';
import type { SqsHandler } from '../support/sqs-handler.js';
import { createSubscriberHandler } from '../support/subscriber-handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);

export const handler: SqsHandler = createSubscriberHandler(
  createLearner({ ports, tasks: new TaskStore(ports) }),
);
