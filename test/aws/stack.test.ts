import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Stack } from 'aws-cdk-lib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BUNDLE_NAMES, type BundleName } from '../../lib/bundles.js';
import { MusterFunction } from '../../lib/muster-function.js';
import { VARIABLES } from '../../shared/aws/environment.js';
import {
  EVENT_METRICS,
  METRICS_DIMENSION,
  METRICS_NAMESPACE,
  USAGE_METRICS,
} from '../../shared/aws/metrics.js';
import { ROLES } from '../../shared/domain/roles.js';
import { FUNCTION_NAMES, FUNCTIONS, QUEUE_NAMES, QUEUES } from '../../shared/topology.js';
import { synthesize, type SynthesizedStack } from './support/template.js';

// Outside the repository, so that a bundle cannot find in node_modules what it failed to include.
const outdir = mkdtempSync(join(tmpdir(), 'muster-stack-'));
let stack: SynthesizedStack;

beforeAll(() => {
  stack = synthesize(outdir, { OPENAI_API_KEY: 'hidden-model-key', MUSTER_API_KEY: 'hidden-admin-key' });
});
afterAll(() => rmSync(outdir, { recursive: true, force: true }));

const variablesOf = (name: BundleName) => stack.lambda(name).Properties.Environment?.Variables ?? {};
const mappings = () => stack.ofType('Lambda::EventSourceMapping').map(({ Properties }) => Properties);
const whoMay = (action: string, resource: string) =>
  BUNDLE_NAMES.filter((name) => stack.may(name, action, resource));
const flagged = (flag: keyof (typeof FUNCTIONS)['api']) =>
  FUNCTION_NAMES.filter((name) => FUNCTIONS[name][flag]);

describe('the template', () => {
  it("stays well inside CloudFormation's limits, and holds no key", () => {
    expect(stack.resources.length).toBeLessThan(300);
    expect(stack.text.length).toBeLessThan(500_000);
    expect(stack.text).not.toContain('hidden-');
  });

  it("has only Muster's functions, on Node 24 and arm64, with no reserved concurrency", () => {
    const functions = stack.ofType('Lambda::Function');

    expect(functions).toHaveLength(BUNDLE_NAMES.length);
    for (const { Properties } of functions) {
      expect(Properties).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'] });
      expect(Properties.Timeout).toBeLessThanOrEqual(900);
      expect(Properties).not.toHaveProperty('ReservedConcurrentExecutions');
    }
    expect(stack.lambda('api').Properties.Timeout).toBeLessThan(30);
  });

  it('lifts loop detection from every function that continues a chain', () => {
    const guarded = BUNDLE_NAMES.filter((name) => stack.lambda(name).Properties.RecursiveLoop !== 'Allow');

    expect(guarded).toEqual(['api', 'sweeper']);
  });

  it('keeps its data, under logical ids that must never change', () => {
    const kept = stack.resources.filter(({ DeletionPolicy }) => DeletionPolicy?.startsWith('Retain'));

    expect(kept.map(({ id }) => id).sort()).toMatchInlineSnapshot(`
      [
        "MusterStorageBucket0EC2DA8C",
        "MusterStorageLedgerD02F262F",
        "MusterStorageRecords547F926B",
        "MusterStorageUnrelayed376B81F3",
      ]
    `);
  });

  it('refuses an environment over 4 KB before Lambda would', () => {
    const props = { bundle: stack.bundleOf('timer'), timeoutSeconds: 1, memoryMb: 128 };
    const target = new MusterFunction(new Stack(), 'Function', props);

    target.addEnvironment('MODEL_PRICES', 'x'.repeat(4096));

    expect(target.node.validate()).toEqual([expect.stringContaining('Lambda allows 4096')]);
  });

  it('draws a valid dashboard, whose own metrics are those that the functions emit', () => {
    const [, parts] = stack.ofType('CloudWatch::Dashboard')[0]!.Properties.DashboardBody['Fn::Join'];
    const { widgets } = JSON.parse(
      parts.map((part: unknown) => (typeof part === 'string' ? part : 'x')).join(''),
    );
    const drawn = widgets
      .flatMap(({ properties }: any) => properties.metrics)
      .filter(([namespace]: string[]) => !namespace?.startsWith('AWS/'))
      .map((metric: string[]) => metric.slice(0, 4));

    const emitted = [
      ...Object.keys({ ...EVENT_METRICS, ...USAGE_METRICS }),
      'FailedDeliveries',
      'DeadLetters',
    ];
    const deployment = variablesOf('relay')[VARIABLES.deployment];
    expect(drawn.sort()).toEqual(
      emitted.map((name) => [METRICS_NAMESPACE, name, METRICS_DIMENSION, deployment]).sort(),
    );
  });
});

describe('the event sources', () => {
  it.each(QUEUE_NAMES)('take the %s queue to its consumer, and its dead letters to theirs', (name) => {
    const { consumer, batchSize, maxReceives } = QUEUES[name];
    const queue = stack.follow(variablesOf(consumer)[VARIABLES.sourceQueueUrl]);
    const { deadLetterTargetArn, maxReceiveCount } = queue.Properties.RedrivePolicy;

    expect(queue.Properties).toMatchObject({ FifoQueue: true, FifoThroughputLimit: 'perMessageGroupId' });
    expect(stack.follow(deadLetterTargetArn).Properties.FifoQueue).toBe(true);
    expect(maxReceiveCount).toBe(maxReceives);
    expect(variablesOf('dead-letters')[VARIABLES.deadLetterQueueArn(name)]).toEqual(deadLetterTargetArn);
    expect(mappings().filter(({ EventSourceArn }) => stack.follow(EventSourceArn) === queue)).toMatchObject([
      { FunctionName: { Ref: stack.lambda(consumer).id }, BatchSize: batchSize },
    ]);
    expect(mappings()).toContainEqual(
      expect.objectContaining({
        EventSourceArn: deadLetterTargetArn,
        FunctionName: { Ref: stack.lambda('dead-letters').id },
      }),
    );
  });

  it('hide a message for longer than its function can run, and honour partial failures', () => {
    const fromQueues = mappings().filter(({ StartingPosition }) => !StartingPosition);

    expect(fromQueues).toHaveLength(2 * QUEUE_NAMES.length + 1);
    for (const { EventSourceArn, FunctionName, FunctionResponseTypes } of fromQueues) {
      const { Timeout } = stack.follow(FunctionName).Properties;
      expect(stack.follow(EventSourceArn).Properties.VisibilityTimeout).toBeGreaterThan(Timeout);
      expect(FunctionResponseTypes).toEqual(['ReportBatchItemFailures']);
    }
  });

  it('stream the ledger from its start, and set a poison entry aside', () => {
    const [stream] = mappings().filter(({ StartingPosition }) => StartingPosition);

    expect(stream).toMatchObject({
      FunctionName: { Ref: stack.lambda('relay').id },
      StartingPosition: 'TRIM_HORIZON',
      BisectBatchOnFunctionError: true,
      MaximumRetryAttempts: 10,
    });
    expect(stack.follow(stream.EventSourceArn).Properties.StreamSpecification).toEqual({
      StreamViewType: 'NEW_IMAGE',
    });
    expect(stack.follow(stream.DestinationConfig.OnFailure.Destination).Type).toBe('AWS::S3::Bucket');
  });

  it('run the sweeper each minute', () => {
    expect(stack.ofType('Events::Rule').map(({ Properties }) => Properties)).toMatchObject([
      {
        ScheduleExpression: 'rate(1 minute)',
        Targets: [{ Arn: { 'Fn::GetAtt': [stack.lambda('sweeper').id, 'Arn'] } }],
      },
    ]);
  });
});

describe('the grants', () => {
  it("follow the topology's flags", () => {
    expect(whoMay('dynamodb:PutItem', 'Ledger')).toEqual(flagged('appends'));
    expect(whoMay('dynamodb:Query', 'Ledger')).toEqual(flagged('readsLedger'));
    expect(whoMay('sqs:SendMessage', 'Delay')).toEqual(flagged('setsTimers'));
    expect(whoMay('events:PutEvents', 'Bus')).toEqual(flagged('publishes'));
    expect(whoMay('lambda:InvokeFunction', 'Sandbox')).toEqual(flagged('runsChecks'));
    expect(whoMay('s3:PutObject', '/sandbox/*')).toEqual(flagged('runsChecks'));
    expect(whoMay('secretsmanager:GetSecretValue', 'ModelKeys')).toEqual(flagged('callsModels'));
    expect(whoMay('secretsmanager:GetSecretValue', 'AdminKey')).toEqual(['api']);
  });

  it.each(QUEUE_NAMES)(
    "let only the topology's senders reach the %s queue, and tell them where it is",
    (name) => {
      const queue = variablesOf(QUEUES[name].consumer)[VARIABLES.sourceQueueUrl];
      const senders = FUNCTION_NAMES.filter((sender) => FUNCTIONS[sender].sendsTo.includes(name));

      expect(whoMay('sqs:SendMessage', queue.Ref)).toEqual(senders);
      for (const sender of senders) expect(variablesOf(sender)[VARIABLES.queueUrl(name)]).toEqual(queue);
    },
  );

  it('let every reader of blobs tell a missing one from a forbidden one', () => {
    expect(whoMay('s3:ListBucket', 'StorageBucket')).toEqual(whoMay('s3:GetObject', '/blobs/*'));
  });

  it('let nobody change or remove a ledger entry or a blob', () => {
    expect(whoMay('dynamodb:UpdateItem', 'Ledger')).toEqual([]);
    expect(whoMay('dynamodb:DeleteItem', 'Ledger')).toEqual([]);
    expect(whoMay('s3:DeleteObject', 'StorageBucket')).toEqual([]);
  });
});

describe('the sandbox', () => {
  it('has tenants apart, no variable, and no right but its log that its code could use', () => {
    const statements = stack.statementsOf('sandbox');
    const services = statements.flatMap(({ Action }) => Action).map((action: string) => action.split(':')[0]);

    expect(stack.lambda('sandbox').Properties.TenancyConfig).toEqual({ TenantIsolationMode: 'PER_TENANT' });
    expect(variablesOf('sandbox')).toEqual({});
    expect(
      stack.follow(stack.lambda('sandbox').Properties.Role).Properties.ManagedPolicyArns,
    ).toBeUndefined();
    expect(new Set(services)).toEqual(new Set(['ec2', 'logs']));
    expect(statements).toContainEqual({
      Effect: 'Deny',
      Action: 'ec2:*',
      Resource: '*',
      Condition: { Null: { 'lambda:SourceFunctionArn': 'false' } },
    });
  });

  it('has no way out but to read its own prefix in S3', () => {
    const endpoints = stack.ofType('EC2::VPCEndpoint').map(({ Properties }) => Properties);

    expect(stack.lambda('sandbox').Properties.VpcConfig.SubnetIds).toHaveLength(2);
    expect(['EC2::Route', 'EC2::NatGateway', 'EC2::InternetGateway'].flatMap(stack.ofType)).toEqual([]);
    expect(endpoints).toMatchObject([
      { VpcEndpointType: 'Gateway', PolicyDocument: { Statement: [{ Action: 's3:GetObject' }] } },
    ]);
    expect(JSON.stringify(endpoints[0].PolicyDocument)).toContain('/sandbox/*');
  });
});

describe('the bundles', () => {
  it.each(BUNDLE_NAMES)("load %s in a fresh process, with only the template's variables", async (name) => {
    const variables = Object.entries(variablesOf(name)).map(([key, value]) => [
      key,
      typeof value === 'string' ? value : key,
    ]);
    const offline = {
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
    };
    // Node 24 on Lambda refuses a handler that declares a third parameter.
    const script =
      "import('./index.mjs').then(({ handler }) => console.log(typeof handler, handler.length < 3))";

    const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script], {
      cwd: stack.bundleOf(name),
      env: { ...offline, ...Object.fromEntries(variables) },
    });

    expect(stdout).toBe('function true\n');
  });

  it('hold the files that their code looks for beside itself', () => {
    for (const name of BUNDLE_NAMES) {
      const code = readFileSync(join(stack.bundleOf(name), 'index.mjs'), 'utf8');
      const wanted = [...code.matchAll(/new URL\("([^"]+)", import\.meta\.url\)/g)].map(([, path]) => path!);
      const missing = wanted.filter((path) => !existsSync(join(stack.bundleOf(name), path)));

      expect({ name, missing }).toEqual({ name, missing: [] });
      if (['api', 'sandbox', ...ROLES].includes(name)) expect(wanted).not.toEqual([]);
    }
  });
});
