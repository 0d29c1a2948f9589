import { describe, expect, it } from 'vitest';
import { APPROVE, planned, step, turnOf, write } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe("a project's overview", () => {
  it('shows a viewer what its tasks did, what they spent, and how its models stand', async () => {
    const muster = await startJourney((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? write({ 'main.mjs': 'export default 1;\n' }) : 'Done.';
    });
    const viewer = muster.as((await muster.post('/keys', { name: 'Wall', role: 'viewer' })).secret);
    const checks = [{ name: 'runs', command: ['node', 'main.mjs'] }];

    const task = await muster.run(planned([step('a', [], { agent: 'code' })], { checks }));

    const { total } = await viewer.get('/statistics?hours=1');
    expect(total).toMatchObject({
      tasks_started: 1,
      tasks_completed: 1,
      subtasks_completed: task.subtasks.length,
      input_tokens: task.usage.input_tokens,
      output_tokens: task.usage.output_tokens,
      cost_usd: task.usage.cost_usd,
    });
    expect(total.sandbox_runs).toBeGreaterThan(0);
    expect(total.sandbox_seconds).toBeGreaterThan(0);
    expect((await viewer.get('/statistics?hours=720')).total).toEqual(total);
    expect((await viewer.get('/status')).breakers).toMatchObject([
      { model: task.models[0], state: 'closed' },
    ]);
  });
});
