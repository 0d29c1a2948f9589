/** EventBridge rules, on a schedule or on a pattern, whose targets are functions or queues. */
import { randomUUID } from 'node:crypto';
import { setInterval as every, setTimeout as sleep } from 'node:timers/promises';
import type { LambdaFunction } from '../lambda/function.js';
import type { InvokeOptions } from '../lambda/service.js';
import type { Platform } from '../platform.js';
import { arnOf } from '../stack/account.js';
import { expectValue, notUnderstood } from '../stack/resource-types.js';
import type { Resource } from '../stack/stack.js';
import { despiteThrottling } from './throttling.js';

const UNIT_MS: Readonly<Record<string, number>> = { minute: 60_000, hour: 3_600_000, day: 86_400_000 };
const RETRY_PAUSE_MS = 60_000;

export interface Schedule {
  readonly target: LambdaFunction;
  readonly intervalMs: number;
  /** Runs it now, and resolves when the function has. */
  readonly fire: (clockAheadMs?: number) => Promise<void>;
}

/** Hands on each event of a bus that fits the pattern. The emulator does the matching, into a queue. */
export async function subscribe(
  { emulator, observer }: Platform,
  { EventBusName, EventPattern }: { EventBusName?: string; EventPattern: object },
  onEvent: (event: any) => void,
): Promise<void> {
  const name = randomUUID();
  const { QueueUrl } = await emulator.call('sqs', 'CreateQueue', { QueueName: name });
  await emulator.call('events', 'PutRule', {
    Name: name,
    EventBusName,
    EventPattern: JSON.stringify(EventPattern),
  });
  const Targets = [{ Id: name, Arn: arnOf('sqs', name) }];
  await emulator.call('events', 'PutTargets', { Rule: name, EventBusName, Targets });

  async function poll(): Promise<never> {
    for (;;) {
      const request = { QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 20 };
      const { Messages } = await emulator.call('sqs', 'ReceiveMessage', request);
      if (!Messages) continue;
      const Entries = Messages.map(({ MessageId, ReceiptHandle }: any) => ({ Id: MessageId, ReceiptHandle }));
      await emulator.call('sqs', 'DeleteMessageBatch', { QueueUrl, Entries });
      for (const { Body } of Messages) onEvent(JSON.parse(Body));
    }
  }
  poll().catch(observer.onError);
}

async function invokeAsynchronously(
  platform: Platform,
  fn: LambdaFunction,
  event: object,
  options: InvokeOptions,
) {
  const { stack, lambda, signal } = platform;
  const configs = stack.ofType('Lambda::EventInvokeConfig').map(({ properties }) => properties);
  const { MaximumRetryAttempts = 2, MaximumEventAgeInSeconds = 21_600 } =
    configs.find(({ FunctionName }) => FunctionName === fn.name) ?? {};

  for (let retries = 0; ; retries++) {
    const invoke = () => lambda.invoke(fn, event, options);
    const { error } = await despiteThrottling(invoke, MaximumEventAgeInSeconds * 1000, signal);
    if (!error || retries === MaximumRetryAttempts) return;
    await sleep(RETRY_PAUSE_MS, undefined, { signal });
  }
}

function targetOf({ lambda, iam }: Platform, rule: Resource, { Arn, Id, ...options }: any): LambdaFunction {
  const fn = lambda.find(Arn);
  if (!fn || Object.keys(options).length > 0) throw notUnderstood(`the target ${Id} of ${rule.label}`);
  if (iam.letsInvoke(fn.arn, 'events.amazonaws.com', rule.attributes.Arn!)) return fn;
  throw new Error(`${rule.label} has no permission to invoke ${fn.label}.`);
}

/** EventBridge drops without a word what a queue's policy does not let it send. */
function queueTargetOf({ stack, emulator, iam }: Platform, rule: Resource, declared: any) {
  const { Arn, Id, InputPath, DeadLetterConfig, ...options } = declared;
  if (Object.keys(options).length > 0) throw notUnderstood(`the target ${Id} of ${rule.label}`);
  expectValue('the InputPath of a target', InputPath, '$.detail', undefined);
  for (const arn of [Arn, DeadLetterConfig?.Arn ?? Arn]) {
    if (!iam.letsSend(arn, 'events.amazonaws.com', rule.attributes.Arn!))
      throw new Error(`${rule.label} has no permission to send to ${stack.describe(arn)}.`);
  }
  const QueueUrl = stack.get(Arn).attributes.Ref;
  return (event: any) =>
    emulator.call('sqs', 'SendMessage', {
      QueueUrl,
      MessageBody: JSON.stringify(InputPath ? event.detail : event),
    });
}

function startSchedule(platform: Platform, rule: Resource, target: LambdaFunction): Schedule {
  const { ScheduleExpression } = rule.properties;
  const [, count, unit = ''] = /^rate\((\d+) (minute|hour|day)s?\)$/.exec(ScheduleExpression) ?? [];
  if (!count) throw notUnderstood(`the schedule ${ScheduleExpression}`);
  const intervalMs = Number(count) * UNIT_MS[unit]!;

  function fire(clockAheadMs = 0): Promise<void> {
    const time = new Date(Date.now() + clockAheadMs).toISOString();
    const event = {
      id: randomUUID(),
      source: 'aws.events',
      'detail-type': 'Scheduled Event',
      time,
      detail: {},
    };
    return invokeAsynchronously(platform, target, event, { clockAheadMs });
  }
  async function keepTime(): Promise<void> {
    for await (const run of every(intervalMs, fire, { signal: platform.signal })) await run();
  }
  keepTime().catch(platform.observer.onError);
  return { target, intervalMs, fire };
}

export async function startRules(platform: Platform): Promise<Schedule[]> {
  const schedules: Schedule[] = [];
  for (const rule of platform.stack.ofType('Events::Rule')) {
    const { State, Targets, EventPattern } = rule.properties;
    if (State === 'DISABLED') continue;
    for (const declared of Targets) {
      if (EventPattern && platform.stack.get(declared.Arn).type === 'SQS::Queue') {
        const send = queueTargetOf(platform, rule, declared);
        await subscribe(
          platform,
          rule.properties,
          (event) => void send(event).catch(platform.observer.onError),
        );
        continue;
      }
      const target = targetOf(platform, rule, declared);
      if (!EventPattern) {
        schedules.push(startSchedule(platform, rule, target));
        continue;
      }
      await subscribe(platform, rule.properties, (event) => {
        const chain = platform.chains.leadingTo([JSON.stringify(event.detail)]);
        invokeAsynchronously(platform, target, event, { chain }).catch(platform.observer.onError);
      });
    }
  }
  return schedules;
}
