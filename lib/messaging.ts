import { Duration, Names } from 'aws-cdk-lib';
import { EventBus, Rule, RuleTargetInput, type IRuleTarget } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import type { EventSourceMappingOptions } from 'aws-cdk-lib/aws-lambda';
import {
  DeduplicationScope,
  FifoThroughputLimit,
  Queue,
  QueueEncryption,
  type QueueProps,
} from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import { addressOf, EVENT_SOURCE } from '../shared/aws/event-bus.js';
import {
  DELIVERY,
  FUNCTIONS,
  QUEUE_NAMES,
  QUEUES,
  SUBSCRIBER_NAMES,
  SUBSCRIBERS,
  type FunctionName,
  type QueueName,
  type SubscriberName,
} from '../shared/topology.js';
import type { MusterFunction } from './muster-function.js';
import { byName, constructIdOf } from './names.js';
import type { Pollers } from './props.js';

type Pace = Pick<EventSourceMappingOptions, 'batchSize' | 'maxConcurrency' | 'provisionedPollerConfig'>;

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

/** The topology's queues, the delay queue behind timers, and the bus with its subscribers. */
export class Messaging extends Construct {
  // A bus must have a name. CDK's default leaves out the stack's, so two stacks of one app could clash.
  readonly bus: EventBus = new EventBus(this, 'Bus', {
    eventBusName: Names.uniqueResourceName(this, { maxLength: 128, separator: '-' }),
  });

  /** One for all the FIFO queues, because Lambda's polling of each is billed even when it is empty. */
  readonly #deadLetters = new Queue(this, 'DeadLetters', { ...queueFor('dead-letters'), ...FIFO });

  readonly queues: Readonly<Record<QueueName, Queue>> = byName(QUEUE_NAMES, (name) => {
    const { consumer, maxReceives } = QUEUES[name];
    const deadLetterQueue = { queue: this.#deadLetters, maxReceiveCount: maxReceives };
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

  /** Events that a subscriber could not be given, or failed on every time. They wait here to be redriven. */
  readonly undelivered: Queue = new Queue(this, 'Undelivered', {
    ...queueFor('dead-letters'),
    retentionPeriod: Duration.days(DELIVERY.keptDays),
  });

  /** A rule that invoked the function itself would let a burst of events take all of an account's functions. */
  readonly #inboxes = byName(SUBSCRIBER_NAMES, (name) => {
    const deadLetterQueue = { queue: this.undelivered, maxReceiveCount: DELIVERY.maxReceives };
    return new Queue(this, constructIdOf(name), { ...queueFor(name), deadLetterQueue });
  });

  /** Where a rule sends a subscriber its events. */
  targetOf(name: SubscriberName, message?: RuleTargetInput): IRuleTarget {
    return new SqsQueue(this.#inboxes[name], {
      deadLetterQueue: this.undelivered,
      ...(message && { message }),
    });
  }

  grantSend(grantee: MusterFunction, name: QueueName): void {
    grantee.addEnvironment(VARIABLES.queueUrl(name), this.queues[name].queueUrl);
    grantee.allow(['sqs:SendMessage'], this.queues[name].queueArn);
  }

  grantWakeCourier(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.courierQueueUrl, this.#inboxes.courier.queueUrl);
    grantee.allow(['sqs:SendMessage'], this.#inboxes.courier.queueArn);
  }

  grantTimers(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.delayQueueUrl, this.#delayQueue.queueUrl);
    grantee.allow(['sqs:SendMessage'], this.#delayQueue.queueArn);
  }

  grantPublish(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.bus, this.bus.eventBusName);
    grantee.allow(['events:PutEvents'], this.bus.eventBusArn);
  }

  /** Allows seeing how long each queue is, and whether Lambda is polling it. */
  grantInspect(grantee: MusterFunction): void {
    for (const name of QUEUE_NAMES) grantee.allow(['sqs:GetQueueAttributes'], this.queues[name].queueArn);
    grantee.allow(['lambda:ListEventSourceMappings'], '*');
  }

  deliverTo(functions: Readonly<Record<FunctionName, MusterFunction>>, pollers: Pollers | undefined): void {
    const provisioned = pollers && {
      provisionedPollerConfig: { minimumPollers: pollers.min, maximumPollers: pollers.max },
    };
    for (const name of QUEUE_NAMES) {
      const { consumer, batchSize } = QUEUES[name];
      deliverWithRetries(this.queues[name], functions[consumer], { batchSize, ...provisioned });
    }
    for (const name of SUBSCRIBER_NAMES) this.#subscribe(name, functions[name]);
    deliver(this.#deadLetters, functions['dead-letters'], { batchSize: MAX_BATCH_SIZE });
    deliver(this.#delayQueue, functions.timer, { batchSize: MAX_BATCH_SIZE });
  }

  #subscribe(name: SubscriberName, subscriber: MusterFunction): void {
    const { types, batchSize } = SUBSCRIBERS[name];
    new Rule(this, `${constructIdOf(name)}Rule`, {
      eventBus: this.bus,
      eventPattern: {
        source: [EVENT_SOURCE],
        ...(!types.includes('*') && { detailType: [...types] }),
        resources: [addressOf(name)],
      },
      targets: [this.targetOf(name, RuleTargetInput.fromEventPath('$.detail'))],
    });
    deliverWithRetries(this.#inboxes[name], subscriber, { batchSize, maxConcurrency: DELIVERY.concurrency });
  }
}

/** The consumer can ask for a failed message again, sooner than the visibility timeout would bring it. */
function deliverWithRetries(queue: Queue, consumer: MusterFunction, pace: Pace): void {
  deliver(queue, consumer, pace);
  consumer.addEnvironment(VARIABLES.sourceQueueUrl, queue.queueUrl);
  consumer.allow(['sqs:ChangeMessageVisibility'], queue.queueArn);
}

/** A maximum concurrency keeps Lambda from thinning its idle pollers, so work that the ledger caps has none. */
function deliver({ queueArn }: Queue, consumer: MusterFunction, pace: Pace): void {
  consumer.allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], queueArn);
  consumer.lambda.addEventSourceMapping('Queue', {
    eventSourceArn: queueArn,
    reportBatchItemFailures: true,
    ...pace,
  });
}
