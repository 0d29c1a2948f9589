import { describe, expect, it } from 'vitest';
import { statuses } from '../support/muster.js';
import { instructionsOf } from '../workflows/support.js';
import { startJourney } from './support/journey.js';

const DAY_MS = 86_400_000;
/** Long enough to be kept in a blob. */
const PADDING = ' '.repeat(300);

const OUTER = `
inputs: { topic: {} }
subtasks:
  - { id: list, agent: analysis, instructions: 'List {{ inputs.topic }}' }
  - { id: skip, agent: code, instructions: Never., when: 'subtasks.list.output.matches("(?i)^none")' }
  - { id: ok, approval: 'Go on with {{ subtasks.list.output }}', depends_on: [skip] }
  - { id: each, depends_on: [ok], for_each: subtasks.list.output, workflow: inner, inputs: { word: '{{ item }}' } }`;

const inner = (verb: string) => `
subtasks:
  - id: say
    skill: research
    repeat: { max: 3, until: 'subtasks.say.output.endsWith("2")' }
    instructions: '${verb} {{ inputs.word }} {{ iteration }}'`;

describe('a workflow', () => {
  it('is tried, run and saved, and its task keeps it through an edit, its removal and the janitor', async () => {
    const muster = await startJourney((request) =>
      request.subtask === 'list' ? `- ant${PADDING}\n- bee` : instructionsOf(request),
    );
    await muster.put('/workflows/inner', inner('Greet'));
    await muster.put('/workflows/outer', OUTER);
    const inputs = { topic: `insects${PADDING}` };
    const { estimate } = await muster.post('/workflows/outer/dry-run', { inputs });
    const builtIn = await muster.post('/workflows/bugfix/dry-run', { inputs: { bug: 'It is slow.' } });
    expect([estimate.at_most.subtasks, builtIn.goal, muster.model.requests]).toEqual([
      302,
      'Fix this bug: It is slow.',
      [],
    ]);

    const { id, open_escalations } = await muster.run({ workflow: 'outer', inputs });
    await muster.put('/workflows/inner', inner('Scold'));
    await muster.delete('/workflows/outer');
    await muster.host.runJanitorLater(2 * DAY_MS);
    await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'approve' });
    const task = await muster.finished(id);

    expect(task.result.output).toBe('Greet ant 2\n\nGreet bee 2');
    expect(statuses(task)).toMatchObject({ skip: 'skipped', 'each--2--say--2': 'completed' });
    expect((await muster.get('/workflows/inner/diff')).diff).toContain('+    instructions: Scold');
    expect((await muster.post('/workflows/again/save', { task_id: id })).subtasks).toHaveLength(6);
    expect((await muster.owner.request('GET', '/workflows/inner')).status).toBe(404);
  });
});
