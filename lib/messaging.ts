import { Duration } from 'aws-cdk-lib';
import { EventBus } from 'aws-cdk-lib/aws-events';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import {
  DeduplicationScope,
  FifoThroughputLimit,
  Queue,
  QueueEncryption,
  type QueueProps,
} from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import { FUNCTIONS, QUEUE_NAMES, QUEUES, type FunctionName, type QueueName } from '../shared/topology.js';
import { byName, constructIdOf } from './names.js';
import type { MusterFunction } from './muster-function.js';

const MAX_BATCH_SIZE = 10;
const TIMER_MAX_RECEIVES = 5;

/** Per-group limits raise a FIFO queue's throughput from 300 calls a second to thousands. */
const FIFO: QueueProps = {
  fifo: true,
  deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
  fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
};

function queueFor(consumer: FunctionName): QueueProps {
  const { timeoutSeconds } = FUNCTIONS[consumer];
  return {
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
    retentionPeriod: Duration.days(14),
    // AWS advises six times the timeout, but that would keep a throttled agent's dispatch for 90 minutes.
    visibilityTimeout: Duration.seconds(Math.min(6 * timeoutSeconds, timeoutSeconds + 60)),
  };
}

/** The topology's queues, the delay queue behind timers, and the bus. */
export class Messaging extends Construct {
  readonly bus: EventBus = new EventBus(this, 'Bus');

  readonly #deadLetterQueues = byName(
    QUEUE_NAMES,
    (name) => new Queue(this, `${constructIdOf(name)}DeadLetters`, { ...queueFor('dead-letters'), ...FIFO }),
  );

  readonly queues: Readonly<Record<QueueName, Queue>> = byName(QUEUE_NAMES, (name) => {
    const { consumer, maxReceives } = QUEUES[name];
    const deadLetterQueue = { queue: this.#deadLetterQueues[name], maxReceiveCount: maxReceives };
    return new Queue(this, constructIdOf(name), { ...queueFor(consumer), ...FIFO, deadLetterQueue });
  });

  readonly #delayQueue = new Queue(this, 'Delay', {
    ...queueFor('timer'),
    // Nothing consumes these: the sweeper does the work of a timer that was lost.
    deadLetterQueue: {
      queue: new Queue(this, 'DelayDeadLetters', queueFor('timer')),
      maxReceiveCount: TIMER_MAX_RECEIVES,
    },
  });

  grantSend(grantee: MusterFunction, name: QueueName): void {
    grantee.addEnvironment(VARIABLES.queueUrl(name), this.queues[name].queueUrl);
    this.queues[name].grant(grantee.lambda, 'sqs:SendMessage');
  }

  grantTimers(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.delayQueueUrl, this.#delayQueue.queueUrl);
    this.#delayQueue.grant(grantee.lambda, 'sqs:SendMessage');
  }

  grantPublish(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.bus, this.bus.eventBusName);
    this.bus.grantPutEventsTo(grantee.lambda);
  }

  deliverTo(functions: Readonly<Record<FunctionName, MusterFunction>>, maxAgentsPerRole: number): void {
    for (const name of QUEUE_NAMES) {
      const { consumer, batchSize } = QUEUES[name];
      const maxConcurrency = FUNCTIONS[consumer].callsModels && maxAgentsPerRole;
      deliver(this.queues[name], functions[consumer], batchSize, maxConcurrency);
      functions[consumer].addEnvironment(VARIABLES.sourceQueueUrl, this.queues[name].queueUrl);

      const deadLetters = this.#deadLetterQueues[name];
      deliver(deadLetters, functions['dead-letters'], MAX_BATCH_SIZE);
      functions['dead-letters'].addEnvironment(VARIABLES.deadLetterQueueArn(name), deadLetters.queueArn);
    }
    deliver(this.#delayQueue, functions.timer, MAX_BATCH_SIZE);
  }
}

function deliver(queue: Queue, { lambda }: MusterFunction, batchSize: number, maxConcurrency?: number): void {
  lambda.addEventSource(
    new SqsEventSource(queue, { batchSize, maxConcurrency, reportBatchItemFailures: true }),
  );
}
