import { Session } from 'node:inspector/promises';
import { describe, expect, it } from 'vitest';
import { SHAPES, type Shape } from '../../bench/scale/shapes.js';
import { decide } from '../../shared/domain/decide.js';
import { dispatchOf } from '../../shared/domain/dispatch.js';
import { effectsOf } from '../../shared/domain/effects.js';
import { NO_USAGE } from '../../shared/domain/usage.js';
import { DONE, Story } from '../domain/story.js';
import { planned, startMuster, step } from '../support/muster.js';

/** Runs a plan through the domain alone, and has V8 count its calls of these functions, for each subtask. */
async function callsEach(shape: Shape, size: number, functions: RegExp): Promise<number> {
  const story = new Story(shape.plan(size).map((subtask) => ({ ...subtask, agent: 'code' })));
  let { task } = story;
  const running = story.queued.map(story.dispatch);
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true });

  for (const { subtask_id, execution_id, generation } of running) {
    const about = { subtask_id, execution_id, generation, model: 'm' };
    const ended = { type: 'ended', ...about, usage: NO_USAGE, outcome: DONE } as const;
    for (const report of [{ type: 'started', ...about } as const, ended]) {
      const decided = decide(task, { reports: [report] }, 0);
      task = decided.task;
      running.push(...effectsOf(task, decided.events).dispatches.map((next) => dispatchOf(task, next)));
    }
  }

  const { result } = await session.post('Profiler.takePreciseCoverage');
  await session.post('Profiler.stopPreciseCoverage');
  session.disconnect();
  expect([task.status, running.length]).toEqual(['completed', size]);
  const counted = result
    .filter(({ url }) => url.includes('/shared/domain/'))
    .flatMap((script) => script.functions)
    .filter(({ functionName }) => functions.test(functionName));
  return counted.reduce((sum, { ranges }) => sum + ranges[0]!.count, 0) / size;
}

describe('in a plan ten times as large', () => {
  it.each(['chain', 'fan-out', 'layers'] as const)('a subtask of a %s takes few more calls', async (name) => {
    const [small, large] = [
      await callsEach(SHAPES[name], 100, /^/),
      await callsEach(SHAPES[name], 1_000, /^/),
    ];

    expect(small).toBeGreaterThan(100);
    expect(large / small).toBeLessThan(1.2);
  });

  it('a subtask with a claim has no more patterns parsed or matched', async () => {
    const costly = /^(coverOf|diverge|rivalOf)$/;
    const [small, large] = [
      await callsEach(SHAPES.claims, 30, costly),
      await callsEach(SHAPES.claims, 300, costly),
    ];

    expect(small).toBeGreaterThan(1);
    expect(large / small).toBeLessThan(1.2);
  });
});

describe('a full mailbox', () => {
  const bodies = SHAPES.mail.mail;

  it('is not carried by each dispatch', () => {
    const story = new Story([{ ...step('a'), agent: 'code' }]);
    for (const [index, body] of bodies.entries()) {
      const message = { to: '*', body, priority: 'normal', reply_to: null } as const;
      story.when({ command: { type: 'send_message', message, key: String(index) } });
    }

    expect(JSON.stringify(story.dispatch('a')).length).toBeLessThan(25_000);
  });

  it('is still read in full, oldest first', async () => {
    const muster = await startMuster(() => 'ok');
    const { id } = await muster.post('/tasks', planned([step('a')], { paused: true }));
    for (const body of bodies.slice(0, 5)) await muster.post(`/tasks/${id}/messages`, { to: '*', body });

    await muster.post(`/tasks/${id}/resume`);
    await muster.finished(id);

    const prompt = JSON.stringify(muster.model.requests[0]!.body);
    expect(bodies.slice(0, 5).map((body) => prompt.includes(body.trim()))).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
  });
});
