import { describe, expect, it } from 'vitest';
import { APPROVE, download, hang, statuses, step, subtask, turnOf, write } from '../support/muster.js';
import { briefOf, instructionsOf, startWith } from './support.js';

describe("a workflow's task", () => {
  const FAN_OUT = {
    subtasks: [
      step('list'),
      step('skip', ['list'], { when: 'subtasks.list.output.contains("c")' }),
      step('each', ['skip'], {
        for_each: 'subtasks.list.output',
        instructions: '{{ item }}',
        max_attempts: 1,
      }),
      step('sum', [], { instructions: '{{ subtasks.each.output }}' }),
    ],
  };
  const post = async (
    muster: Awaited<ReturnType<typeof startWith>>,
    { id }: any,
    path: string,
    body?: object,
  ) => {
    const answer = await muster.post(`/tasks/${id}/${path}`, body);
    return muster.settled(path.endsWith('fork') ? answer.id : id);
  };

  it('retries or drops an item that failed, and repeats no other', async () => {
    let isMended = false;
    const muster = await startWith(FAN_OUT, (request) => {
      const text = request.subtask === 'list' ? 'a\nb\nbad' : instructionsOf(request);
      return text.startsWith('b') && !(isMended && text === 'b') ? { status: 400, json: {} } : text;
    });
    const failed = await muster.start();
    expect(statuses(failed)).toMatchObject({
      'each--1': 'completed',
      'each--2': 'failed',
      each: 'skipped',
      sum: 'skipped',
    });
    isMended = true;

    await post(muster, failed, 'subtasks/each--2/retry');
    const task = await post(muster, failed, 'plan', { remove: ['each--3'] });

    expect(task.result.output).toBe('a\n\nb');
    expect(subtask(task, 'skip').status).toBe('skipped');
    expect(muster.callsOf('each--1')).toHaveLength(1);
  });

  it('judges and fans out afresh after a rollback, and a fork keeps only what came before', async () => {
    const lists = ['a\nb', 'c'];
    const muster = await startWith(
      {
        subtasks: [
          step('first'),
          { ...FAN_OUT.subtasks[0], depends_on: ['first'] },
          ...FAN_OUT.subtasks.slice(1),
        ],
      },
      (request) => (request.subtask === 'list' ? lists.shift()! : instructionsOf(request)),
    );
    const done = await muster.start({}, { max_parallel: 1 });
    const fork = await post(muster, done, 'subtasks/each--1/fork');
    expect(fork).toMatchObject({
      workflow: done.workflow,
      result: { output: 'a\n\nb' },
      usage: { calls: 2 },
    });

    await muster.post(`/tasks/${done.id}/subtasks/first/rollback`);
    const again = await post(muster, done, 'resume');

    expect(again.result.output).toBe('c');
    expect(statuses(again)).toMatchObject({
      skip: 'completed',
      'each--1': 'completed',
      'each--2': 'skipped',
    });
  });

  it('stops the members of a group that is cancelled', async () => {
    const muster = await startWith(FAN_OUT, (request) =>
      request.subtask === 'list' ? 'a\nb' : hang(request),
    );
    const { id } = await muster.post('/tasks', { workflow: 'flow' });
    await expect.poll(muster.called).toHaveLength(3);

    const task = await post(muster, { id }, 'subtasks/each/cancel');

    expect(statuses(task)).toMatchObject({ 'each--1': 'cancelled', 'each--2': 'cancelled', sum: 'skipped' });
    await expect.poll(() => muster.callsOf('each--2')[0]!.signal.aborted, { timeout: 10_000 }).toBe(true);
  });

  it("takes every item's files through the gate, past a skipped step, and shows the mender what was quoted", async () => {
    const verdicts = [JSON.stringify({ verdict: 'request_changes' }), APPROVE];
    const muster = await startWith(
      {
        subtasks: [
          step('style'),
          step('each', [], {
            agent: 'code',
            for_each: ['a', 'b'],
            instructions: '{{ item }}.md {{ subtasks.style.output }}',
          }),
          step('never', ['each'], { when: false }),
        ],
      },
      (request) => {
        if (request.agent !== 'code') return request.agent === 'reviewer' ? verdicts.shift()! : 'tersely';
        const path = request.subtask.startsWith('_mend') ? 'c.md' : instructionsOf(request).slice(0, 4);
        return turnOf(request) === 0 ? write({ [path]: 'Text.' }) : 'Done.';
      },
    );

    const { files } = await download(await muster.start());

    expect(Object.keys(files).sort()).toEqual(['a.md', 'b.md', 'c.md']);
    expect(briefOf(muster.callsOf('_mend-1')[0])).toContain('b.md tersely');
  });

  it('gives up on a condition that takes too long', async () => {
    const when = '[subtasks.a.output.split("")].all(a, a.all(x, a.all(y, a.all(z, x == z))))';
    const muster = await startWith(
      { subtasks: [step('a'), step('slow', [], { when, max_attempts: 1 })] },
      () => 'a'.repeat(5_000),
    );

    expect((await muster.start()).error).toContain('took more than 1000 ms; simplify it');
  });
});
