import { strFromU8, unzipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import { startModelServer, type ModelScript, type ModelServer } from '../support/model-server.js';
import { ADMIN_KEY, MODEL_KEY, startDeployment, type Deployment } from './support/deployment.js';
import { captureOutput } from './support/output.js';

const DOUBLE = 'export const double = (n) => 2 * n;\n';
const DOUBLE_TEST = `import assert from 'node:assert';
import test from 'node:test';
import { double } from './double.mjs';
test('doubles', () => assert.equal(double(2), 4));
`;

const script: ModelScript = ({ agent, subtask, execution, body, headers }) => {
  if (subtask === 'rekeyed' && headers.authorization !== 'Bearer new-key') return { status: 401, json: {} };
  const firstOfAgain = models.requests.find((request) => request.subtask === 'again');
  if (execution === firstOfAgain?.execution) return { status: 500, json: { error: { message: 'Busy.' } } };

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

// Some read what the tasks before them left behind.
describe('the Lambda handlers together', { shuffle: false }, () => {
  it('refuse a key other than the one in Secrets Manager', async () => {
    expect(await aws.request('GET', '/tasks', undefined, 'wrong')).toMatchObject({ status: 401 });
  });

  it('leave metrics to CloudWatch, and serve none', async () => {
    expect(await aws.request('GET', '/metrics')).toMatchObject({ status: 404 });
    expect((await aws.request('GET', '/openapi.json')).body.paths).not.toHaveProperty(['/metrics']);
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

  it('fail a task whose dispatch was dead-lettered, until it is redriven', async () => {
    const id = await create([aSubtask('lost', 'analysis')]);

    await aws.deadLetter('analysis');

    expect(await aws.run(id)).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('every delivery'),
    });
    await aws.request('POST', `/tasks/${id}/redrive`);
    expect(await aws.run(id)).toMatchObject({ status: 'completed' });
  });

  it('hold a project budget, roll back, edit a plan, fork, and report the spend', async () => {
    await aws.request('PUT', '/budget', { period: 'month', max_tokens: 1 });
    const id = await create(
      [aSubtask('one', 'analysis'), aSubtask('two', 'analysis', { depends_on: ['one'] })],
      {
        budget: { agents: { analysis: { max_usd: 1 } } },
      },
    );
    expect(await aws.run(id)).toMatchObject({ status: 'blocked', open_escalations: [{ scope: 'project' }] });
    await aws.request('PUT', '/budget', { period: 'month', max_usd: 5 });
    expect(await aws.run(id)).toMatchObject({ status: 'completed' });

    const { body: fork } = await aws.request('POST', `/tasks/${id}/subtasks/one/fork`);
    expect(await aws.run(fork.id)).toMatchObject({ status: 'completed', usage: { calls: 1 } });
    await aws.request('POST', `/tasks/${id}/subtasks/one/rollback`);
    await aws.request('POST', `/tasks/${id}/plan`, {
      remove: ['two'],
      subtasks: [aSubtask('three', 'analysis', { depends_on: ['one'] })],
    });
    await aws.request('POST', `/tasks/${id}/resume`);

    expect(await aws.run(id)).toMatchObject({ result: { output: 'three is done' } });
    const { body: spend } = await aws.request('GET', '/spend?by=task&from=2020-01-01');
    expect(spend.items).toContainEqual({ key: id, usage: expect.objectContaining({ calls: 3 }) });
  });

  it('have given the model its key, and logged no key', () => {
    expect(new Set(models.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Bearer ${MODEL_KEY}`]),
    );
    expect(JSON.stringify(output)).not.toMatch(new RegExp(`${MODEL_KEY}|${ADMIN_KEY}`));
  });

  it('use a key that was stored after a refusal, without waiting for their cache', async () => {
    const id = await create([aSubtask('rekeyed', 'analysis')]);
    expect(await aws.run(id)).toMatchObject({ status: 'failed' });

    aws.modelKeys.OPENAI_API_KEY = 'new-key';
    await aws.request('POST', `/tasks/${id}/subtasks/rekeyed/retry`);

    expect(await aws.run(id)).toMatchObject({ status: 'completed' });
  });
});
