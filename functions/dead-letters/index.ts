import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { createDeadLetterHandler } from '../../shared/core/dead-letters.js';
import { MusterError } from '../../shared/errors.js';
import { QUEUE_NAMES } from '../../shared/topology.js';
import { createSqsHandler, type SqsHandler } from '../support/sqs-handler.js';
import { count, logger } from '../support/telemetry.js';

const handleDeadLetter = createDeadLetterHandler(createAwsPorts(logger));
const origins = new Map(
  QUEUE_NAMES.map((queue) => [requiredVariable(VARIABLES.deadLetterQueueArn(queue)), queue]),
);

export const handler: SqsHandler = createSqsHandler(async ({ bodies, queueArn }) => {
  const origin = origins.get(queueArn);
  if (!origin)
    throw new MusterError('bad_settings', `${queueArn} is not one of Muster's dead-letter queues.`);
  for (const body of bodies) await handleDeadLetter(origin, body);
  count('DeadLetters', bodies.length);
});
