import { strFromU8, unzipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  EVENT_METRICS,
  METRICS_DIMENSION,
  METRICS_NAMESPACE,
  USAGE_METRICS,
} from '../../shared/aws/metrics.js';
import { sha256 } from '../../shared/hash.js';
import { startModelServer, type ModelScript, type ModelServer } from '../support/model-server.js';
import { ADMIN_KEY, DEPLOYMENT, MODEL_KEY, startDeployment, type Deployment } from './support/deployment.js';
import { captureOutput, metricsIn } from './support/output.js';

const DOUBLE = 'export const double = (n) => 2 * n;\n';
const DOUBLE_TEST = `import assert from 'node:assert';
import test from 'node:test';
import { double } from './double.mjs';
test('doubles', () => assert.equal(double(2), 4));
`;

const script: ModelScript = ({ agent, subtask, execution, body }) => {
  const firstOfAgain = models.requests.find((request) => request.subtask === 'again');
  if (execution === firstOfAgain?.execution) return { status: 503, json: { error: { message: 'Busy.' } } };

  const hasUsedTool = body.messages.some(({ role }: { role: string }) => role === 'tool');
  if (agent === 'reviewer') return '{"verdict": "approve", "findings": []}';
  if (hasUsedTool) return `${subtask} is done`;
  if (subtask === 'write')
    return { toolCalls: [{ name: 'write_file', arguments: { path: 'double.mjs', content: DOUBLE } }] };
  if (subtask === 'ask') return { toolCalls: [{ name: 'escalate', arguments: { question: 'Which one?' } }] };
  return `${subtask} is done`;
};

const output = captureOutput();
let models: ModelServer;
let aws: Deployment;

beforeAll(async () => {
  models = await startModelServer(script);
  aws = await startDeployment({
    OPENAI_BASE_URL: models.url,
    MODEL_DEFAULT: 'test',
    MODEL_PRICES: 'test=1/2',
  });
});
afterAll(async () => {
  await aws.close();
  await models.close();
});

const aSubtask = (id: string, agent: string, rest = {}) => ({
  id,
  agent,
  instructions: `Do ${id}.`,
  ...rest,
});

async function create(subtasks: object[], rest = {}): Promise<string> {
  const { status, body } = await aws.request('POST', '/tasks', {
    goal: 'Do it.',
    plan: { subtasks },
    ...rest,
  });
  expect({ status, body }).toMatchObject({ status: 202 });
  return body.id;
}

// The last two read what the tasks before them left behind.
describe('the Lambda handlers together', { shuffle: false }, () => {
  it('refuse a key other than the one in Secrets Manager', async () => {
    expect(await aws.request('GET', '/tasks', undefined, 'wrong')).toMatchObject({ status: 401 });
  });

  it('take a plan through the sandbox and review to a package that can be downloaded', async () => {
    const id = await create(
      [aSubtask('think', 'analysis'), aSubtask('write', 'code', { depends_on: ['think'] })],
      {
        files: [{ path: 'double.test.mjs', content: DOUBLE_TEST }],
        checks: [{ name: 'tests', command: ['node', '--test'] }],
      },
    );
    await aws.sweep();

    const task = await aws.run(id);

    expect(task).toMatchObject({ status: 'completed', result: { output: 'write is done' } });
    const zip = new Uint8Array(await (await fetch(task.result.package_url)).arrayBuffer());
    const files = unzipSync(zip);
    expect(sha256(zip)).toBe(task.result.package_sha256);
    expect(strFromU8(files['double.mjs']!)).toBe(DOUBLE);
    expect(JSON.parse(strFromU8(files['.muster/manifest.json']!))).toMatchObject({
      assurance: 'user_checks',
    });
    expect(aws.events).toContainEqual(
      expect.objectContaining({ DetailType: 'task.completed', Detail: expect.stringContaining(id) }),
    );
  });

  it('wait for an answer to an escalation', async () => {
    const id = await create([aSubtask('ask', 'analysis')]);
    expect(await aws.run(id)).toMatchObject({ status: 'blocked' });

    const { body: open } = await aws.request('GET', '/escalations?status=open');
    await aws.request('POST', `/escalations/${open.items[0].id}/resolve`, { answer: 'The first.' });

    expect(await aws.run(id)).toMatchObject({ status: 'completed' });
  });

  it('retry a failed attempt by way of the delay queue', async () => {
    const id = await create([aSubtask('again', 'analysis')]);

    expect(await aws.run(id)).toMatchObject({ status: 'completed', subtasks: [{ retry_count: 1 }] });
  });

  it('fail a task whose dispatch was dead-lettered', async () => {
    const id = await create([aSubtask('lost', 'analysis')]);

    await aws.deadLetter('analysis');

    expect(await aws.run(id)).toMatchObject({ status: 'failed' });
  });

  it("have emitted the dashboard's metrics under the deployment's name", () => {
    const emitted = metricsIn(output);

    expect(Object.keys(emitted).sort()).toEqual(
      Object.keys({ ...EVENT_METRICS, ...USAGE_METRICS, DeadLetters: 0 }).sort(),
    );
    expect(emitted).toMatchObject({ TasksCreated: 4, TasksCompleted: 3, TasksFailed: 1, DeadLetters: 1 });
    expect(output.find((line) => line._aws)).toMatchObject({
      _aws: { CloudWatchMetrics: [{ Namespace: METRICS_NAMESPACE, Dimensions: [[METRICS_DIMENSION]] }] },
      [METRICS_DIMENSION]: DEPLOYMENT,
    });
  });

  it('have given the model its key, and logged no key', () => {
    expect(new Set(models.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Bearer ${MODEL_KEY}`]),
    );
    expect(JSON.stringify(output)).not.toMatch(new RegExp(`${MODEL_KEY}|${ADMIN_KEY}`));
  });
});
