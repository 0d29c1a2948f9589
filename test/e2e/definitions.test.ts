import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  download,
  lastMessage,
  planned,
  startMuster,
  step,
  turnOf,
  write,
} from '../support/muster.js';

const agent = (prompt: string, more: object = {}) => ({ role: 'analysis', prompt, ...more });
const by = (name: string, id = 'a', more: object = {}) => step(id, [], { agent: name, ...more });
const systemOf = (request: any): string => request.body.messages[0].content;
const ids = ({ items }: any) => items.map(({ id }: any) => id);

const COUNT = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };

describe('versions of an agent', () => {
  it('are numbered, compared, restored and audited, and outlast a bad edit and a removal', async () => {
    const muster = await startMuster(systemOf);
    const status = async (...request: Parameters<typeof muster.request>) =>
      (await muster.request(...request)).status;
    await muster.put('/agents/constructor', '# A comment\nrole: analysis\nprompt: One.\nmodel: mine');
    expect(await muster.put('/agents/constructor?if_version=1', agent('Two.'))).toMatchObject({ version: 2 });
    expect(await muster.put('/agents/constructor?if_version=1', agent('Two.'))).toMatchObject({ version: 2 });
    expect(await status('PUT', '/agents/constructor?if_version=1', agent('Lost.'))).toBe(409);
    expect(await status('PUT', '/agents/constructor', agent('{{ nothing }}'))).toBe(400);
    expect(await status('PUT', '/agents/a%20b', agent('Hi.'))).toBe(400);
    expect(await muster.post('/agents/constructor/validate', 'role: analysis\nprompt: 3')).toMatchObject({
      valid: false,
      errors: [{ field: 'prompt', line: 2, column: 9 }],
    });
    expect(await muster.post('/agents/constructor/validate', agent('Three.'))).toMatchObject({ valid: true });

    expect((await muster.run(planned([by('constructor')]))).result.output).toBe('Two.');
    expect((await muster.get('/agents/constructor/diff')).diff).toMatch(
      /\n-model: mine\n[^]*\n-One.\n\+Two.\n/,
    );

    await muster.delete('/agents/constructor');
    expect(await status('POST', '/tasks', planned([by('constructor')]))).toBe(400);
    await muster.restart();
    expect(await muster.post('/agents/constructor/restore', { version: 1 })).toMatchObject({
      version: 3,
      source: expect.stringContaining('# A comment'),
    });
    expect((await muster.run(planned([by('constructor')]))).subtasks[0].model).toBe('mine');
    const page = await muster.get('/agents/constructor/versions?limit=2');
    expect(ids(page)).toEqual(['constructor@3', 'constructor@2']);
    expect(ids(await muster.get(`/agents/constructor/versions?cursor=${page.next_cursor}`))).toEqual([
      'constructor@1',
    ]);
    const audit = (await muster.get('/audit')).items.filter(({ action }: any) => action.endsWith('Agent'));
    expect(
      audit.map(({ action, status, result_id }: any) => `${action} ${result_id ?? status}`).reverse(),
    ).toEqual([
      ...['putAgent constructor@1', 'putAgent constructor@2', 'putAgent constructor@2'],
      ...['putAgent 409', 'putAgent 400', 'deleteAgent constructor@2', 'restoreAgent constructor@3'],
    ]);
  });

  it('override a built-in in part, say so in the manifest, and give way to it again', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'reviewer' ? APPROVE : turnOf(request) === 0 ? write({ 'a.md': 'A' }) : 'Done.',
    );
    const builtIn = await muster.get('/agents/reviewer');
    const override = await muster.put('/agents/reviewer', { prompt: 'Be strict.' });
    // The gate asks the agent named "reviewer", and no other of that role.
    await muster.put('/agents/lenient', { role: 'reviewer', prompt: 'Approve.', tools: ['write_file'] });

    const task = await muster.run(planned([by('lenient')]));

    expect(override).toMatchObject({ origin: 'override', role: 'reviewer', tools: builtIn.tools });
    expect(systemOf(muster.callsOf('_review-1')[0])).toBe('Be strict.');
    expect((await download(task)).manifest).toMatchObject({
      authors: ['lenient'],
      review: { reviewer: 'reviewer', reviewer_version: 1 },
    });
    expect(ids(await muster.get('/agents/reviewer/versions'))).toEqual(['reviewer@1', 'reviewer@0']);
    expect(await muster.delete('/agents/reviewer')).toMatchObject({ built_in: true });
    expect(await muster.get('/agents/reviewer')).toEqual(builtIn);
    expect((await muster.request('DELETE', '/agents/reviewer')).status).toBe(409);
  });

  it('cannot name what is missing, nor lose what another needs', async () => {
    const muster = await startMuster(systemOf);
    const files = [
      {
        path: 'a.md',
        text: '---\nrole: code\nmended_by: b\n---\n{{ templates.style }} {{ agent }}: {{ goal }} \\{{ goal }}',
      },
      { path: 'b.json', text: JSON.stringify(agent('B.')) },
      { path: 'templates/style.md', text: 'Be brief.' },
    ];

    const partial = await muster.request('POST', '/definitions', { files: files.slice(0, 2) });
    expect(partial.body.errors).toMatchObject([
      { file: 'a.md', line: 5, message: expect.stringContaining('no template') },
    ]);
    expect((await muster.post('/definitions', { files, dry_run: true })).changes).toHaveLength(3);
    expect(ids(await muster.get('/agents?origin=own'))).toEqual([]);
    await muster.post('/definitions', { files });

    for (const path of ['/agents/b', '/templates/style'])
      expect((await muster.request('DELETE', path)).body.detail).toContain('is used by the agent "a"');
    const task = await muster.run(planned([by('a')], { goal: '{{ agent }} $&' }));
    expect(task.result.output).toBe('Be brief. a: {{ agent }} $& {{ goal }}');
  });
});

describe('a task', () => {
  it('keeps its versions through a restart, an edit of its plan, a retry, a fork and a revision', async () => {
    let isDown = true;
    const muster = await startMuster((request) => {
      if (request.agent === 'planner') return JSON.stringify({ subtasks: [by('other')] });
      return isDown ? { status: 400, json: { error: { message: 'No.' } } } : systemOf(request);
    });
    for (const name of ['mine', 'other']) await muster.put(`/agents/${name}`, agent(`Old ${name}.`));
    const { id } = await muster.run(planned([by('mine', 'a', { max_attempts: 1 })]));

    await muster.put('/agents/mine', agent('New.'));
    await muster.put('/agents/later', agent('New.'));
    await muster.put('/templates/revision_goal', { text: 'New.' });
    await muster.delete('/agents/other');
    await muster.restart();
    isDown = false;
    await muster.post(`/tasks/${id}/subtasks/a/retry`);
    expect((await muster.finished(id)).result.output).toBe('Old mine.');

    const fork = await muster.post(`/tasks/${id}/subtasks/a/fork`, { paused: true });
    expect(
      (await muster.request('POST', `/tasks/${fork.id}/plan`, { subtasks: [by('later', 'b')] })).status,
    ).toBe(400);
    await muster.post(`/tasks/${fork.id}/plan`, { subtasks: [by('other', 'b')] });
    await muster.post(`/tasks/${fork.id}/resume`);
    const revision = await muster.post(`/tasks/${id}/revise`, { feedback: 'More.' });

    expect((await muster.finished(fork.id)).result.output).toBe('Old mine.\n\nOld other.');
    expect(await muster.finished(revision.id)).toMatchObject({
      goal: expect.stringContaining('More.'),
      result: { output: 'Old other.' },
    });
    expect(ids(await muster.get(`/agents?origin=own&task_id=${id}`))).toEqual(['mine@1', 'other@1']);
  });

  it('keeps them for an agent that it reaches only by planning again', async () => {
    const muster = await startMuster(async (request) => {
      if (request.agent === 'planner') return JSON.stringify({ subtasks: [by('spare', 'c')] });
      if (request.subtask !== 'a') return systemOf(request);
      await muster.put('/agents/spare', agent('New.'));
      return call('reject_plan', { reason: 'Wrong.' });
    });
    await muster.put('/agents/spare', agent('Old.'));

    const task = await muster.run(
      planned([step('a'), step('b', ['a'])], { parameters: { revise_plan: true } }),
    );

    expect(task.result.output).toBe('Old.');
    expect((await muster.get('/agents/spare')).version).toBe(2);
  });
});

describe('schemas', () => {
  it('refuse input that does not fit, from a person or the planner, before the agent is paid for', async () => {
    const muster = await startMuster((request) => {
      const instructions = turnOf(request) === 0 ? 'Count.' : '{"count": 3}';
      return request.agent === 'planner'
        ? JSON.stringify({ subtasks: [by('counter', 'a', { instructions })] })
        : systemOf(request);
    });
    await muster.put('/agents/counter', agent('Count to {{ input.count }}.', { input_schema: COUNT }));

    const refusal = await muster.request(
      'POST',
      '/tasks',
      planned([by('counter', 'a', { instructions: '{"count": "x"}' })]),
    );
    const task = await muster.run({ goal: 'Count' });

    expect(refusal.body.detail).toMatch(/^plan.subtasks\[0\].instructions: .*count: must be integer/);
    expect(muster.model.requests.map(({ agent }) => agent)).toEqual(['planner', 'planner', 'counter']);
    expect(task.result.output).toBe('Count to 3.');
  });

  it('hold for a delegated child too', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'counter') return turnOf(request) === 0 ? 'Three.' : 'It is {"count": 3}';
      const instructions = ['Count.', '{"count": 1}'][turnOf(request)];
      return instructions ? call('delegate', { agent: 'counter', instructions }) : lastMessage(request);
    });
    await muster.put('/agents/counter', agent('Count.', { input_schema: COUNT, output_schema: COUNT }));

    const task = await muster.run(planned([step('a')]));

    expect(lastMessage(muster.callsOf('a')[1])).toContain('fits the input_schema of "counter"');
    expect(task.result.output).toMatch(/\n\{"count":3\}$/);
  });

  it('are sent as the response format, if they are plain and the agent has no files to mend', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'counter') return '{"count": 3, "note": null}';
      return turnOf(request) === 0 ? 'Three.' : '{"count": 3}';
    });
    const noted = { ...COUNT, properties: { ...COUNT.properties, note: { type: 'string', maxLength: 9 } } };
    await muster.put('/agents/counter', agent('Count.', { output_schema: noted }));
    await muster.put(
      '/agents/open',
      agent('Count.', { output_schema: { ...COUNT, additionalProperties: true } }),
    );
    const writing = { role: 'code', tools: ['write_file'], output_schema: noted };
    await muster.put('/agents/writer', agent('Count.', writing));

    const task = await muster.run(planned([by('counter', 'a'), by('open', 'b'), by('writer', 'c')]));

    const formatOf = (id: string) => muster.callsOf(id).at(-1)!.body.response_format;
    expect(formatOf('a').json_schema.schema).toEqual({
      type: 'object',
      properties: { count: { type: 'integer' }, note: { anyOf: [{ type: 'string' }, { type: 'null' }] } },
      required: ['count', 'note'],
      additionalProperties: false,
    });
    expect([formatOf('b'), formatOf('c')]).toEqual([undefined, undefined]);
    expect(task.result.output).toBe('{"count":3}\n\n{"count":3}\n\n{"count":3}');
  });

  it('fail an attempt whose output is still wrong after two corrections', async () => {
    const muster = await startMuster(() => '{"count": "many"}');
    await muster.put('/agents/counter', agent('Count.', { output_schema: COUNT }));

    const task = await muster.run(planned([by('counter', 'a', { max_attempts: 1 })]));

    expect(lastMessage(muster.callsOf('a')[0])).toContain(JSON.stringify(COUNT));
    expect(muster.callsOf('a')).toHaveLength(3);
    expect(task.subtasks[0]).toMatchObject({
      status: 'failed',
      last_error: expect.stringContaining('must be integer'),
    });
  });
});

describe('a project with 1,000 agents', () => {
  it('offers the planner the few that suit the goal, in a prompt that stays small', async () => {
    const muster = await startMuster((request) =>
      request.agent === 'planner'
        ? JSON.stringify({ subtasks: [by(turnOf(request) ? 'x500' : 'nobody')] })
        : 'ok',
    );
    const files = Array.from({ length: 1_000 }, (_, index) => ({
      path: `x${index}.json`,
      text: JSON.stringify(
        agent('You help with things.', { skills: [index === 900 ? 'heraldry' : 'chores'] }),
      ),
    }));
    await muster.post('/definitions', { files });

    const task = await muster.run({ goal: 'Ask x777 for help with some heraldry.' });

    const [first, corrected] = muster.model.requests;
    expect(lastMessage(first).match(/^- x\d+/gm)).toHaveLength(20);
    expect(lastMessage(first)).toMatch(/- x777: .*\n- x900: /);
    expect(JSON.stringify(corrected!.body).length).toBeLessThan(10_000);
    expect(task.status).toBe('completed');
  });
});
