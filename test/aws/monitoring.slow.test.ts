/** Runs the real handlers through a bad day, and holds what they emit against what the template watches. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { MusterStack } from '../../lib/index.js';
import { VARIABLES } from '../../shared/aws/environment.js';
import { METRIC_NAMES } from '../../shared/telemetry/metrics.js';
import { startModelServer, type ModelScript } from '../support/model-server.js';
import { APPROVE, call, planned, step, turnOf, write } from '../support/muster.js';
import { ADMIN_KEY, MODEL_KEY, startDeployment } from './support/deployment.js';
import { anSqsEvent } from './support/lambda-events.js';
import { captureOutput, metricsIn } from './support/output.js';
import { aQuickApp } from './support/quick-app.js';
import { readStack } from './support/template.js';
import { alarmMetrics, dashboardMetrics, emittedMetrics, widgetsOf } from './support/watched-metrics.js';

vi.mock('../../lib/assets.js', () => import('./support/no-bundles.js'));

/** From each service's documentation: the metrics that Muster may watch, and the dimension of a resource. */
const AWS_METRICS: Record<string, { type: string; dimension: string; names: string[] }> = {
  'AWS/Lambda': {
    type: 'AWS::Lambda::Function',
    dimension: 'FunctionName',
    names: ['Errors', 'Throttles', 'Duration', 'ConcurrentExecutions', 'IteratorAge'],
  },
  'AWS/SQS': {
    type: 'AWS::SQS::Queue',
    dimension: 'QueueName',
    names: ['ApproximateAgeOfOldestMessage', 'ApproximateNumberOfMessagesVisible'],
  },
  'AWS/ApiGateway': { type: 'AWS::ApiGatewayV2::Api', dimension: 'ApiId', names: ['Count', '4xx', '5xx'] },
};

const GOAL = 'A confidential goal';
const REJECT = JSON.stringify({ verdict: 'request_changes', findings: [{ path: null, message: 'Again.' }] });
const testOf = (sum: number) =>
  `import assert from 'node:assert'; import test from 'node:test'; test('adds', () => assert.equal(1 + 1, ${sum}));`;

const app = aQuickApp();
new MusterStack(app, 'Muster');
const stack = readStack(app, 'Muster');
const watched = [...dashboardMetrics(stack), ...alarmMetrics(stack)];
const alarms = stack.ofType('CloudWatch::Alarm');

const output = captureOutput();
const daemon = createSocket('udp4');
const spans: any[] = [];
let packagedId: string;

function aBadDay(): ModelScript {
  const outages = [{ status: 503, json: { error: { message: `No room for: ${GOAL}` } } }];
  let doomed: string | undefined;
  const verdicts = [REJECT];
  const sums = [3];
  let drafts = 0;
  return (request) => {
    if (request.subtask === 'shaky') doomed ??= request.execution;
    if (request.execution === doomed) return { status: 500, json: {} };
    const outage = outages.shift();
    if (outage) return outage;
    if (request.subtask === 'ask') return call('escalate', { question: 'Which one?' });
    if (request.agent === 'reviewer') return verdicts.shift() ?? APPROVE;
    if (request.agent !== 'code' || turnOf(request) > 0) return 'Done.';
    return write({ 'sum.test.mjs': `${testOf(sums.shift() ?? 2)} // ${drafts++}` });
  };
}

beforeAll(async () => {
  await once(daemon.bind(0, '127.0.0.1'), 'listening');
  daemon.on('message', (datagram) => spans.push(JSON.parse(String(datagram).split('\n')[1]!)));
  const models = await startModelServer(aBadDay());
  const aws = await startDeployment({
    OPENAI_BASE_URL: models.url,
    MODEL_DEFAULT: 'test',
    MODEL_PRICES: 'test=1/2',
    [VARIABLES.deployment]: stack.variablesOf('relay')[VARIABLES.deployment],
    [VARIABLES.tracing]: stack.variablesOf('code')[VARIABLES.tracing],
    AWS_EXECUTION_ENV: 'AWS_Lambda_nodejs24.x',
    LAMBDA_TASK_ROOT: process.cwd(),
    AWS_XRAY_DAEMON_ADDRESS: `127.0.0.1:${daemon.address().port}`,
    _X_AMZN_TRACE_ID: 'Root=1-00000000-000000000000000000000001;Parent=0000000000000001;Sampled=1',
  });
  const create = async (...subtasks: object[]): Promise<string> =>
    (await aws.request('POST', '/tasks', planned(subtasks, { goal: GOAL }))).body.id;

  packagedId = await create(step('shaky'), step('write', ['shaky'], { agent: 'code' }));
  expect(await aws.run(packagedId)).toMatchObject({ status: 'completed' });
  expect(await aws.run(await create(step('ask')))).toMatchObject({ status: 'blocked' });
  const lost = await create(step('lost'));
  await aws.deadLetter('analysis');
  expect(await aws.run(lost)).toMatchObject({ status: 'failed' });
  await aws.invoke('analysis', anSqsEvent([{ id: 'poison', body: 'poison' }]));

  await Promise.all([aws.close(), models.close()]);
});
afterAll(() => void daemon.close());

describe('the dashboard and the alarms', () => {
  it('watch the metrics that the handlers emit, with the same dimensions, and no others', () => {
    const distinct = (metrics: object[]) =>
      [...new Set(metrics.map((metric) => JSON.stringify(metric)))].sort();
    const own = watched.filter(({ namespace }) => !namespace.startsWith('AWS/'));

    expect(distinct(own)).toEqual(distinct(emittedMetrics(output)));
    expect(distinct(own)).toHaveLength(METRIC_NAMES.length);
  });

  it('are given true counts', () => {
    expect(metricsIn(output)).toMatchObject({
      TasksCreated: 3,
      TasksCompleted: 1,
      TasksFailed: 1,
      ChecksFailed: 1,
      ChangesRequested: 1,
      PackagesReleased: 1,
      EscalationsOpened: 1,
      DeadLetters: 1,
      FailedDeliveries: 1,
    });
  });

  it("watch only AWS's real metrics, of resources in the template", () => {
    const ofAws = watched.filter(({ namespace }) => namespace.startsWith('AWS/'));

    expect(new Set(ofAws.map(({ namespace }) => namespace))).toEqual(new Set(Object.keys(AWS_METRICS)));
    for (const { namespace, name, dimensions } of ofAws) {
      const { type, dimension, names } = AWS_METRICS[namespace]!;
      expect(names).toContain(name);
      expect(Object.keys(dimensions)).toEqual([dimension]);
      expect(stack.follow({ Ref: dimensions[dimension] }).Type).toBe(type);
    }
  });

  it.each([
    'Throughput',
    'Latency per role',
    'Queue age',
    'Errors',
    'Breakers',
    'Gate',
    'Escalations',
    'Spend',
  ])('show %s', (title) =>
    expect(
      widgetsOf(stack).find((widget) => widget.title.startsWith(title))?.metrics?.length,
    ).toBeGreaterThan(0),
  );
});

describe('the alarms', () => {
  it('each name their own entry in the runbook, which has no others', () => {
    const entries = [...readFileSync('docs/runbook.md', 'utf8').matchAll(/^## (\w+)$/gm)].map(
      ([, name]) => name!,
    );
    const named = alarms.map(
      ({ Properties }) => /docs\/runbook\.md#(\w+)/.exec(Properties.AlarmDescription)?.[1],
    );

    expect(named).toEqual(entries.map((name) => name.toLowerCase()));
  });

  it('go to a topic that CloudWatch may publish to', () => {
    const topic = stack.ofType('SNS::Topic').find(({ id }) => id.includes('Monitoring'));
    const statements = stack
      .ofType('SNS::TopicPolicy')
      .flatMap(({ Properties }) => Properties.PolicyDocument.Statement);

    for (const { Properties } of alarms) expect(Properties.AlarmActions).toEqual([{ Ref: topic?.id }]);
    expect(topic?.Properties?.KmsMasterKeyId).toBeUndefined();
    expect(statements).toContainEqual(
      expect.objectContaining({
        Effect: 'Allow',
        Action: 'sns:Publish',
        Principal: { Service: 'cloudwatch.amazonaws.com' },
      }),
    );
  });
});

describe('logs and traces', () => {
  it('name the project, task and execution of each dispatch', () => {
    const ids = {
      project: 'default',
      task_id: packagedId,
      subtask_id: 'write',
      execution_id: expect.any(String),
    };
    const ofWrite = spans.filter(({ annotations }) => annotations?.subtask_id === 'write');
    const inner = ofWrite.find(({ name }) => name === 'model');

    expect(output).toContainEqual(expect.objectContaining({ message: 'Ran a dispatch', ...ids }));
    expect(inner.annotations).toEqual(ids);
    expect(ofWrite.find(({ id }) => id === inner.parent_id)).toMatchObject({
      name: 'delivery',
      annotations: ids,
    });
  });

  it('show a failed model call, and hold neither a key nor a prompt', () => {
    expect(spans).toContainEqual(expect.objectContaining({ name: 'model', fault: true }));
    expect(spans).toContainEqual(expect.objectContaining({ name: 'check' }));
    expect(JSON.stringify([spans, output])).not.toMatch(new RegExp([GOAL, MODEL_KEY, ADMIN_KEY].join('|')));
  });
});
