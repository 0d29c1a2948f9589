import { expect, it } from 'vitest';
import { ADAPTER_NAMES } from '../../../clients/cli/runner/adapters/index.js';
import { aUser } from '../../clients/user.js';
import { APPROVE, download, planned, startMuster, step, subtask } from '../../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../../support/sum-project.js';
import { PER_CALL, setStage } from './stage.js';

it.each(ADAPTER_NAMES)(
  'the real %s does a subtask for `muster runner`, and its work passes the gate',
  async (adapter) => {
    const muster = await startMuster(() => APPROVE);
    const { env, model } = await setStage(adapter, [{ write: ['sum.mjs', SUM] }, { say: 'Wrote it.' }]);
    const { secret } = await muster.post('/keys', { name: 'laptop', role: 'runner' });
    await muster.put('/agents/outside', { role: 'code', prompt: 'Be brief.', runner: adapter });
    const user = await aUser();
    const runner = user.start(['runner', '--program', adapter], {
      ...env,
      MUSTER_URL: muster.url,
      MUSTER_API_KEY: secret,
    });
    await expect.poll(async () => (await muster.get('/runners')).items[0]?.online).toBe(true);

    const files = [TEST, { path: 'other.mjs', content: BROKEN }];
    const task = await muster.run(planned([step('a', [], { agent: 'outside' })], { files, checks: CHECKS }));

    expect(task.status, JSON.stringify(task)).toBe('completed');
    const { files: released, manifest } = await download(task);
    expect(released).toEqual({ [TEST.path]: TEST.content, 'other.mjs': BROKEN, 'sum.mjs': SUM });
    expect(manifest.assurance).toBe('user_checks');
    const { executions } = await muster.get(`/tasks/${task.id}/subtasks/a`);
    expect(executions[0].usage).toMatchObject({ input_tokens: 2 * PER_CALL.input, estimated_calls: 0 });
    expect(subtask(task, 'a').model).toContain(`runner:${adapter}`);
    expect(JSON.stringify(model.requests.find(({ body }) => body)?.body)).toContain('Do a.');
    expect((await runner.stop('SIGINT')).code).toBe(0);
  },
);
