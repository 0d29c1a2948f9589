/** Reads an HTTP request as an SDK call, and says which permissions it takes. */
import { SNS_OPERATIONS } from '../../delivery/support/sns.js';
import type { Need } from '../iam/authorizer.js';
import type { HttpRequest } from '../loopback.js';
import { arnOf } from '../stack/account.js';
import { notUnderstood } from '../stack/resource-types.js';
import { readS3Call } from './s3-call.js';

export interface Call {
  readonly service: string;
  readonly operation: string;
  readonly input: any;
  readonly needs: readonly Need[];
}

type Needs = (input: any) => Need[];

const onTables =
  (action: string): Needs =>
  ({ TableName, RequestItems = { [TableName]: [] } }) =>
    Object.keys(RequestItems).map((name) => ({ action, resource: arnOf('dynamodb', `table/${name}`) }));

const onQueue =
  (action: string): Needs =>
  ({ QueueUrl }) => [{ action, resource: arnOf('sqs', QueueUrl.split('/').at(-1)) }];

const onSecret =
  (action: string): Needs =>
  ({ SecretId }) => [{ action, resource: SecretId }];

const JSON_CALLS: Readonly<Record<string, Needs>> = {
  'dynamodb BatchWriteItem': onTables('dynamodb:BatchWriteItem'),
  'dynamodb DeleteItem': onTables('dynamodb:DeleteItem'),
  'dynamodb GetItem': onTables('dynamodb:GetItem'),
  'dynamodb PutItem': onTables('dynamodb:PutItem'),
  'dynamodb Query': onTables('dynamodb:Query'),
  'dynamodb UpdateItem': onTables('dynamodb:UpdateItem'),
  'events PutEvents': ({ Entries }) =>
    Entries.map(({ EventBusName = 'default' }) => ({
      action: 'events:PutEvents',
      resource: arnOf('events', `event-bus/${EventBusName}`),
    })),
  'secretsmanager GetSecretValue': onSecret('secretsmanager:GetSecretValue'),
  'secretsmanager PutSecretValue': onSecret('secretsmanager:PutSecretValue'),
  'secretsmanager UpdateSecretVersionStage': onSecret('secretsmanager:UpdateSecretVersionStage'),
  'sqs ChangeMessageVisibilityBatch': onQueue('sqs:ChangeMessageVisibility'),
  'sqs GetQueueAttributes': onQueue('sqs:GetQueueAttributes'),
  'sqs SendMessage': onQueue('sqs:SendMessage'),
  'sqs SendMessageBatch': onQueue('sqs:SendMessage'),
};

function readLambdaCall({ method, url, headers, body }: HttpRequest): Omit<Call, 'service'> | undefined {
  const [, , collection, name = '', action] = url.pathname.split('/').map(decodeURIComponent);
  const onAccount = (operation: string) => ({
    operation,
    input: Object.fromEntries(url.searchParams),
    needs: [{ action: `lambda:${operation}`, resource: '*' }],
  });
  if (method === 'GET' && collection === 'account-settings') return onAccount('GetAccountSettings');
  if (method === 'GET' && collection === 'event-source-mappings' && !name)
    return onAccount('ListEventSourceMappings');

  const isSynchronous = (headers['x-amz-invocation-type'] ?? 'RequestResponse') === 'RequestResponse';
  if (action !== 'invocations' || !isSynchronous) return undefined;
  const resource = name.startsWith('arn:') ? name : arnOf('lambda', `function:${name}`);
  return {
    operation: 'Invoke',
    input: {
      FunctionName: name,
      TenantId: headers['x-amz-tenant-id'],
      event: JSON.parse(body.toString() || '{}'),
    },
    needs: [{ action: 'lambda:InvokeFunction', resource }],
  };
}

function readCloudFormationCall({ body }: HttpRequest): Omit<Call, 'service'> | undefined {
  const { Action: operation, ...input } = Object.fromEntries(new URLSearchParams(body.toString()));
  if (operation !== 'DescribeStacks') return undefined;
  const resource = arnOf('cloudformation', `stack/${input.StackName}/id`);
  return { operation, input, needs: [{ action: 'cloudformation:DescribeStacks', resource }] };
}

function readSnsCall({ body }: HttpRequest): Omit<Call, 'service'> | undefined {
  const { Action, ...input } = Object.fromEntries(new URLSearchParams(body.toString()));
  const operation = SNS_OPERATIONS.find((known) => known === Action);
  const context = input.Protocol ? { 'sns:Protocol': input.Protocol } : {};
  return (
    operation && {
      operation,
      input,
      needs: [{ action: `sns:${operation}`, resource: input.TopicArn!, context }],
    }
  );
}

function readJsonCall(service: string, { headers, body }: HttpRequest): Omit<Call, 'service'> | undefined {
  const operation = String(headers['x-amz-target']).split('.').at(-1)!;
  const needsOf = JSON_CALLS[`${service} ${operation}`];
  if (!needsOf) return undefined;
  const input = JSON.parse(body.toString());
  return { operation, input, needs: needsOf(input) };
}

const READERS: Readonly<Record<string, (request: HttpRequest) => Omit<Call, 'service'> | undefined>> = {
  cloudformation: readCloudFormationCall,
  lambda: readLambdaCall,
  s3: readS3Call,
  sns: readSnsCall,
};

export function readCall(service: string, request: HttpRequest): Call {
  const call = service in READERS ? READERS[service]!(request) : readJsonCall(service, request);
  if (call) return { service, ...call };
  const { method, url, headers } = request;
  throw notUnderstood(
    `the ${service} call ${headers['x-amz-target'] ?? `${method} ${url.pathname}${url.search}`}`,
  );
}
