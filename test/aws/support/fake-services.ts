/** S3, SQS and EventBridge in memory, behind the SDK's own clients. Each refuses what the real one would. */
import { randomUUID } from 'node:crypto';
import { EventBridgeClient, PutEventsCommand, type PutEventsRequestEntry } from '@aws-sdk/client-eventbridge';
import { GetObjectCommand, NoSuchKey, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import {
  SendMessageBatchCommand,
  SendMessageCommand,
  SQSClient,
  type SendMessageBatchRequest,
  type SendMessageRequest,
} from '@aws-sdk/client-sqs';
import { mockClient } from 'aws-sdk-client-mock';
import type { Clock } from '../../../shared/ports/clock.js';

export function fakeS3() {
  const objects = new Map<string, Uint8Array>();
  const mock = mockClient(S3Client);
  mock.on(PutObjectCommand).callsFake(({ Key, Body }) => {
    objects.set(Key, new Uint8Array(Buffer.from(Body)));
    return {};
  });
  mock.on(GetObjectCommand).callsFake(async ({ Key }) => {
    const bytes = objects.get(Key);
    if (!bytes) throw new NoSuchKey({ message: 'The specified key does not exist.', $metadata: {} });
    return { Body: { transformToByteArray: async () => bytes } };
  });
  return { mock, objects };
}

export interface SqsMessage {
  readonly id: string;
  readonly url: string;
  readonly body: string;
  readonly group: string | undefined;
  readonly visibleAtMs: number;
}

export function fakeSqs(clock: Clock) {
  let messages: SqsMessage[] = [];
  const sentAt = new Map<string, number>();

  function accept(url: string, entry: Omit<SendMessageRequest, 'QueueUrl'>): void {
    const { MessageBody: body = '', MessageGroupId: group, MessageDeduplicationId, DelaySeconds = 0 } = entry;
    if (/[\uFFFE\uFFFF]/.test(body)) throw new Error('InvalidMessageContents');
    if (!Number.isInteger(DelaySeconds) || DelaySeconds < 0 || DelaySeconds > 900) {
      throw new Error(`InvalidParameterValue: DelaySeconds ${DelaySeconds}`);
    }
    if (url.endsWith('.fifo')) {
      if (!group || !MessageDeduplicationId || DelaySeconds) throw new Error('InvalidParameterValue');
      const id = `${url} ${group} ${MessageDeduplicationId}`;
      if (clock.now() - (sentAt.get(id) ?? -Infinity) < 5 * 60_000) return;
      sentAt.set(id, clock.now());
    }
    messages.push({ id: randomUUID(), url, body, group, visibleAtMs: clock.now() + DelaySeconds * 1000 });
  }

  const mock = mockClient(SQSClient);
  mock.on(SendMessageCommand).callsFake(({ QueueUrl, ...entry }) => {
    accept(QueueUrl, entry);
    return {};
  });
  mock.on(SendMessageBatchCommand).callsFake(({ QueueUrl = '', Entries = [] }: SendMessageBatchRequest) => {
    const bytes = Buffer.byteLength(Entries.map(({ MessageBody }) => MessageBody).join(''));
    if (Entries.length === 0 || Entries.length > 10 || bytes > 2 ** 20) throw new Error('InvalidBatch');
    for (const entry of Entries) accept(QueueUrl, entry);
    return { Failed: [] };
  });

  /** Receives and deletes a queue's visible messages, oldest first. */
  function take(url: string, limit = Infinity): SqsMessage[] {
    const taken = messages.filter((one) => one.url === url && one.visibleAtMs <= clock.now()).slice(0, limit);
    messages = messages.filter((one) => !taken.includes(one));
    return taken;
  }

  return { mock, take };
}

export function fakeEventBridge() {
  const events: PutEventsRequestEntry[] = [];
  const mock = mockClient(EventBridgeClient);
  mock.on(PutEventsCommand).callsFake(({ Entries }: { Entries: PutEventsRequestEntry[] }) => {
    if (Entries.length === 0 || Entries.length > 10) throw new Error('ValidationException');
    events.push(...Entries);
    return { FailedEntryCount: 0, Entries: Entries.map(() => ({ EventId: randomUUID() })) };
  });
  return { mock, events };
}
