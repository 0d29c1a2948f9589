/** The two deployments, each behind an address on loopback, with a way to fill and to copy its storage. */
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { paginateScan, PutItemCommand, type AttributeValue } from '@aws-sdk/client-dynamodb';
import { HeadObjectCommand, ListObjectVersionsCommand, NotFound } from '@aws-sdk/client-s3';
import { expect, onTestFinished, vi } from 'vitest';
import { startServer } from '../../../local/server.js';
import { VARIABLES } from '../../../shared/aws/environment.js';
import { addressOf } from '../../../shared/aws/event-bus.js';
import { parseSettings } from '../../../shared/settings.js';
import { QUEUE_NAMES, QUEUES, SUBSCRIBER_NAMES, SUBSCRIBERS } from '../../../shared/topology.js';
import { ADMIN_KEY, DELAY_QUEUE, startDeployment, urlOf } from '../../aws/support/deployment.js';
import { LEDGER_TABLE, listenOnLoopback, RECORDS_TABLE } from '../../aws/support/dynalite.js';
import { anHttpEvent } from '../../aws/support/lambda-events.js';
import { NOWHERE } from './scenario.js';

export interface Stage {
  readonly url: string;
  readonly key: string;
  /** Runs the janitor. */
  readonly tidy: () => Promise<unknown>;
  /** Runs the sweeper. The address may change. */
  readonly sweep: () => Promise<unknown>;
}

/** Items are in DynamoDB's own JSON. All bytes are in base64. */
export interface AwsItems {
  readonly tables: Record<string, Record<string, AttributeValue>[]>;
  readonly objects: Record<string, string>;
}

const COURIER_QUEUE = 'courier';
/** The stream is played by scanning the whole ledger, which costs more than all else in a round. */
const ROUNDS_A_RELAY = 15;

/** Loopback addresses that Muster may reach: the model's, and then any others. */
type Urls = readonly [model: string, ...others: string[]];

const settingsFor = (urls: Urls) => ({
  OPENAI_BASE_URL: urls[0],
  MODEL_DEFAULT: 'scripted',
  MODEL_PRICES: 'scripted=1/2',
  MUSTER_ALLOW_HOSTS: [NOWHERE, ...urls].map((url) => new URL(url).host).join(),
  // So that a task can be left waiting in line.
  MUSTER_MAX_RUNNING: '1',
  MUSTER_ADAPTERS: resolve('test/compatibility/support/publisher.mjs'),
});

export async function startLocal(dataDir: string, urls: Urls, { idle = false } = {}) {
  const errors: unknown[] = [];
  const start = () =>
    startServer({
      port: 0,
      dataDir,
      idle,
      settings: parseSettings({ ...settingsFor(urls), MUSTER_API_KEY: ADMIN_KEY }),
      logger: { info: () => {}, error: (message, fields) => void errors.push({ message, ...fields }) },
    });
  let server = await start();
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= server.stop());
  onTestFinished(async () => {
    await stop();
    expect(errors).toEqual([]);
  });
  return {
    get url() {
      return server.url;
    },
    key: ADMIN_KEY,
    tidy: () => server.tidy(),
    /** A server sweeps as it starts. */
    async sweep() {
      await server.stop();
      server = await start();
    },
    stop,
  };
}

/** The real handlers over dynalite. Only the API runs, until `work` is called. */
export async function startAws(urls: Urls, { tables, objects }: AwsItems = { tables: {}, objects: {} }) {
  vi.resetModules();
  const aws = await startDeployment({
    ...settingsFor(urls),
    [VARIABLES.publisherFunction]: 'publisher',
    [VARIABLES.courierQueueUrl]: COURIER_QUEUE,
    [VARIABLES.mailTopicArn]: 'arn:mail',
    [VARIABLES.apiUrl]: 'https://api.invalid',
  });
  aws.bucket.mock.on(ListObjectVersionsCommand).resolves({});
  aws.bucket.mock.on(HeadObjectCommand).callsFake(async ({ Key }) => {
    if (!aws.bucket.objects.has(Key)) throw new NotFound({ message: 'Not found.', $metadata: {} });
    return { ContentLength: aws.bucket.objects.get(Key)!.length, LastModified: new Date(Date.now()) };
  });
  for (const [key, bytes] of Object.entries(objects))
    aws.bucket.objects.set(key, Buffer.from(bytes, 'base64'));
  for (const [TableName, items] of Object.entries(tables))
    for (const Item of items)
      await aws.dynamo.send(new PutItemCommand({ TableName, Item: mapBytes(Item, fromBase64) }));

  const gateway = await listenOnLoopback(
    createServer(async (request, response) => {
      const { authorization = '' } = request.headers;
      const event = {
        ...anHttpEvent(request.method!, request.url!, { authorization }),
        body: await text(request),
      };
      const { statusCode, body, isBase64Encoded } = await aws.invoke('api', event);
      response.writeHead(statusCode, { 'content-type': 'application/json' });
      response.end(Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8'));
    }),
  );

  let isWorking = false;
  let pumping: Promise<void> | undefined;
  const inFlight = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  function begin(...delivery: Parameters<typeof aws.deliver>): void {
    const call = aws.deliver(...delivery).catch((error) => failures.push(error));
    inFlight.add(call);
    void call.then(() => inFlight.delete(call));
  }

  /** Plays the event source mappings and the bus's rules. An agent is not waited for, since its model may hang. */
  async function pump(): Promise<void> {
    for (let round = 0; isWorking; round++, await delay(20)) {
      await aws.deliver('timer', aws.take(DELAY_QUEUE, 10));
      await aws.deliver('orchestrator', aws.take(urlOf('reports'), QUEUES.reports.batchSize));
      for (const queue of QUEUE_NAMES.filter((name) => name !== 'reports'))
        for (const message of aws.take(urlOf(queue))) begin(queue, [message]);
      for (const message of aws.take(COURIER_QUEUE)) begin('courier', [message]);
      if (round % ROUNDS_A_RELAY === 0) await aws.relayNewEntries();
      for (const { DetailType, Detail, Resources = [] } of aws.events.splice(0)) {
        for (const name of SUBSCRIBER_NAMES.filter((one) => Resources.includes(addressOf(one)))) {
          const message = { id: name, url: name, body: Detail!, group: undefined, visibleAtMs: 0 };
          if (SUBSCRIBERS[name].types.some((type) => type === '*' || type === DetailType))
            begin(name, [message]);
        }
      }
    }
  }

  async function halt(): Promise<void> {
    isWorking = false;
    await pumping;
    expect(failures).toEqual([]);
  }

  onTestFinished(async () => {
    await halt().finally(() => Promise.race([Promise.all(inFlight), delay(2_000)]));
    await Promise.all([gateway.close(), aws.close()]);
  });

  return {
    url: gateway.endpoint,
    key: ADMIN_KEY,
    tidy: () => aws.invoke('janitor', {}),
    sweep: aws.sweep,
    halt,
    work() {
      isWorking = true;
      pumping = pump();
    },
    async dump(): Promise<AwsItems> {
      const all: AwsItems['tables'] = {};
      for (const TableName of [LEDGER_TABLE, RECORDS_TABLE]) {
        for await (const { Items = [] } of paginateScan({ client: aws.dynamo }, { TableName }))
          (all[TableName] ??= []).push(...Items.map((item) => mapBytes(item, toBase64)));
      }
      const encoded = [...aws.bucket.objects].map(([key, bytes]) => [key, toBase64(bytes)]);
      return { tables: all, objects: Object.fromEntries(encoded) };
    },
  };
}

const toBase64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
const fromBase64 = (encoded: string) => Buffer.from(encoded, 'base64');

function mapBytes(item: Record<string, AttributeValue>, change: (bytes: any) => any): typeof item {
  return Object.fromEntries(
    Object.entries(item).map(([name, value]) => [name, value.B ? { B: change(value.B) } : value]),
  );
}
