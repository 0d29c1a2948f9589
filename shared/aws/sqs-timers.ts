/** Timers on a standard queue, because a FIFO queue cannot delay single messages. */
import { SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { z } from 'zod';
import type { Clock } from '../ports/clock.js';
import type { Ports } from '../ports/index.js';
import { assertMessageFits } from '../ports/limits.js';
import type { Timers } from '../ports/messaging.js';
import { delaySecondsUntil } from './sqs-delay.js';
import { escapeForSqs } from './sqs-queues.js';

const timerSchema = z.object({
  at_ms: z.number(),
  group: z.string(),
  deduplication_id: z.string(),
  body: z.string(),
});

export function createSqsTimers(sqs: SQSClient, delayQueueUrl: string, clock: Clock): Timers {
  return {
    async schedule(message, atMs) {
      assertMessageFits(message);
      const { group, deduplicationId, body } = message;
      const timer: z.infer<typeof timerSchema> = {
        at_ms: atMs,
        group,
        deduplication_id: deduplicationId,
        body,
      };
      await sqs.send(
        new SendMessageCommand({
          QueueUrl: delayQueueUrl,
          MessageBody: escapeForSqs(JSON.stringify(timer)),
          DelaySeconds: delaySecondsUntil(atMs, clock),
        }),
      );
    },
  };
}

/** Consumes the delay queue: a timer that is due goes to the reports queue, and any other takes another hop. */
export function createTimerConsumer({
  queues,
  timers,
  clock,
}: Pick<Ports, 'queues' | 'timers' | 'clock'>): (json: string) => Promise<void> {
  return async (json) => {
    const {
      at_ms: atMs,
      group,
      deduplication_id: deduplicationId,
      body,
    } = timerSchema.parse(JSON.parse(json));
    const message = { group, deduplicationId, body };
    await (clock.now() >= atMs ? queues.send('reports', [message]) : timers.schedule(message, atMs));
  };
}
