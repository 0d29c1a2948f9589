/** The real handlers in one process, with dynalite and the fakes standing in for AWS between them. */
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import { GetAccountSettingsCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { mockClient } from 'aws-sdk-client-mock';
import { expect, vi } from 'vitest';
import { VARIABLES } from '../../../shared/aws/environment.js';
import { systemClock } from '../../../shared/ports/clock.js';
import { QUEUE_NAMES, QUEUES, type QueueName } from '../../../shared/topology.js';
import { LEDGER_TABLE, listenOnLoopback, RECORDS_TABLE, startDynalite } from './dynalite.js';
import { fakeEventBridge, fakeS3, fakeSqs, type SqsMessage } from './fake-services.js';
import { aContext, anHttpEvent, anSqsEvent } from './lambda-events.js';

export const ADMIN_KEY = 'the-admin-key-0123456789';
export const MODEL_KEY = 'the-model-key-0123456789';
const DEPLOYMENT = 'Test/Muster';

const BUCKET = 'bucket';
export const DELAY_QUEUE = 'delay';
export const urlOf = (queue: QueueName) => `${queue}.fifo`;

const RESOURCES = {
  [VARIABLES.deployment]: DEPLOYMENT,
  [VARIABLES.ledgerTable]: LEDGER_TABLE,
  [VARIABLES.recordsTable]: RECORDS_TABLE,
  [VARIABLES.bucket]: BUCKET,
  [VARIABLES.delayQueueUrl]: DELAY_QUEUE,
  [VARIABLES.bus]: 'bus',
  [VARIABLES.adminKeyArn]: 'arn:admin-key',
  [VARIABLES.modelKeysArn]: 'arn:model-keys',
  [VARIABLES.integrationSecretsArn]: 'arn:integrations',
  [VARIABLES.sandboxFunction]: 'sandbox',
  [VARIABLES.installerFunction]: 'installer',
  [VARIABLES.pythonFunction]: 'python',
  ...Object.fromEntries(QUEUE_NAMES.map((queue) => [VARIABLES.queueUrl(queue), urlOf(queue)])),
};

async function invoke(name: string, event: unknown): Promise<any> {
  const { handler } = await import(`../../../functions/${name}/index.ts`);
  return handler(event, aContext(name));
}

/** Serves the fake bucket to whoever holds a presigned URL. It does not verify the signature. */
function serveObjects(objects: Map<string, Uint8Array>) {
  return listenOnLoopback(
    createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
      const key = decodeURIComponent(pathname.slice(`/${BUCKET}/`.length));
      if (request.method === 'PUT') objects.set(key, await buffer(request));
      const bytes = objects.get(key);
      response.writeHead(bytes && searchParams.has('X-Amz-Signature') ? 200 : 403).end(bytes);
    }),
  );
}

/** Every handler shares one thread with dynalite, so a busy machine can hold a request for seconds, and nothing here redelivers. */
function lengthenTimeouts(): void {
  vi.doMock('../../../shared/aws/clients.js', async (original) => {
    const { clientConfig } = await original<typeof import('../../../shared/aws/clients.js')>();
    return { clientConfig: (options = {}) => clientConfig({ timeoutMs: 60_000, ...options }) };
  });
}

/** Handlers read their environment when first imported, so a test file can start only one of these. */
export async function startDeployment(settings: Record<string, string>) {
  lengthenTimeouts();
  const dynalite = await startDynalite();
  const dynamo = new DynamoDBClient({ endpoint: dynalite.endpoint });
  const bucket = fakeS3();
  const s3 = await serveObjects(bucket.objects);
  const { take } = fakeSqs(systemClock);
  const { events } = fakeEventBridge();
  const modelKeys = { OPENAI_API_KEY: MODEL_KEY };
  mockClient(SecretsManagerClient)
    .on(GetSecretValueCommand, { SecretId: 'arn:admin-key' })
    .resolves({ SecretString: ADMIN_KEY })
    .on(GetSecretValueCommand, { SecretId: 'arn:integrations' })
    .resolves({ SecretString: '{}' })
    .on(GetSecretValueCommand, { SecretId: 'arn:model-keys' })
    .callsFake(() => ({ SecretString: JSON.stringify(modelKeys) }));
  mockClient(LambdaClient)
    .on(GetAccountSettingsCommand)
    .resolves({ AccountLimit: { UnreservedConcurrentExecutions: 1000 } })
    .on(InvokeCommand)
    .callsFake(async ({ FunctionName, Payload }) => ({
      Payload: Buffer.from(JSON.stringify(await invoke(FunctionName, JSON.parse(Payload)))),
    }));

  const endpoints = { AWS_ENDPOINT_URL_DYNAMODB: dynalite.endpoint, AWS_ENDPOINT_URL_S3: s3.endpoint };
  for (const [name, value] of Object.entries({ ...RESOURCES, ...endpoints, ...settings }))
    vi.stubEnv(name, value);

  const streamed = new Set<string>();
  async function relayNewEntries(): Promise<void> {
    const Records = [];
    for await (const { Items = [] } of paginateScan({ client: dynamo }, { TableName: LEDGER_TABLE })) {
      for (const NewImage of Items) {
        const id = `${NewImage.task?.S} ${NewImage.seq?.N}`;
        if (!streamed.has(id)) Records.push({ eventName: 'INSERT', dynamodb: { NewImage } });
        streamed.add(id);
      }
    }
    if (Records.length > 0) await invoke('relay', { Records });
  }

  async function deliver(consumer: string, messages: SqsMessage[]): Promise<void> {
    if (messages.length === 0) return;
    expect(await invoke(consumer, anSqsEvent(messages))).toEqual({ batchItemFailures: [] });
  }

  async function request(method: string, target: string, body?: unknown, key = ADMIN_KEY) {
    const result = await invoke('api', anHttpEvent(method, target, { authorization: `Bearer ${key}` }, body));
    const text = Buffer.from(result.body, result.isBase64Encoded ? 'base64' : 'utf8').toString();
    return { status: result.statusCode as number, body: JSON.parse(text) };
  }

  return {
    request,
    events,
    invoke,
    modelKeys,
    dynamo,
    bucket,
    take,
    deliver,
    relayNewEntries,
    sweep: () => invoke('sweeper', {}),

    /** Moves a queue's waiting messages to the dead-letter queue, as SQS does after too many receives. */
    deadLetter: (queue: QueueName) => deliver('dead-letters', take(urlOf(queue))),

    /** Plays the event source mappings until the task has stopped, and resolves to it as the API shows it. */
    async run(taskId: string) {
      for (;;) {
        for (const queue of QUEUE_NAMES) {
          await deliver(QUEUES[queue].consumer, take(urlOf(queue), QUEUES[queue].batchSize));
        }
        await deliver('timer', take(DELAY_QUEUE, 10));
        await relayNewEntries();
        const { body: task } = await request('GET', `/tasks/${taskId}`);
        if (!['planning', 'running'].includes(task.status)) return task;
        await systemClock.sleep(10);
      }
    },

    async close() {
      await Promise.all([dynalite.close(), s3.close()]);
      vi.unstubAllEnvs();
    },
  };
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;
