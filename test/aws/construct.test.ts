import { CfnParameter, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { User } from 'aws-cdk-lib/aws-iam';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { describe, expect, it, vi } from 'vitest';
import { Muster, MusterStack, type MusterProps } from '../../lib/index.js';
import { VARIABLES } from '../../shared/aws/environment.js';
import { MODEL_SECRET_NAMES } from '../../shared/models/settings.js';
import { aQuickApp } from './support/quick-app.js';
import { readStack, type SynthesizedStack } from './support/template.js';

vi.mock('../../lib/assets.js', () => import('./support/no-bundles.js'));

const keys = [...MODEL_SECRET_NAMES, 'MUSTER_API_KEY', 'AWS_SECRET_ACCESS_KEY'];
const settings = {
  MODEL_DEFAULT: 'small',
  ...Object.fromEntries(keys.map((name) => [name, `hidden-${name}`])),
};

const app = aQuickApp();
new MusterStack(app, 'Muster', { settings });
const laterApp = aQuickApp();
new MusterStack(laterApp, 'Muster', { settings: { ...settings, MODEL_CODE: 'large' } });

const own = new Stack(app, 'Own');
new Muster(own, 'Other', { alarmEmail: 'operator@example.com' });
const muster = new Muster(own, 'Muster', {
  settings: { OPENAI_BASE_URL: new CfnParameter(own, 'Gateway').valueAsString, MUSTER_MAX_RUNNING: '9' },
  maxRunning: 5,
  pollers: { min: 2, max: 300 },
  alarmTopic: new Topic(own, 'Pager'),
  logRetention: RetentionDays.ONE_WEEK,
  removalPolicy: RemovalPolicy.DESTROY,
  tracing: 'none',
});
const user = new User(own, 'User');
muster.grantAdministration(user);
muster.grantManageModelKeys(user);
muster.grantBedrockModel(
  'research',
  'arn:aws:bedrock:eu-west-1:111111111111:inference-profile/eu.maker.model',
);
muster.onEvent('Done', ['task.completed'], new SqsQueue(new Queue(own, 'Inbox')));
muster
  .acceptEvents('Tickets', { source: 'acme.tickets', projects: ['web'] })
  .grantPut(new User(own, 'Sender'));

const [plain, changed, shared] = [
  readStack(app, 'Muster'),
  readStack(laterApp, 'Muster'),
  readStack(app, 'Own'),
];
const inMuster = (type: string) => shared.ofType(type).filter(({ id }) => id.startsWith('Muster'));

describe('a deployment', () => {
  it('has the outputs that the command reads', () => {
    expect(Object.keys(plain.outputs)).toEqual([
      'Url',
      'AdminKeySecret',
      'ModelKeysSecret',
      'RegistrySecret',
      'IntegrationsSecret',
      'BusName',
      'AlarmTopic',
    ]);
    expect(Object.keys(shared.outputs).filter((id) => /Url[0-9A-F]{8}$/.test(id))).toHaveLength(2);
  });

  it('holds none of the keys that its settings were given', () => {
    expect(plain.text).toContain('small');
    expect(plain.text).not.toContain('hidden-');
  });

  it("changes, with MODEL_CODE, only that role's model and what those that admit tasks know of it", () => {
    const differing = changed.resources.filter(
      (one, index) => JSON.stringify(one) !== JSON.stringify(plain.resources[index]),
    );

    const names = ['api', 'code', 'scheduler'] as const;
    expect(differing.map(({ id }) => id).sort()).toEqual(names.map((name) => plain.lambda(name).id));
    for (const name of names) {
      expect(changed.variablesOf(name)).toEqual({ ...plain.variablesOf(name), MODEL_CODE: 'large' });
    }
  });

  it('shares no name with another stage, or with another in its stack', () => {
    const namesIn = ({ resources }: SynthesizedStack): string[] =>
      resources.flatMap(({ Type, Properties = {} }) =>
        Object.entries(Properties)
          // A policy's name is its role's own affair, and a stage's its API's.
          .filter(
            ([key, value]) =>
              /^(?!Policy|Stage|Metric|Service).*Name$/.test(key) && typeof value === 'string',
          )
          .map(([, name]) => `${Type} ${name}`),
      );
    const names = [plain, shared].flatMap(namesIn);
    const dimensions = [plain, shared]
      .flatMap(({ ofType }) => ofType('Lambda::Function'))
      .flatMap(({ Properties }) => Properties.Environment?.Variables[VARIABLES.deployment] ?? []);

    expect(names.filter((name) => name.startsWith('AWS::Events::EventBus'))).toHaveLength(3);
    expect([...new Set(names)]).toEqual(names);
    expect([...new Set(dimensions)]).toEqual(['Muster/Muster', 'Own/Other', 'Own/Muster']);
    expect(shared.resources.length).toBeLessThan(500);
  });
});

describe('the props', () => {
  it('are refused together', () => {
    const props = {
      maxRunning: 0.5,
      pollers: { min: 9, max: 3 },
      alarmEmail: 'nobody',
      tracing: 'some',
      settings: { MODEL_CODE: 'olama::x' },
    };

    expect(() => new Muster(new Stack(), 'Muster', props as MusterProps)).toThrow(
      /maxRunning: give a whole.*pollers: give a max.*alarmEmail: give an e-mail.*tracing: give.*settings: .*olama::x/,
    );
  });

  it('pass on the cap, and an address that is known only at deployment', () => {
    expect(shared.variablesOf('api')).toMatchObject({
      MUSTER_MAX_RUNNING: '5',
      OPENAI_BASE_URL: { Ref: 'Gateway' },
    });
  });

  it("provision pollers for the agents' queues and the reports queue, and by default for none", () => {
    const pollersIn = (resources: typeof plain.resources) =>
      resources.flatMap(({ Properties }) => Properties?.ProvisionedPollerConfig ?? []);

    expect(pollersIn(shared.resources)).toEqual(Array(8).fill({ MinimumPollers: 2, MaximumPollers: 300 }));
    expect(pollersIn(plain.resources)).toEqual([]);
  });

  it('decide what is kept, and for how long', () => {
    const stores = ['DynamoDB::Table', 'S3::Bucket'].flatMap(inMuster);

    expect(stores.map(({ DeletionPolicy }) => DeletionPolicy)).toEqual(Array(4).fill('Delete'));
    expect(inMuster('Logs::LogGroup').map(({ Properties }) => Properties.RetentionInDays)).toEqual(
      Array(22).fill(7),
    );
  });

  it('send alarms to the given topic or address', () => {
    const targets = inMuster('CloudWatch::Alarm').flatMap(({ Properties }) => Properties.AlarmActions);

    expect([...new Set(targets.map(({ Ref }) => Ref))]).toEqual([expect.stringMatching(/^Pager/)]);
    expect(shared.ofType('SNS::Subscription')).toMatchObject([
      { Properties: { Protocol: 'email', Endpoint: 'operator@example.com' } },
    ]);
  });

  it('trace the agents alone, unless told otherwise', () => {
    const isTraced = (stack: SynthesizedStack, name: 'code' | 'relay') =>
      'TracingConfig' in stack.lambda(name).Properties;

    expect([isTraced(plain, 'code'), isTraced(plain, 'relay'), isTraced(shared, 'code')]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe('the methods', () => {
  it('grant each secret apart', () => {
    const policy = shared.ofType('IAM::Policy').find(({ id }) => id.startsWith('User'));

    expect(policy?.Properties.PolicyDocument.Statement).toMatchObject([
      {
        Action: 'secretsmanager:GetSecretValue',
        Resource: { Ref: expect.stringMatching(/^MusterSecretsAdminKey/) },
      },
      {
        Action: expect.arrayContaining(['secretsmanager:PutSecretValue']),
        Resource: { Ref: expect.stringMatching(/^MusterSecretsModelKeys/) },
      },
    ]);
  });

  it('grant a Bedrock profile together with the model behind it', () => {
    expect(shared.may('research', 'bedrock:InvokeModel', 'inference-profile/eu.maker.model')).toBe(true);
    expect(shared.may('research', 'bedrock:InvokeModel', 'foundation-model/maker.model')).toBe(true);
    expect(shared.may('code', 'bedrock:InvokeModel', '')).toBe(false);
  });

  it("accept a source's events for its projects, and let its sender pass for no other", () => {
    const rule = inMuster('Events::Rule').find(({ id }) => id.startsWith('MusterTickets'))?.Properties;
    const policy = shared.ofType('IAM::Policy').find(({ id }) => id.startsWith('Sender'))?.Properties;

    expect(rule.EventPattern).toEqual({ source: ['acme.tickets'], detail: { project: ['web'] } });
    expect(shared.follow(rule.Targets[0].Arn).id).toMatch(/^MusterMessagingScheduler/);
    expect(policy.PolicyDocument.Statement).toMatchObject([
      { Action: 'events:PutEvents', Condition: { StringEquals: { 'events:source': 'acme.tickets' } } },
    ]);
    expect(() => muster.acceptEvents('Own', { source: 'muster', projects: ['web'] })).toThrow('of your own');
    expect(() => muster.acceptEvents('All', { source: 'acme', projects: ['*'] })).toThrow('Name one or more');
  });

  it("route the bus's events", () => {
    expect(inMuster('Events::Rule').find(({ id }) => id.startsWith('MusterDone'))?.Properties).toMatchObject({
      EventBusName: { Ref: inMuster('Events::EventBus')[0]?.id },
      EventPattern: { source: ['muster'], 'detail-type': ['task.completed'] },
    });
  });
});
