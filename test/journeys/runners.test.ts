import { expect, it } from 'vitest';
import { aUser, listen } from '../clients/user.js';
import { scriptProgram } from '../runners/support/programs.js';
import { APPROVE, download, step } from '../support/muster.js';
import { BROKEN, SUM } from '../support/sum-project.js';
import { startJourney } from './support/journey.js';

/** It passes only where a service of the runner's machine can be reached. */
const TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { sum } from './sum.mjs';

test('adds what is stored', async () => assert.equal(sum(...(await (await fetch(process.env.STORE)).json())), 5));
`;

it("a runner that comes late plans, writes, checks and reviews a task, with none of the deployment's models", async () => {
  const muster = await startJourney(() => 'unused');
  const STORE = await listen((_, response) => response.end('[2, 3]'));
  const program = await scriptProgram(({ prompt }) => {
    if (prompt.startsWith('Plan.'))
      return { answer: JSON.stringify({ subtasks: [step('fix', [], { agent: 'outside' })] }) };
    return prompt.startsWith('Review.')
      ? { answer: APPROVE }
      : { write: { 'sum.mjs': SUM }, answer: 'Fixed.' };
  });
  await muster.put('/agents/planner', { role: 'planner', prompt: 'Plan.', runner: 'opencode' });
  await muster.put('/agents/reviewer', {
    role: 'reviewer',
    prompt: 'Review.',
    tools: ['read_file'],
    runner: 'codex',
  });
  await muster.put('/agents/outside', {
    role: 'code',
    prompt: 'Work.',
    description: 'writes code',
    runner: 'claude-code',
  });
  const key = await muster.post('/keys', { name: 'laptop', role: 'runner' });
  const user = await aUser();
  const as = (MUSTER_API_KEY: string) => ({ MUSTER_URL: muster.host.url, MUSTER_API_KEY });
  const programs = Object.fromEntries(
    ['claude-code', 'codex', 'opencode'].map((name) => [name, program.profile()]),
  );
  user.write(
    'runner.yaml',
    JSON.stringify({ programs, checks: { store: { unconfined: true, env: { STORE } } } }),
  );

  const blocked = await muster.run({
    goal: 'Fix sum',
    files: [
      { path: 'sum.mjs', content: BROKEN },
      { path: 'sum.test.mjs', content: TEST },
    ],
    checks: [{ name: 'tests', command: ['node', '--test'], runs_on: 'store' }],
  });
  const runner = user.start(['runner', '--name', 'laptop', '--profiles', 'runner.yaml'], as(key.secret));
  const task = await muster.finished(blocked.id);

  expect(blocked.open_escalations[0].question).toContain('muster runner --checks store');
  expect(task.status, JSON.stringify(task)).toBe('completed');
  expect(task.usage).toMatchObject({ calls: 3, input_tokens: 3_000, cost_usd: 0.5, unpriced_calls: 1 });
  expect(muster.model.requests).toEqual([]);
  expect(program.calls[0]?.prompt).toContain(
    '- outside: writes code; works through an outside program (claude-code)',
  );
  const { files, manifest, zip } = await download(task);
  const ran_on = { runner: 'laptop', key_id: key.id };
  expect(files['sum.mjs']).toBe(SUM);
  expect(manifest).toMatchObject({
    assurance: 'user_checks',
    checks: [{ passed: true, isolation: 'none', ran_on }],
    tests: { turned_green: ['sum.test.mjs > adds what is stored'] },
    review: {
      model: 'runner:codex',
      ran_on: { ...ran_on, program: 'codex 0.0.1', isolation: 'codex read-only' },
    },
    models: expect.arrayContaining(['runner:claude-code/fake']),
  });

  const [verified, listed] = await Promise.all([
    user.muster(['verify', user.write('fix.zip', zip)]),
    user.muster(['runners'], as(muster.key)),
  ]);
  expect(verified.stdout).toContain('on the runner "laptop"');
  expect(listed.stdout).toMatch(/laptop.*claude-code 0\.0\.1.*store/);
  expect((await muster.as(key.secret).request('GET', `/tasks/${task.id}`)).status).toBe(403);
  expect((await runner.stop('SIGINT')).code).toBe(0);
});
