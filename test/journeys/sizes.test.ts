import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../shared/domain/limits.js';
import { APPROVE, download, lastMessage, planned, step, write } from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('at sizes that no item or message holds,', () => {
  it('a goal and outputs pass from role to role', async () => {
    const outputOf = (subtask: string) => `${subtask} wrote ${'€'.repeat(400_000)}`;
    const muster = await startJourney(({ subtask }) => outputOf(subtask));
    const goal = '€'.repeat(LIMITS.goalCharacters);
    const subtasks = [step('find', [], { agent: 'research' }), step('think', ['find'])];

    const task = await muster.run(planned(subtasks, { goal }));

    expect([task.status, task.goal === goal, task.result.truncated]).toEqual(['completed', true, true]);
    expect(lastMessage(muster.callsOf('think')[0])).toContain('find wrote €');
    expect((await muster.get(`/tasks/${task.id}/subtasks/think`)).output === outputOf('think')).toBe(true);
  });

  it('the largest file goes through the sandbox and can be read back', async () => {
    const muster = await startJourney(({ agent }) => (agent === 'reviewer' ? APPROVE : 'Done.'));
    const content = 'x'.repeat(LIMITS.fileBytes);
    const checks = [{ name: 'size', command: ['node', '-p', "fs.statSync('big.txt').size"] }];
    const terms = { files: [{ path: 'big.txt', content }], checks, parameters: { package: true } };

    const task = await muster.run(planned([step('a')], terms));

    const { files, manifest } = await download(task);
    expect([files['big.txt'] === content, manifest.checks[0].output]).toEqual([
      true,
      String(LIMITS.fileBytes),
    ]);
    expect((await muster.get(`/tasks/${task.id}/subtasks/a/file?path=big.txt`)).content === content).toBe(
      true,
    );
  });

  it("a transcript is read whole, though it is over Lambda's 6 MB", async () => {
    // Counted here, since turns of this size are compacted out of the prompt.
    let turns = 0;
    const muster = await startJourney((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      const turn = turns++;
      return turn < 8 ? write({ [`${turn}.md`]: `Line of part ${turn}.\n`.repeat(55_000) }) : 'Done.';
    });
    const task = await muster.run(
      planned([step('a', [], { agent: 'code' })], { budget: { max_tokens: 1e9 } }),
    );

    const { steps } = await muster.get(`/tasks/${task.id}/executions/${task.subtasks[0].execution_id}`);

    expect(JSON.stringify(steps).length).toBeGreaterThan(6 * 2 ** 20);
  });

  it('the largest plan can be started, read and cancelled', async () => {
    const muster = await startJourney(() => 'unused');
    const subtasks = Array.from({ length: LIMITS.subtasks }, (_, index) => step(`subtask-${index}`));

    const { id } = await muster.post('/tasks', planned(subtasks, { paused: true }));
    await muster.post(`/tasks/${id}/cancel`);

    const task = await muster.get(`/tasks/${id}`);
    expect([task.status, task.subtasks.length]).toEqual(['cancelled', LIMITS.subtasks]);
  });
});
