import { SendMessageBatchCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { Clock } from '../ports/clock.js';
import { assertMessageFits } from '../ports/limits.js';
import type { QueueMessage, Queues } from '../ports/messaging.js';
import type { QueueName } from '../topology.js';
import { sendInBatches, type BatchApi } from './retry.js';

/**
 * SQS refuses two characters that `JSON.stringify` leaves as they are, and that a model may well write.
 * In JSON their escapes mean the same.
 */
export function escapeForSqs(json: string): string {
  return json.replaceAll('\uFFFE', '\\ufffe').replaceAll('\uFFFF', '\\uffff');
}

/**
 * Splits messages into rounds that hold one of each group at most. A batch can fail in part, so sending
 * two of a group together could let the later overtake the earlier.
 */
function roundsOf(messages: readonly QueueMessage[]): QueueMessage[][] {
  const rounds: QueueMessage[][] = [];
  const placed = new Map<string, number>();
  for (const message of messages) {
    const round = placed.get(message.group) ?? 0;
    placed.set(message.group, round + 1);
    (rounds[round] ??= []).push(message);
  }
  return rounds;
}

export function createSqsQueues(sqs: SQSClient, urlOf: (queue: QueueName) => string, clock: Clock): Queues {
  const batchApi = (queue: QueueName): BatchApi<QueueMessage> => ({
    name: `The ${queue} queue`,
    bytesOf: ({ body }) => Buffer.byteLength(body),
    async send(batch) {
      const Entries = batch.map(({ group, deduplicationId, body }, index) => ({
        Id: String(index),
        MessageGroupId: group,
        MessageDeduplicationId: deduplicationId,
        MessageBody: body,
      }));
      const { Failed = [] } = await sqs.send(
        new SendMessageBatchCommand({ QueueUrl: urlOf(queue), Entries }),
      );
      return Failed.map(({ Id, Code = 'unknown', SenderFault }) => ({
        index: Number(Id),
        reason: Code,
        // SQS counts throttling as the sender's fault.
        retryable: !SenderFault || Code.includes('Throttl'),
      }));
    },
  });

  return {
    async send(queue, messages) {
      messages.forEach(assertMessageFits);
      const escaped = messages.map((message) => ({ ...message, body: escapeForSqs(message.body) }));
      for (const round of roundsOf(escaped)) await sendInBatches(round, batchApi(queue), clock);
    },
  };
}
