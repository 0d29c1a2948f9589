import { Stack } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { describe, expect, it, vi } from 'vitest';
import { BUNDLE_NAMES, type BundleName } from '../../lib/bundles.js';
import { Muster, MusterStack } from '../../lib/index.js';
import { VARIABLES } from '../../shared/aws/environment.js';
import { keys } from '../../shared/core/keys.js';
import { ROLES } from '../../shared/domain/roles.js';
import { FUNCTION_NAMES, FUNCTIONS, QUEUE_NAMES, QUEUES } from '../../shared/topology.js';
import { matches } from '../rehearsal/iam/authorizer.js';
import { aQuickApp } from './support/quick-app.js';
import { readStack } from './support/template.js';

vi.mock('../../lib/assets.js', () => import('./support/no-bundles.js'));

const app = aQuickApp();
new MusterStack(app, 'Muster', {
  settings: { MODEL_CODE: 'bedrock::eu.openai.large', MODEL_REVIEWER: 'bedrock::openai.small' },
});
const stack = readStack(app, 'Muster');

const actionsOf = (name: BundleName): string[] => stack.statementsOf(name).flatMap(({ Action }) => Action);
const whoMay = (action: string, resource: string) =>
  BUNDLE_NAMES.filter((name) => stack.may(name, action, resource));
const flagged = (flag: keyof (typeof FUNCTIONS)['api']) =>
  FUNCTION_NAMES.filter((name) => FUNCTIONS[name][flag]);

describe('the grants', () => {
  it("follow the topology's flags", () => {
    expect(whoMay('dynamodb:PutItem', 'Ledger')).toEqual(flagged('appends'));
    expect(whoMay('dynamodb:Query', 'Ledger')).toEqual(flagged('readsLedger'));
    expect(whoMay('sqs:SendMessage', 'Delay')).toEqual(flagged('setsTimers'));
    expect(whoMay('events:PutEvents', 'Bus')).toEqual(flagged('publishes'));
    expect(whoMay('lambda:InvokeFunction', 'Sandbox')).toEqual([
      ...flagged('admitsTasks'),
      ...flagged('runsChecks'),
    ]);
    expect(whoMay('lambda:InvokeFunction', 'Installer')).toEqual(flagged('runsChecks'));
    expect(whoMay('secretsmanager:GetSecretValue', 'Registries')).toEqual(['installer']);
    expect(whoMay('s3:PutObject', '/sandbox/*')).toEqual(flagged('runsChecks'));
    expect(whoMay('secretsmanager:GetSecretValue', 'ModelKeys')).toEqual(flagged('callsModels'));
    expect(whoMay('secretsmanager:GetSecretValue', 'AdminKey')).toEqual(['api']);
  });

  it.each(QUEUE_NAMES)(
    "let only the topology's senders reach the %s queue, and tell them where it is",
    (name) => {
      const queue = stack.variablesOf(QUEUES[name].consumer)[VARIABLES.sourceQueueUrl];
      const senders = FUNCTION_NAMES.filter((sender) => FUNCTIONS[sender].sendsTo.includes(name));

      expect(whoMay('sqs:SendMessage', queue.Ref)).toEqual(senders);
      for (const sender of senders)
        expect(stack.variablesOf(sender)[VARIABLES.queueUrl(name)]).toEqual(queue);
    },
  );

  it('let every reader of blobs tell a missing one from a forbidden one', () => {
    expect(whoMay('s3:GetObject', '/blobs/*')).toContain('api');
    expect(whoMay('s3:ListBucket', 'StorageBucket')).toEqual(whoMay('s3:GetObject', '/blobs/*'));
  });

  it('let only the janitor remove a ledger entry or an object, and nobody change an entry', () => {
    const erasers = BUNDLE_NAMES.filter((name) =>
      actionsOf(name).some((action) => action.startsWith('s3:Delete')),
    );

    expect(erasers).toEqual(['janitor']);
    expect(whoMay('s3:DeleteObjectVersion', '/trash/')).toEqual([]);
    expect(whoMay('dynamodb:DeleteItem', 'Ledger')).toEqual(['janitor']);
    expect(whoMay('dynamodb:UpdateItem', 'Ledger')).toEqual([]);
  });

  it('let no agent read the ledger or delete a record', () => {
    for (const role of ROLES) {
      expect(JSON.stringify(stack.statementsOf(role))).not.toMatch(/Ledger|DeleteItem/);
    }
  });

  it('let an agent read what is learned, and write none of it', () => {
    for (const role of ROLES) {
      for (const partition of [keys.learning('p'), keys.learning('p', 'lessons')]) {
        const reaching = stack.statementsOf(role).filter(({ Resource, Condition }) => {
          const patterns: string[] = Condition?.['ForAllValues:StringLike']?.['dynamodb:LeadingKeys'] ?? [
            '*',
          ];
          return (
            JSON.stringify(Resource).includes('Records') && patterns.some((one) => matches(one, partition))
          );
        });

        expect(reaching.flatMap(({ Action }) => Action).sort()).toEqual([
          'dynamodb:GetItem',
          'dynamodb:Query',
        ]);
      }
    }
  });

  it('name every action, and a resource wherever the action has one', () => {
    const anywhere = FUNCTION_NAMES.flatMap(stack.statementsOf)
      .filter(({ Resource }) => [Resource].flat().includes('*'))
      .flatMap(({ Action }) => Action);

    expect(FUNCTION_NAMES.flatMap(actionsOf).filter((action) => action.includes('*'))).toEqual([]);
    expect([...new Set(anywhere)].sort()).toEqual([
      'dynamodb:ListStreams',
      'lambda:GetAccountSettings',
      'lambda:ListEventSourceMappings',
      'xray:PutTelemetryRecords',
      'xray:PutTraceSegments',
    ]);
  });

  it("let a role invoke its own Bedrock model, and the others' not", () => {
    expect(whoMay('bedrock:InvokeModelWithResponseStream', '')).toEqual(['code', 'reviewer']);
    expect(whoMay('bedrock:InvokeModel', 'foundation-model/openai.small')).toEqual(['reviewer']);
    expect(whoMay('bedrock:InvokeModel', 'inference-profile/eu.openai.large')).toEqual(['code']);
    expect(whoMay('bedrock:InvokeModel', 'foundation-model/openai.large')).toEqual(['code']);
  });
});

describe('the sandbox', () => {
  it('has tenants apart, no variable, and no right but its log that its code could use', () => {
    const statements = stack.statementsOf('sandbox');
    const services = statements.flatMap(({ Action }) => Action).map((action: string) => action.split(':')[0]);

    expect(stack.lambda('sandbox').Properties.TenancyConfig).toEqual({ TenantIsolationMode: 'PER_TENANT' });
    expect(stack.variablesOf('sandbox')).toEqual({});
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

  it('has no way out but to this bucket, where it can write no blob', () => {
    const endpoints = stack.ofType('EC2::VPCEndpoint').map(({ Properties }) => Properties);

    expect(stack.lambda('sandbox').Properties.VpcConfig.SubnetIds).toHaveLength(2);
    expect(['EC2::Route', 'EC2::NatGateway', 'EC2::InternetGateway'].flatMap(stack.ofType)).toEqual([]);
    expect(endpoints).toMatchObject([
      {
        VpcEndpointType: 'Gateway',
        PolicyDocument: {
          Statement: [{ Action: 's3:GetObject', Principal: '*' }, { Action: 's3:PutObject' }],
        },
      },
    ]);
    expect(JSON.stringify(endpoints[0].PolicyDocument)).toContain('/sandbox/*');
    expect(JSON.stringify(endpoints[0].PolicyDocument.Statement[1])).not.toContain('blobs');
  });

  it("runs each of the user's images in the same way, and the installer can join their VPC", () => {
    const other = aQuickApp();
    const own = new Stack(other, 'Own');
    const installerNetwork = { vpc: new Vpc(own, 'Theirs') };
    new Muster(own, 'Muster', { installerNetwork, sandboxImages: ['acme/go:1'] });
    const { lambda, follow, variablesOf } = readStack(other, 'Own');

    const image = follow(variablesOf('validator')[VARIABLES.imageFunction('acme/go:1')]).Properties;

    const { TenancyConfig, VpcConfig } = lambda('sandbox').Properties;
    expect(image).toMatchObject({ PackageType: 'Image', TenancyConfig, VpcConfig });
    expect(JSON.stringify(lambda('installer').Properties.VpcConfig)).toContain('TheirsPrivateSubnet');
  });
});
