import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  delegate,
  download,
  hang,
  lastMessage,
  planned,
  startMuster,
  statuses,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';

const briefOf = (request: any): string => request.body.messages[1].content;

describe('a delegation', () => {
  it("runs beside its siblings, with the other agent's prompt, model and tools, and survives a restart", async () => {
    let isRestarted = false;
    const muster = await startMuster(
      (request) => {
        if (request.subtask !== 'lead') return isRestarted ? `Found by ${request.subtask}.` : hang(request);
        if (turnOf(request) === 0)
          return { toolCalls: [delegate('research', 'Look up A.'), delegate('research', 'Look up B.')] };
        return request.body.messages
          .slice(-2)
          .map(({ content }: any) => content)
          .join();
      },
      { MODEL_RESEARCH: 'searcher' },
    );
    const { id } = await muster.post('/tasks', planned([step('lead')], { max_parallel: 2 }));
    await expect.poll(() => muster.model.requests).toHaveLength(3);

    const { body, execution } = muster.callsOf('_delegate-2')[0]!;
    const waiting = await muster.get(`/tasks/${id}`);
    expect(body.model).toBe('searcher');
    expect(body.tools.map((tool: any) => tool.function.name)).toContain('fetch_url');
    expect(body.messages[1].content).toMatch(/Look up B\.$/);
    expect(subtask(waiting, '_delegate-2')).toMatchObject({ kind: 'delegate', execution_id: execution });
    expect([waiting.status, subtask(waiting, 'lead').waiting_for]).toEqual([
      'running',
      'Waiting for "_delegate-1" and 1 more.',
    ]);
    isRestarted = true;
    await muster.restart();

    expect((await muster.settled(id)).result.output).toMatch(/Found by _delegate-1.*Found by _delegate-2/s);
    expect(muster.callsOf('lead')).toHaveLength(2);
  });

  it("starts from its parent's files, and the parent settles what two children changed in conflict", async () => {
    const muster = await startMuster((request) => {
      const turn = turnOf(request);
      if (request.agent === 'reviewer') return APPROVE;
      if (request.subtask !== 'lead') return turn === 0 ? write({ 'a.md': request.subtask }) : 'Changed.';
      if (turn === 0)
        return {
          toolCalls: [
            delegate('code', 'One.'),
            delegate('code', 'Two.'),
            ...write({ 'a.md': 'A draft.' }).toolCalls,
          ],
        };
      return turn === 1 ? write({ 'a.md': 'Settled.' }) : 'Done.';
    });

    const task = await muster.run(planned([step('lead', [], { agent: 'code' })]));

    expect(briefOf(muster.callsOf('_delegate-1')[0])).toContain('A draft.');
    expect(muster.callsOf('lead')[1]!.body.messages.at(-2).content).toMatch(/conflict in these files.*a\.md/);
    expect((await download(task)).files).toEqual({ 'a.md': 'Settled.' });
    expect(subtask(task, '_mend-1')).toBeUndefined();
  });

  it('that fails is an error for its parent, and not the end of the task', async () => {
    const muster = await startMuster((request) => {
      if (request.subtask !== 'lead') return { status: 401, json: {} };
      return (
        [{ toolCalls: [delegate('nobody', 'Go.')] }, { toolCalls: [delegate('code', 'Go.')] }][
          turnOf(request)
        ] ?? 'Alone, then.'
      );
    });

    const task = await muster.run(planned([step('lead')]));

    expect([task.status, statuses(task)]).toEqual([
      'completed',
      { lead: 'completed', '_delegate-1': 'failed' },
    ]);
    expect(muster.callsOf('lead').slice(1).map(lastMessage)).toEqual([
      expect.stringMatching(/cannot delegate to "nobody".*code/),
      expect.stringMatching(/^Error: Subtask "_delegate-1" failed/),
    ]);
    expect((await muster.request('POST', `/tasks/${task.id}/subtasks/_delegate-1/retry`)).status).toBe(409);
  });

  it('goes eight deep and 32 wide, and no further', async () => {
    const muster = await startMuster((request) => {
      if (turnOf(request) > 0 || briefOf(request).endsWith('A leaf.')) return lastMessage(request);
      const [count, instructions] = request.subtask === 'wide' ? [33, 'A leaf.'] : [1, 'Go deeper.'];
      return { toolCalls: Array(count).fill(delegate('analysis', instructions)) };
    });

    const [deep, wide] = await Promise.all(['deep', 'wide'].map((id) => muster.run(planned([step(id)]))));

    expect([deep.subtasks.length, wide.subtasks.length]).toEqual([9, 33]);
    expect(deep.result.output).toContain('handed down only 8 times');
    expect(wide.result.output).toContain('only 32 children');
  });

  it("is cancelled with its parent, and so is its own child's call", async () => {
    const muster = await startMuster((request) =>
      request.subtask === '_delegate-2' ? hang(request) : { toolCalls: [delegate('analysis', 'Go on.')] },
    );
    const { id } = await muster.post('/tasks', planned([step('lead')]));
    await expect.poll(() => muster.callsOf('_delegate-2')).toHaveLength(1);

    await muster.post(`/tasks/${id}/subtasks/lead/cancel`);

    await expect.poll(() => muster.callsOf('_delegate-2')[0]!.signal.aborted).toBe(true);
    expect(Object.values(statuses(await muster.settled(id)))).toEqual([
      'cancelled',
      'cancelled',
      'cancelled',
    ]);
  });

  it("is held to the task's budget, and blocks the task while a person is asked", async () => {
    const muster = await startMuster((request) =>
      request.subtask === 'lead' && turnOf(request) === 0
        ? { toolCalls: [delegate('code', 'Read all this. '.repeat(1_000))] }
        : 'Done.',
    );

    const task = await muster.run(planned([step('lead')], { budget: { max_tokens: 9_000 } }));

    expect(task).toMatchObject({
      status: 'blocked',
      open_escalations: [{ kind: 'budget', subtask_id: '_delegate-1' }],
    });
    await muster.post(`/tasks/${task.id}/budget`, { max_tokens: 100_000 });
    expect((await muster.settled(task.id)).status).toBe('completed');
  });
});

describe('work that an agent declines', () => {
  it('goes to another with the skill, which is told why', async () => {
    const muster = await startMuster(({ agent }) =>
      agent === 'analysis'
        ? call('decline', { reason: 'It needs the web.', skill: 'Research' })
        : 'Found it.',
    );

    const task = await muster.run(planned([step('a')]));

    expect(task).toMatchObject({
      result: { output: 'Found it.' },
      subtasks: [{ agent: 'research', retry_count: 0 }],
    });
    expect(briefOf(muster.model.requests[1])).toContain('It needs the web.');
  });

  it('goes to a person when no agent has the skill, and then to the one that they name', async () => {
    const muster = await startMuster(({ agent }) =>
      agent === 'analysis' ? call('decline', { reason: 'I cannot weld.', skill: 'welding' }) : 'Welded.',
    );
    const task = await muster.run(planned([step('a')]));
    expect(task.open_escalations).toMatchObject([{ question: expect.stringContaining('I cannot weld.') }]);

    await muster.post(`/escalations/${task.open_escalations[0].id}/resolve`, { answer: 'code' });

    expect(await muster.settled(task.id)).toMatchObject({
      status: 'completed',
      subtasks: [{ agent: 'code' }],
    });
  });
});

describe('a finished subtask', () => {
  it('leaves a handoff, for people and for those that depend on it', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      const turns = [write({ 'a.md': 'Text.' }), call('hand_off', { open_questions: ['Which tense?'] })];
      return (request.subtask === 'a' && turns[turnOf(request)]) || 'Wrote it.';
    });

    const task = await muster.run(planned([step('a', [], { agent: 'code' }), step('b', ['a'])]));

    expect((await muster.get(`/tasks/${task.id}/subtasks/a`)).handoff).toEqual({
      ...{ to: ['b'], summary: 'Wrote it.', files: ['a.md'], file_count: 1 },
      ...{ decisions: [], open_questions: ['Which tense?'], next_steps: [] },
    });
    expect(briefOf(muster.callsOf('b')[0])).toContain('Files changed: a.md\nOpen questions: Which tense?');
  });
});
