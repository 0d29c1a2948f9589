import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  deferred,
  download,
  lastMessage,
  planned,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';
import { startJourney } from './support/journey.js';

describe('agents that work together', () => {
  it('delegate two parts at once with one slot free, and the files of both pass the gate', async () => {
    const muster = await startJourney((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      if (turnOf(request) > 0) return `${request.subtask} is done.`;
      if (request.subtask !== 'lead') return write({ [`${request.subtask.slice(1)}.md`]: 'A part.' });
      const toolCalls = ['One.', 'Two.'].map((instructions) => ({
        name: 'delegate',
        arguments: { agent: 'code', instructions },
      }));
      return { toolCalls };
    });

    const task = await muster.run(planned([step('lead')], { max_parallel: 1 }));

    expect(task.result.output).toBe('lead is done.');
    expect(subtask(task, '_delegate-2')).toMatchObject({
      agent: 'code',
      parent: 'lead',
      status: 'completed',
    });
    expect(Object.keys((await download(task)).files)).toEqual(['delegate-1.md', 'delegate-2.md']);
    expect(lastMessage(muster.callsOf('lead')[1])).toContain('_delegate-2 is done.');
    expect(task.usage.calls).toBe(muster.model.requests.length);
  });

  it("read a person's mail between turns, and wake when another agent writes", async () => {
    const written = deferred<void>();
    const muster = await startJourney(async (request) => {
      const turn = turnOf(request);
      if (request.subtask === 'reader') return turn === 0 ? call('wait_for_mail') : lastMessage(request);
      if (turn === 0) return written.promise.then(() => call('list_files'));
      return turn === 1 ? call('send_message', { to: 'reader', body: lastMessage(request) }) : 'Passed on.';
    });
    const { id } = await muster.post('/tasks', planned([step('writer'), step('reader')]));
    await muster.until(id, (task) => subtask(task, 'reader').waiting_for === 'Waiting for mail.');
    await expect.poll(() => muster.callsOf('writer')).toHaveLength(1);

    await muster.post(`/tasks/${id}/messages`, { to: 'writer', body: 'Use metric units.' });
    written.resolve();

    expect((await muster.settled(id)).result.output).toMatch(/"from":"writer".*Use metric units/);
    expect((await muster.get(`/tasks/${id}/messages`)).items).toMatchObject([
      { from: null },
      { from: 'writer' },
    ]);
  });

  it("pass declined work to the project's own agent, which is held to its rules and asks with a schema", async () => {
    const schema = { type: 'object', properties: { port: { type: 'integer' } }, required: ['port'] };
    const muster = await startJourney((request) => {
      if (request.agent === 'reviewer') return APPROVE;
      if (request.agent === 'analysis')
        return call('decline', { reason: 'It needs a file.', skill: 'notes' });
      if (request.agent === 'research') return 'It is {"port": 8080}';
      const turns = [
        call('ask', { to: 'research', question: 'Which port?', schema }),
        write({ 'secret.md': 'No.' }),
        'Too soon.',
        write({ 'port.md': '8080' }),
      ];
      return turns[turnOf(request)] ?? 'Done.';
    });
    await muster.put('/agents/scribe', {
      role: 'code',
      prompt: 'Keep notes.',
      skills: ['notes'],
      tools: ['write_file', 'ask'],
      permissions: [{ effect: 'deny', write: ['secret.md'] }],
      checks: {
        before_finishing: [{ name: 'noted', command: ['node', '-e', 'require("fs").statSync("port.md")'] }],
      },
    });

    const task = await muster.run(planned([step('a')]));

    const told = muster.callsOf('a').map(lastMessage);
    expect(told.slice(2, 5)).toEqual([
      expect.stringContaining('{"port":8080}'),
      expect.stringMatching(/^Error: /),
      expect.stringContaining('port.md'),
    ]);
    expect((await download(task)).files).toEqual({ 'port.md': '8080' });
    expect((await muster.get(`/tasks/${task.id}/subtasks/a`)).handoff.files).toEqual(['port.md']);
  });

  it('take turns at the same paths, across tasks on one repository', async () => {
    const firstMayEnd = deferred<string>();
    const muster = await startJourney(({ subtask: id }) => (id === 'first' ? firstMayEnd.promise : 'Done.'));
    const start = (id: string, claims: string[]) =>
      muster.post('/tasks', planned([step(id, [], { claims })], { parameters: { repository: 'shop' } }));
    await start('first', ['src/**']);
    await expect.poll(() => muster.callsOf('first')).toHaveLength(1);

    const second = await start('second', ['README.md', 'src/cart.ts']);

    expect((await muster.get('/locks')).items).toMatchObject([
      { repository: 'shop', subtask_id: 'first', held: true },
      { task_id: second.id, held: false },
    ]);
    expect((await muster.settled((await start('apart', ['docs'])).id)).status).toBe('completed');
    expect(muster.callsOf('second')).toEqual([]);
    firstMayEnd.resolve('Done.');
    expect((await muster.settled(second.id)).status).toBe('completed');
    await expect.poll(async () => (await muster.get('/locks')).items).toEqual([]);
  });
});
