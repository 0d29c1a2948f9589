import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Stack } from 'aws-cdk-lib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BUNDLE_NAMES } from '../../lib/bundles.js';
import { MusterFunction } from '../../lib/muster-function.js';
import { VARIABLES } from '../../shared/aws/environment.js';
import { ROLES } from '../../shared/domain/roles.js';
import { DELIVERY, QUEUE_NAMES, QUEUES, SUBSCRIBER_NAMES, SUBSCRIBERS } from '../../shared/topology.js';
import { synthesize, type Resource, type SynthesizedStack } from './support/template.js';

// Outside the repository, so that a bundle cannot find in node_modules what it failed to include.
const outdir = mkdtempSync(join(tmpdir(), 'muster-stack-'));
let stack: SynthesizedStack;

beforeAll(() => {
  stack = synthesize(outdir, { OPENAI_API_KEY: 'hidden-model-key', MUSTER_API_KEY: 'hidden-admin-key' });
});
afterAll(() => rmSync(outdir, { recursive: true, force: true }));

const mappings = () => stack.ofType('Lambda::EventSourceMapping').map(({ Properties }) => Properties);
const rules = () => stack.ofType('Events::Rule').map(({ Properties }) => Properties);

describe('the template', () => {
  it("stays well inside CloudFormation's limits, and holds no key", () => {
    expect(stack.resources.length).toBeLessThan(300);
    expect(stack.text.length).toBeLessThan(500_000);
    expect(stack.text).not.toContain('hidden-');
  });

  it("has only Muster's functions, on Node 24 and arm64, with no reserved concurrency", () => {
    const functions = stack.ofType('Lambda::Function').filter(({ id }) => !id.includes('InstallerPython'));

    expect(functions).toHaveLength(BUNDLE_NAMES.length);
    for (const { Properties } of functions) {
      expect(Properties).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'] });
      expect(Properties.Timeout).toBeLessThanOrEqual(900);
      expect(Properties).not.toHaveProperty('ReservedConcurrentExecutions');
      // A new account allows no more.
      expect(Properties.MemorySize).toBeLessThanOrEqual(3008);
    }
  });

  it('lifts loop detection from every function that continues a chain', () => {
    const guarded = BUNDLE_NAMES.filter((name) => stack.lambda(name).Properties.RecursiveLoop !== 'Allow');

    expect(guarded).toEqual(['api', 'sweeper', 'janitor']);
  });

  it('keeps its data, under logical ids that must never change', () => {
    const kept = stack.resources.filter(({ DeletionPolicy }) => DeletionPolicy?.startsWith('Retain'));
    // Replacing one of these would lose the keys, the address or the users' rules.
    const relied = ['SecretsManager::Secret', 'ApiGatewayV2::Api', 'Events::EventBus', 'SNS::Topic'].flatMap(
      stack.ofType,
    );

    expect(relied.map(({ id }) => id)).toMatchInlineSnapshot(`
      [
        "MusterSecretsAdminKey2513018A",
        "MusterSecretsModelKeysB33A7853",
        "MusterSecretsRegistriesB410BE7B",
        "MusterSecretsIntegrations3620CE3C",
        "MusterGatewayHttpApi3DFF745E",
        "MusterMessagingBusD72F9DE6",
        "MusterMailTopic24037052",
        "MusterMonitoringTopicB31E1096",
      ]
    `);
    expect(
      stack
        .ofType('SQS::Queue')
        .map(({ id }) => id)
        .sort(),
    ).toMatchInlineSnapshot(`
      [
        "MusterMessagingAnalysis13CB7980",
        "MusterMessagingCodeCAC7F345",
        "MusterMessagingCourier0C694934",
        "MusterMessagingDeadLetters3FCFF15C",
        "MusterMessagingDelay82AB995F",
        "MusterMessagingDelayDeadLetters2E47C9C4",
        "MusterMessagingLearner26A59CE0",
        "MusterMessagingPlanner5E1B2026",
        "MusterMessagingProgress398C6104",
        "MusterMessagingPublisher45CC748D",
        "MusterMessagingReports77700CDB",
        "MusterMessagingResearch7B934634",
        "MusterMessagingReviewerDC543045",
        "MusterMessagingScheduler83156781",
        "MusterMessagingUndelivered83ECF606",
        "MusterMessagingValidatorA657F5FD",
      ]
    `);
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
    const props = { bundle: stack.bundleOf('timer'), timeoutSeconds: 1, memoryMb: 128, logRetention: 1 };
    const target = new MusterFunction(new Stack(), 'Function', props);

    target.addEnvironment('MODEL_PRICES', 'x'.repeat(4096));

    expect(target.node.validate()).toEqual([expect.stringContaining('Lambda allows 4096')]);
  });

  it('keeps data encrypted and private, and blobs for as long as the tables can be restored', () => {
    const [bucket, unrelayed] = stack.ofType('S3::Bucket').map(({ Properties }) => Properties);

    expect(
      stack.ofType('DynamoDB::Table').map(({ Properties }) => Properties.PointInTimeRecoverySpecification),
    ).toEqual(Array(2).fill({ PointInTimeRecoveryEnabled: true }));
    for (const { BucketEncryption, PublicAccessBlockConfiguration } of [bucket, unrelayed]) {
      expect(JSON.stringify(BucketEncryption)).toContain('AES256');
      expect(Object.values(PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    }
    for (const { Properties } of stack.ofType('SQS::Queue'))
      expect(Properties.SqsManagedSseEnabled).toBe(true);
    expect(bucket.VersioningConfiguration).toEqual({ Status: 'Enabled' });
    expect(bucket.LifecycleConfiguration.Rules).toMatchObject([
      { NoncurrentVersionExpiration: { NoncurrentDays: 35 } },
      { Prefix: 'sandbox/', ExpirationInDays: 1 },
      { Prefix: 'layers/', ExpirationInDays: 14 },
      { Prefix: 'trash/', ExpirationInDays: 35 },
    ]);
  });

  it('has one route, throttled and logged, whose function answers before API Gateway gives up', () => {
    const [{ Properties: stage }] = stack.ofType('ApiGatewayV2::Stage') as [Resource];

    expect(stack.ofType('ApiGatewayV2::Route')).toHaveLength(1);
    expect(stack.ofType('ApiGatewayV2::Integration')[0]?.Properties).not.toHaveProperty('TimeoutInMillis');
    expect(stack.lambda('api').Properties.Timeout).toBeLessThan(30);
    expect(stage).toMatchObject({
      StageName: '$default',
      AutoDeploy: true,
      DefaultRouteSettings: { ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000 },
    });
    expect(JSON.parse(stage.AccessLogSettings.Format)).toHaveProperty('request_id', '$context.requestId');
  });
});

describe('the event sources', () => {
  it.each(QUEUE_NAMES)('take the %s queue to its consumer, and its dead letters to theirs', (name) => {
    const { consumer, batchSize, maxReceives } = QUEUES[name];
    const queue = stack.follow(stack.variablesOf(consumer)[VARIABLES.sourceQueueUrl]);
    const { deadLetterTargetArn, maxReceiveCount } = queue.Properties.RedrivePolicy;

    expect(queue.Properties).toMatchObject({ FifoQueue: true, FifoThroughputLimit: 'perMessageGroupId' });
    expect(stack.follow(deadLetterTargetArn).Properties.FifoQueue).toBe(true);
    expect(maxReceiveCount).toBe(maxReceives);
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

  it.each(SUBSCRIBER_NAMES)('take the %s its events, a few at once, and keep those that fail', (name) => {
    const queue = stack.follow(stack.variablesOf(name)[VARIABLES.sourceQueueUrl]);
    const undelivered = queue.Properties.RedrivePolicy.deadLetterTargetArn;

    expect(rules().filter(({ Targets }) => stack.follow(Targets[0].Arn) === queue)).toMatchObject([
      {
        EventPattern: {
          ...(name !== 'courier' && { 'detail-type': SUBSCRIBERS[name].types }),
          resources: [`muster:subscriber:${name}`],
        },
        Targets: [{ InputPath: '$.detail', DeadLetterConfig: { Arn: undelivered } }],
      },
    ]);
    expect(mappings().filter(({ EventSourceArn }) => stack.follow(EventSourceArn) === queue)).toMatchObject([
      { ScalingConfig: { MaximumConcurrency: DELIVERY.concurrency } },
    ]);
  });

  it('hide a message for longer than its function can run, and honour partial failures', () => {
    const fromQueues = mappings().filter(({ StartingPosition }) => !StartingPosition);

    expect(fromQueues).toHaveLength(QUEUE_NAMES.length + SUBSCRIBER_NAMES.length + 2);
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

  it('run the sweeper each minute and the janitor each hour', () => {
    expect(rules().filter(({ ScheduleExpression }) => ScheduleExpression)).toMatchObject([
      {
        ScheduleExpression: 'rate(1 minute)',
        Targets: [{ Arn: { 'Fn::GetAtt': [stack.lambda('sweeper').id, 'Arn'] } }],
      },
      {
        ScheduleExpression: 'rate(1 hour)',
        Targets: [{ Arn: { 'Fn::GetAtt': [stack.lambda('janitor').id, 'Arn'] } }],
      },
    ]);
  });
});

describe('the bundles', () => {
  it.each(BUNDLE_NAMES)("load %s in a fresh process, with only the template's variables", async (name) => {
    // Node 24 on Lambda refuses a handler that declares a third parameter.
    const script =
      "import('./index.mjs').then(({ handler }) => console.log(typeof handler, handler.length < 3))";

    const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script], {
      cwd: stack.bundleOf(name),
      env: stack.offlineEnvironmentOf(name),
    });

    expect(stdout).toBe('function true\n');
  });

  it('hold the files that their code imports lazily, or looks for beside itself', () => {
    for (const name of BUNDLE_NAMES) {
      const files = readdirSync(stack.bundleOf(name)).filter((file) => file.endsWith('.mjs'));
      const code = files
        .map((file) => readFileSync(join(stack.bundleOf(name), file), 'utf8').replaceAll('\\\n', ''))
        .join('');
      const wanted = [...code.matchAll(/(?:new URL|import)\(\s*"(\.\/[^"]+)"/g)].map(([, path]) => path!);
      const missing = wanted.filter((path) => !existsSync(join(stack.bundleOf(name), path)));

      expect({ name, missing }).toEqual({ name, missing: [] });
      if (['api', 'sandbox', ...ROLES].includes(name)) expect(wanted.join()).toMatch(/definitions|runtime/);
    }
  });
});
