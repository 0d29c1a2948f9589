import { SQSClient } from '@aws-sdk/client-sqs';
import { clientConfig } from '../../shared/aws/clients.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createSqsQueues } from '../../shared/aws/sqs-queues.js';
import { createSqsTimers, createTimerConsumer } from '../../shared/aws/sqs-timers.js';
import { systemClock as clock } from '../../shared/ports/clock.js';
import { createSqsHandler, type SqsHandler } from '../support/sqs-handler.js';

const sqs = new SQSClient(clientConfig());
const consumeTimer = createTimerConsumer({
  queues: createSqsQueues(sqs, (queue) => requiredVariable(VARIABLES.queueUrl(queue)), clock),
  timers: createSqsTimers(sqs, requiredVariable(VARIABLES.delayQueueUrl), clock),
  clock,
});

export const handler: SqsHandler = createSqsHandler(async ({ bodies }) => {
  for (const body of bodies) await consumeTimer(body);
});
