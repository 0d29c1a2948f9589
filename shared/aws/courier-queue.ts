/** Wakes the courier through the queue that brings it events. */
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { encodeRecord } from '../core/versions.js';
import type { Clock } from '../ports/clock.js';
import { clientConfig } from './clients.js';
import { requiredVariable, VARIABLES } from './environment.js';
import { delaySecondsUntil } from './sqs-delay.js';

export interface WakeUp {
  readonly wake_ms: number;
}

let sqs: SQSClient | undefined;

/** A time further off than SQS can wait arrives early, and is sent again. */
export async function wakeCourierAt(atMs: number, clock: Clock): Promise<void> {
  await (sqs ??= new SQSClient(clientConfig())).send(
    new SendMessageCommand({
      QueueUrl: requiredVariable(VARIABLES.courierQueueUrl),
      MessageBody: encodeRecord({ wake_ms: atMs } satisfies WakeUp),
      DelaySeconds: delaySecondsUntil(atMs, clock),
    }),
  );
}
