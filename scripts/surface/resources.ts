import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App } from 'aws-cdk-lib';
import { MusterStack } from '../../lib/index.js';
import { fixed, objectOf, type Entry, type Surface } from './shape.js';

interface Template {
  readonly Resources: Record<string, { Type: string; Properties?: Record<string, unknown> }>;
  readonly Outputs?: object;
}

/** What holds data, an address or users' subscriptions, and the properties whose change replaces it. */
const STATEFUL: Readonly<Record<string, readonly string[]>> = {
  'AWS::DynamoDB::Table': ['TableName', 'KeySchema', 'LocalSecondaryIndexes'],
  'AWS::DynamoDB::GlobalTable': ['TableName', 'KeySchema', 'LocalSecondaryIndexes'],
  'AWS::S3::Bucket': ['BucketName'],
  'AWS::SecretsManager::Secret': ['Name', 'GenerateSecretString', 'SecretString'],
  'AWS::SQS::Queue': ['QueueName', 'FifoQueue'],
  'AWS::SNS::Topic': ['TopicName', 'FifoTopic'],
  'AWS::Events::EventBus': ['Name'],
  'AWS::ApiGatewayV2::Api': ['ProtocolType'],
  'AWS::Logs::LogGroup': ['LogGroupName'],
};

export function surfaceOfTemplate({ Resources, Outputs = {} }: Template): Surface {
  const entries: Record<string, Entry> = {};
  for (const [id, { Type, Properties = {} }] of Object.entries(Resources)) {
    const facts = STATEFUL[Type]?.map((name) => [name, fixed(Properties[name] ?? 'unset')] as const);
    if (facts) entries[`${Type} ${id}`] = { flow: 'in', ...objectOf(Object.fromEntries(facts)) };
  }
  for (const name of Object.keys(Outputs)) entries[`output ${name}`] = { flow: 'out' };
  return { entries };
}

/** The stack as `npx cdk deploy` makes it. */
export function resourceSurface(): Surface {
  const outdir = mkdtempSync(join(tmpdir(), 'muster-surface-'));
  try {
    const { context } = JSON.parse(readFileSync('cdk.json', 'utf8')) as { context: object };
    const app = new App({
      outdir,
      context: { ...context, '@aws-cdk/core:validateAgainstDefaultRules': false },
    });
    new MusterStack(app, 'Muster');
    return surfaceOfTemplate(app.synth().getStackByName('Muster').template as Template);
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}
