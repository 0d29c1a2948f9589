import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Tree } from '../../clients/cli/follow/tree.js';
import { deferred, lastMessage, planned, step, subtask } from '../support/muster.js';
import { startJourney } from './support/journey.js';

const LEARNED = { timeout: 60_000, interval: 100 };

it('a project that learns routes a skill to the agent that delivers, and plans from what it has seen', async () => {
  const seen = deferred<void>();
  const muster = await startJourney(async (request) => {
    if (request.agent === 'bard') return { status: 400, json: { error: { message: 'No muse.' } } };
    if (request.agent === 'planner')
      return JSON.stringify({ subtasks: [{ id: 'ode', skill: 'verse', instructions: 'An ode.' }] });
    if (request.subtask === 'long') await (muster.callsOf('long').length === 1 ? sleep(200) : seen.promise);
    return 'Done.';
  });
  await muster.put('/learning', { enabled: true, exploration: false, reflection: false });
  for (const name of ['bard', 'poet'])
    await muster.put(`/agents/${name}`, { role: 'analysis', prompt: 'Rhyme.', skills: ['verse'] });
  const verse = { skill: 'verse', agent: undefined };
  const subtasks = [step('short'), step('long', [], verse)];
  const teach = async (body: object) => {
    const task = await muster.run(body);
    await expect
      .poll(async () => (await muster.request('GET', `/history/${task.id}`)).status, LEARNED)
      .toBe(200);
    return task;
  };
  expect(await muster.post('/estimates', { subtasks })).toMatchObject({ seconds: 30, basis: 'prior' });

  const failed = await teach(planned([step('first', [], verse)]));
  const taught = await teach(planned(subtasks, { goal: 'Write an ode to spring' }));
  expect(failed).toMatchObject({ status: 'failed', subtasks: [{ agent: 'bard' }] });
  expect(subtask(taught, 'long')).toMatchObject({ agent: 'poet', routing: { skill: 'verse', by: 'record' } });

  // A busy machine can make any subtask slow, so the order is not left to what was measured.
  expect((await muster.get(`/history/${taught.id}`)).subtasks[1].seconds).toBeGreaterThan(0);
  await muster.put(`/history/${taught.id}`, {
    subtasks: [
      { id: 'short', seconds: 10 },
      { id: 'long', seconds: 600 },
    ],
  });
  expect(await muster.post('/estimates', { subtasks, max_parallel: 1 })).toMatchObject({
    seconds: 610,
    basis: 'history',
    critical_path: ['long'],
  });
  const { id } = await muster.post('/tasks', planned(subtasks, { max_parallel: 1 }));
  const running = await muster.until(id, (task) => subtask(task, 'long').status === 'running');
  seen.resolve();
  expect(running.subtasks).toMatchObject([
    { status: 'pending', predicted_seconds: 10 },
    { predicted_seconds: 600 },
  ]);
  expect(running.seconds_to_finish).toBeCloseTo(610, -2);
  expect(new Tree().draw(running, 5)[0]?.text).toMatch(/about (9|10) min to go/);
  await muster.settled(id);

  const ode = await teach({ goal: 'Write an ode to autumn' });
  expect(lastMessage(muster.callsOf('_plan')[0])).toContain('(2) poet: "Do long."');
  expect(subtask(ode, 'ode').agent).toBe('poet');

  await muster.delete(`/tasks/${failed.id}`);
  expect((await muster.get('/skills/verse')).agents).toMatchObject([
    { agent: 'poet', failed: 0 },
    { agent: 'bard', trials: 0 },
  ]);
});
