import { describe, expect, it } from 'vitest';
import { startServer } from '../../local/server.js';
import { parseSettings } from '../../shared/settings.js';
import { startModelServer, type ModelScript } from '../support/model-server.js';
import { APPROVE, call, hang, lastMessage, startMuster, step, turnOf, write } from '../support/muster.js';
import { SUM } from '../support/sum-project.js';
import { aUser, eventually } from './user.js';

/** Passes every probe, and does the smoke task. */
const capable: ModelScript = (request) => {
  const { agent, subtask } = request;
  if (agent === subtask) {
    if (request.body.tools?.length) return call('report_sum', { sum: 42 });
    return /code word is (\w+)/.exec(lastMessage(request))?.[1] ?? '{"sum": 42}';
  }
  if (agent === 'planner') return JSON.stringify({ subtasks: [step('write', [], { agent: 'code' })] });
  if (agent === 'reviewer') return APPROVE;
  return turnOf(request) === 0 ? write({ 'sum.mjs': SUM }) : 'Written.';
};

const at = ({ url, key }: { url: string; key: string }) => ({ MUSTER_URL: url, MUSTER_API_KEY: key });
const failuresIn = (json: string): any[] =>
  JSON.parse(json).items.filter((it: any) => it.status === 'failed');

describe('muster doctor', () => {
  it('passes a sound setup with no server, smoke task and all, and leaves no task behind', async () => {
    const user = await aUser(capable);

    const { code, stdout, stderr } = await user.muster(['doctor', '--smoke']);

    expect(stdout).toMatch(/^ok +code: key/m);
    expect(stdout).toMatch(/^ok +test-model: context size/m);
    expect(stdout).toMatch(/^ok +smoke task .*verified/m);
    expect(stdout).toContain(`0 failed. Spent ${user.requests.length * 15} tokens`);
    expect([code, stderr]).toEqual([0, expect.stringContaining('--skip-models')]);
    expect((await user.muster(['list', '--json'])).stdout).toBe('[]\n');
  });

  it('reports no model, bad settings, a wrong key and a dead address, each with a remedy', async () => {
    const [user, muster] = await Promise.all([aUser(), startMuster(hang)]);
    const setups = [
      {},
      { LOCAL_MODE: 'perhaps' },
      at({ url: muster.url, key: 'wrong' }),
      at({ url: 'http://127.0.0.1:9', key: 'key' }),
    ];

    const runs = await Promise.all(setups.map((env) => user.muster(['doctor', '--json'], env)));

    const failures = runs.map(({ stdout }) => failuresIn(stdout));
    expect(runs.map(({ code }) => code)).toEqual([1, 1, 1, 1]);
    expect(failures.map(([first]) => first.name)).toEqual([
      'planner: model',
      'settings',
      'key',
      'deployment',
    ]);
    expect(failures.flat().filter(({ remedy }) => !remedy)).toEqual([]);
  });

  it("fails a role whose key is refused, without the endpoint's control characters", async () => {
    const refusal = { status: 401, json: { error: { message: 'Bad key\x1b[2J\x07\nok  forged' } } };
    const muster = await startMuster((request) => (request.agent === 'code' ? refusal : capable(request)));
    const user = await aUser();

    expect((await user.muster(['doctor', '--skip-models'], at(muster))).code).toBe(0);
    expect(muster.model.requests).toEqual([]);
    const { code, stdout } = await user.muster(['doctor'], at(muster));

    expect([code, stdout]).toEqual([1, expect.stringMatching(/^failed +code: key .*Bad key.*\n +Remedy: /m)]);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|^ok +forged/mu);
  });

  it('cancels a probe that no worker picks up', async ({ onTestFinished }) => {
    const [user, model] = await Promise.all([aUser(), startModelServer(hang)]);
    const settings = parseSettings({ OPENAI_BASE_URL: model.url, MODEL_DEFAULT: 'test-model' });
    const logger = { info() {}, error() {} };
    const idle = await startServer({ port: 0, dataDir: user.cwd, settings, logger, idle: true });
    onTestFinished(async () => void (await Promise.all([idle.stop(), model.close()])));
    const env = at({ url: idle.url, key: idle.adminKey });

    const { stdout } = await user.muster(['doctor', '--wait', '1', '--json'], env);

    expect(failuresIn(stdout)).toContainEqual({
      name: 'code: probe',
      status: 'failed',
      detail: expect.stringContaining('No worker picked it up'),
      remedy: expect.stringContaining('--wait'),
    });
    expect((await user.muster(['list'], env)).stdout).toContain('cancelled');
  });

  it('cancels its task on Ctrl-C', async () => {
    const [user, muster] = await Promise.all([aUser(), startMuster(hang)]);
    const doctor = user.start(['doctor'], at(muster));
    await eventually(() => muster.model.requests.length > 0);

    expect((await doctor.stop('SIGINT')).code).toBe(130);
    expect((await muster.get('/tasks')).items).toMatchObject([{ status: 'cancelled' }]);
  });
});
