import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { mockClient } from 'aws-sdk-client-mock';
import { describe, expect, it, vi } from 'vitest';
import { createEventBus } from '../../shared/aws/event-bus.js';
import { MAX_ATTEMPTS } from '../../shared/aws/retry.js';
import { createS3Blobs, createS3Client } from '../../shared/aws/s3-blobs.js';
import { fromSecret, SECRET_REFRESH_MS } from '../../shared/aws/secrets.js';
import { createSqsQueues } from '../../shared/aws/sqs-queues.js';
import { fakeEventBridge } from '../aws/support/fake-services.js';
import { aMessage, range, silentLogger } from './support/fixtures.js';
import { manualClock } from './support/manual-clock.js';

describe('SQS queues', () => {
  const refusal = (Code: string, SenderFault: boolean) => ({ Failed: [{ Id: '0', Code, SenderFault }] });
  const queues = () => createSqsQueues(new SQSClient(), (queue) => `${queue}.fifo`, manualClock());

  it('send a refused entry again, alone, and before the next of its group', async () => {
    const sqs = mockClient(SQSClient);
    sqs.on(SendMessageBatchCommand).resolvesOnce(refusal('RequestThrottled', true)).resolves({});

    await queues().send('reports', [aMessage('a1', 'a'), aMessage('a2', 'a'), aMessage('b1', 'b')]);

    const batches = sqs
      .commandCalls(SendMessageBatchCommand)
      .map(({ args }) => args[0].input.Entries?.map(({ MessageBody }) => MessageBody));
    expect(batches).toEqual([['a1', 'b1'], ['a1'], ['a2']]);
  });

  it.each([
    ['InternalError', false, MAX_ATTEMPTS],
    ['InvalidMessageContents', true, 1],
  ])('throw when an entry keeps meeting %s', async (code, senderFault, calls) => {
    const sqs = mockClient(SQSClient);
    sqs.on(SendMessageBatchCommand).resolves(refusal(code, senderFault));

    await expect(queues().send('code', [aMessage('a')])).rejects.toThrow(
      `code queue refused 1 of 1 entries: ${code}`,
    );
    expect(sqs.calls()).toHaveLength(calls);
  });
});

describe('the EventBridge bus', () => {
  const events = (count: number) =>
    range(count).map((index) => ({ type: 'task.completed', detail: `{"seq":${index}}` }));
  const bus = () => createEventBus(new EventBridgeClient(), 'bus', manualClock());

  it('publishes any number of events, from the source muster', async () => {
    const { events: published } = fakeEventBridge();

    await bus().publish(events(205));

    expect(new Set(published.map(({ Detail }) => Detail)).size).toBe(205);
    expect(published[0]).toEqual({
      EventBusName: 'bus',
      Source: 'muster',
      DetailType: 'task.completed',
      Detail: '{"seq":0}',
    });
  });

  it('publishes again only what a successful response refused', async () => {
    const eventBridge = mockClient(EventBridgeClient);
    eventBridge
      .on(PutEventsCommand)
      .resolvesOnce({
        FailedEntryCount: 1,
        Entries: [{ EventId: '0' }, { ErrorCode: 'ThrottlingException' }],
      })
      .resolves({ FailedEntryCount: 0, Entries: [{ EventId: '1' }] });

    await bus().publish(events(2));

    expect(eventBridge.commandCalls(PutEventsCommand)[1]?.args[0].input.Entries).toMatchObject([
      { Detail: '{"seq":1}' },
    ]);
  });

  it('throws when an event can never be accepted', async () => {
    mockClient(EventBridgeClient).resolves({
      FailedEntryCount: 1,
      Entries: [{ ErrorCode: 'MalformedDetail' }],
    });

    await expect(bus().publish(events(1))).rejects.toMatchObject({ code: 'unavailable', retryable: false });
  });
});

describe('S3', () => {
  it('does not pass off a denial as a missing blob', async () => {
    mockClient(S3Client).on(GetObjectCommand).rejects({ name: 'AccessDenied' });

    await expect(createS3Blobs(createS3Client(), 'bucket').get('default/a')).rejects.toMatchObject({
      name: 'AccessDenied',
    });
  });

  it("presigns an upload without an empty body's checksum", async () => {
    const url = await getSignedUrl(createS3Client(), new PutObjectCommand({ Bucket: 'bucket', Key: 'key' }));

    expect(url).not.toMatch(/checksum/i);
  });
});

describe('something built from a secret', () => {
  function aSecret() {
    const clock = manualClock();
    const reads = mockClient(SecretsManagerClient).on(GetSecretValueCommand);
    const build = vi.fn((secret: string) => `built from ${secret}`);
    const get = fromSecret('arn', build, { clock, logger: silentLogger });
    const getAfter = (ms: number) => (clock.advance(ms), get());
    return { reads, build, getAfter };
  }

  it('is built again only when a refresh finds a change', async () => {
    const { reads, build, getAfter } = aSecret();
    reads.resolvesOnce({ SecretString: 'old' }).resolves({ SecretString: 'new' });

    expect(await getAfter(0)).toBe('built from old');
    expect(await getAfter(SECRET_REFRESH_MS - 1)).toBe('built from old');
    expect(await getAfter(1)).toBe('built from new');
    expect(await getAfter(SECRET_REFRESH_MS)).toBe('built from new');
    expect(build).toHaveBeenCalledTimes(2);
  });

  it('outlasts a failed refresh, and does not remember a failed first read', async () => {
    const { reads, getAfter } = aSecret();
    reads.rejectsOnce('down').resolvesOnce({ SecretString: 'key' }).rejects('down again');

    await expect(getAfter(0)).rejects.toThrow('down');
    expect(await getAfter(0)).toBe('built from key');
    expect(await getAfter(SECRET_REFRESH_MS)).toBe('built from key');
  });
});
