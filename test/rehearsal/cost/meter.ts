/** Counts what AWS would bill. */
import type { LambdaFunction } from '../lambda/function.js';
import type { HttpReply } from '../loopback.js';
import type { Call } from '../proxy/call.js';
import { itemBytes, totalBytes, writtenBytes } from '../proxy/sizes.js';
import type { Resource } from '../stack/stack.js';
import { Usage, type Item } from './prices.js';

const KB = 1024;

/** The emulator's latency says nothing of AWS's, so these are assumed, and no two calls are taken to overlap. */
const LATENCY_MS: Readonly<Record<string, number>> = { dynamodb: 8, sqs: 15 };
const OTHER_LATENCY_MS = 30;

/** Lambda gives a function one core at this size, and a share of one below it. */
export const ONE_CORE_MB = 1769;
/** The START, END and REPORT lines of an invocation. */
const PLATFORM_LOG_BYTES = 400;
const LOG_EVENT_OVERHEAD_BYTES = 26;

const units = (bytes: number, unitBytes: number) => Math.max(1, Math.ceil(bytes / unitBytes));

export const requestsTo = (queueName: string): Item =>
  queueName.endsWith('.fifo') ? 'SQS FIFO requests' : 'SQS standard requests';

export const computeOf = ({ architecture }: LambdaFunction) => `Lambda GB-seconds, ${architecture}` as Item;

function readUnits({ input }: Call, { status, body }: HttpReply): number {
  const { Item, Items = [Item] } = status === 200 ? JSON.parse(String(body)) : {};
  const bytes = Items.reduce((total: number, item: object) => total + itemBytes(item), 0);
  return units(bytes, 4 * KB) / (input.ConsistentRead ? 1 : 2);
}

function chargesOf(call: Call, reply: HttpReply): [Item, number][] {
  switch (call.service) {
    case 'dynamodb':
      return ['GetItem', 'Query'].includes(call.operation)
        ? [['DynamoDB read units', readUnits(call, reply)]]
        : writtenBytes(call).map((bytes) => ['DynamoDB write units', units(bytes, KB)]);
    case 'sqs':
      return [[requestsTo(call.input.QueueUrl), units(totalBytes(call), 64 * KB)]];
    case 'events':
      return writtenBytes(call).map((bytes) => ['EventBridge events', units(bytes, 64 * KB)]);
    case 's3':
      if (call.operation.startsWith('Delete')) return [];
      return [[/^(Get|Head)/.test(call.operation) ? 'S3 reads' : 'S3 writes and lists', 1]];
    case 'secretsmanager':
      return [['Secrets Manager calls', 1]];
    default:
      return [];
  }
}

/** The metrics in a line of CloudWatch's embedded format. Each combination of dimensions is billed apart. */
function metricsIn(line: string): string[] {
  if (!line.includes('"CloudWatchMetrics"')) return [];
  const entry = JSON.parse(line);
  return entry._aws.CloudWatchMetrics.flatMap(({ Dimensions, Metrics }: any) =>
    Dimensions.flatMap((names: string[]) =>
      Metrics.map(({ Name }: any) => [Name, ...names.map((name) => entry[name])].join(' ')),
    ),
  );
}

/** What a quota bounds, where that is not what is billed. */
export type Load =
  `${'ledger' | 'records' | 'task key'} ${'reads' | 'writes'}` | `${string} calls` | 'calls' | 'processor ms';

function loadsOf({ service, input }: Call, charges: readonly [Item, number][]): [Load, number][] {
  const calls: [Load, number][] = [
    ['calls', 1],
    [`${service} calls`, 1],
  ];
  if (service !== 'dynamodb') return calls;
  const partition = (input.Item ?? input.Key)?.pk ?? input.ExpressionAttributeValues?.[':pk'];
  const table = /ledger/i.test(input.TableName) ? 'ledger' : 'records';
  const isTasks = table === 'records' && /#task_\w+$/.test(partition?.S);
  return charges.reduce((loads, [item, quantity]) => {
    const kind = item === 'DynamoDB read units' ? 'reads' : 'writes';
    loads.push([`${table} ${kind}`, quantity], [`task key ${kind}`, isTasks ? quantity : 0]);
    return loads;
  }, calls);
}

export interface Reading {
  readonly usage: Usage;
  readonly loads: Map<Load, number>;
  readonly metrics: Set<string>;
}

export class Meter {
  #readings = new Map<LambdaFunction, Reading>();

  /** What each function has used since the last call. */
  take(): ReadonlyMap<LambdaFunction, Reading> {
    const readings = this.#readings;
    this.#readings = new Map();
    return readings;
  }

  call(fn: LambdaFunction, call: Call, reply: HttpReply): void {
    const { usage } = this.#readingOf(fn);
    const charges = chargesOf(call, reply);
    for (const [item, quantity] of charges) usage.add(item, quantity);
    for (const [load, quantity] of loadsOf(call, charges)) this.#addLoad(fn, load, quantity);
    usage.add(computeOf(fn), ((LATENCY_MS[call.service] ?? OTHER_LATENCY_MS) / 1000) * (fn.memoryMb / KB));
  }

  invocation(fn: LambdaFunction, cpuMs: number): void {
    const { usage } = this.#readingOf(fn);
    usage.add('Lambda requests');
    this.#addLoad(fn, 'processor ms', cpuMs);
    usage.add(computeOf(fn), (cpuMs / 1000) * (Math.max(fn.memoryMb, ONE_CORE_MB) / KB));
    usage.add('CloudWatch log kilobytes', PLATFORM_LOG_BYTES / 1000);
    // Lambda samples the first invocation of each second, which at a modest rate is nearly every one.
    if (fn.isTraced) usage.add('X-Ray traces');
  }

  logLine(fn: LambdaFunction, line: string): void {
    const { usage, metrics } = this.#readingOf(fn);
    usage.add('CloudWatch log kilobytes', (Buffer.byteLength(line) + LOG_EVENT_OVERHEAD_BYTES) / 1000);
    for (const metric of metricsIn(line)) metrics.add(metric);
  }

  /** Lambda's poller receives a batch, and then deletes it. */
  delivery(fn: LambdaFunction, queue: Resource): void {
    this.#readingOf(fn).usage.add(requestsTo(queue.name), 2);
  }

  apiRequest(fn: LambdaFunction, accessLogFormat = ''): void {
    this.#readingOf(fn).usage.add('API Gateway requests');
    if (accessLogFormat) this.logLine(fn, accessLogFormat);
  }

  #addLoad(fn: LambdaFunction, load: Load, quantity: number): void {
    const { loads } = this.#readingOf(fn);
    loads.set(load, (loads.get(load) ?? 0) + quantity);
  }

  #readingOf(fn: LambdaFunction): Reading {
    if (!this.#readings.has(fn))
      this.#readings.set(fn, { usage: new Usage(), loads: new Map(), metrics: new Set() });
    return this.#readings.get(fn)!;
  }
}
