import { describe, expect, it } from 'vitest';
import {
  APPROVE,
  call,
  download,
  lastMessage,
  planned,
  startMuster,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';

const ONE = planned([step('a')]);
const CODE = planned([step('a', [], { agent: 'code' })]);
const plan = (...subtasks: object[]) => JSON.stringify({ subtasks });
const capOf = ({ body }: any) => body.max_tokens ?? body.max_completion_tokens;

/** Gives these replies in turn, and fails the test's task if it is asked for more. */
const inTurn =
  (...replies: any[]) =>
  () =>
    replies.shift() ?? { status: 400, json: { error: { message: 'The script has ended.' } } };

describe('the planner', () => {
  it('is understood at once through a fence that holds a fence', async () => {
    const instructions = 'Explain:\n```js\nlet a = "<think>";\n```';
    const muster = await startMuster(
      inTurn(
        `Here it is:\n\`\`\`json\n${plan(step('a', [], { instructions, note: 'extra', priority: null }))}\n\`\`\``,
        'ok',
      ),
    );

    const task = await muster.run({ goal: 'Explain' });

    expect(task.status).toBe('completed');
    expect((await muster.get(`/tasks/${task.id}/subtasks/a`)).instructions).toBe(instructions);
  });

  it.each([
    ['a cycle', plan(step('a', ['b']), step('b', ['a'])), 'cycle (a -> b -> a)'],
    ['a repeated id', plan(step('a'), step('a')), '"a" is repeated'],
    ['an unknown agent', plan(step('a', [], { agent: 'wizard' })), '"wizard" is an unknown agent'],
    ['a missing dependency', plan(step('a', ['ghost'])), '"ghost" is an unknown subtask'],
  ])('is told of %s, and nothing runs until it is mended', async (_, bad, problem) => {
    const muster = await startMuster(inTurn(bad, plan(step('good')), 'ok'));

    const task = await muster.run({ goal: 'Anything' });

    expect(lastMessage(muster.model.requests[1])).toContain(problem);
    expect(task.subtasks.map(({ id }: any) => id)).toEqual(['_plan', 'good']);
  });

  it('may list a supplied file among the dependencies', async () => {
    const muster = await startMuster(inTurn(plan(step('a', ['notes.txt'])), 'ok'));

    const task = await muster.run({ goal: 'Anything', files: [{ path: 'notes.txt', content: '' }] });

    expect(subtask(task, 'a')).toMatchObject({ status: 'completed', depends_on: [] });
  });

  it('is asked a bounded number of times', async () => {
    const muster = await startMuster(() => plan(step('a', ['a'])));

    const task = await muster.run({ goal: 'Anything' });

    expect(task).toMatchObject({ status: 'failed', error: expect.stringContaining('cycle') });
    expect(muster.model.requests).toHaveLength(9);
  });
});

describe('a reply that is cut off', () => {
  it('is charged, never used, and asked for again with more room', async () => {
    const usage = { input: 10, output: 5 };
    const fragment = {
      toolCalls: [{ name: 'write_file', arguments: '{"path": "a.md", "content": "Half' }],
      finish: 'length',
      usage,
    };
    const muster = await startMuster(
      inTurn(
        fragment,
        { ...write({ 'a.md': 'Whole' }), usage },
        { text: 'Done.', usage },
        { text: APPROVE, usage },
      ),
    );

    const task = await muster.run(CODE);

    const [first, second] = muster.model.requests;
    expect(capOf(second)).toBe(2 * capOf(first));
    expect(second!.body.messages).toEqual(first!.body.messages);
    expect(task.usage).toMatchObject({ input_tokens: 40, output_tokens: 20, calls: 4 });
    expect((await download(task)).files).toEqual({ 'a.md': 'Whole' });
  });

  it('fails the subtask if it is always cut off', async () => {
    const muster = await startMuster(() => ({ text: '', finish: 'length' }));

    const task = await muster.run(planned([step('a', [], { max_attempts: 1 })]));

    expect(subtask(task, 'a')).toMatchObject({
      status: 'failed',
      last_error: expect.stringContaining('cut off'),
    });
  });
});

describe('a refusal', () => {
  it.each([
    [{ refusal: 'I cannot help with that.' }, 'I cannot help with that.'],
    [{ text: '', finish: 'content_filter' }, 'refused'],
  ])('is escalated with its reason, and not sent again as it was', async (refusal, reason) => {
    const muster = await startMuster(inTurn(refusal, 'Very well.'));
    const blocked = await muster.run(ONE);
    expect(blocked).toMatchObject({
      status: 'blocked',
      open_escalations: [{ kind: 'refusal', subtask_id: 'a', question: expect.stringContaining(reason) }],
    });
    expect(muster.model.requests).toHaveLength(1);

    await muster.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, {
      answer: 'It is for a novel.',
    });

    expect((await muster.settled(blocked.id)).result.output).toBe('Very well.');
    expect(lastMessage(muster.model.requests[1])).toContain('It is for a novel.');
  });
});

describe('a tool call that cannot run', () => {
  it.each([
    ['half an object', call('write_file', '{"path": "a.md", "content": "x')],
    ['no arguments', call('write_file', '')],
    ['null', call('write_file', 'null')],
    ['an array', call('write_file', '["a.md", "x"]')],
    ['an unknown tool', call('constructor')],
    ['a tool that was not granted', call('fetch_url', { url: 'x' })],
    ['a path that climbs out', write({ '../a.md': 'x' })],
    ['a path into the manifest', write({ '.muster/manifest.json': '{}' })],
  ])('%s gives the model an error, and changes nothing', async (_, reply) => {
    const muster = await startMuster(inTurn(reply, 'Sorry.'));

    const task = await muster.run(CODE);

    expect(lastMessage(muster.model.requests[1])).toMatch(/^Error: /);
    expect(task).toMatchObject({ status: 'completed', result: { output: 'Sorry.', package_url: null } });
  });
});

describe('a model that repeats one call for ever', () => {
  it('is escalated once, and fails if that does not help', async () => {
    const muster = await startMuster(() => call('list_files'));
    const blocked = await muster.run(CODE);
    expect(blocked.open_escalations).toMatchObject([
      { kind: 'stalled', question: expect.stringContaining('list_files') },
    ]);
    await muster.restart();

    await muster.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, { answer: 'Stop it.' });

    expect(await muster.settled(blocked.id)).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('no progress'),
    });
    expect((await muster.get('/escalations')).items).toHaveLength(1);
    expect(muster.model.requests).toHaveLength(8);
  });
});

describe('an agent that uses up its turns', () => {
  it('is escalated, and goes on where it was', async () => {
    const muster = await startMuster((request) =>
      turnOf(request) < 22 ? call('search_files', { text: `${turnOf(request)}` }) : 'Found.',
    );
    const blocked = await muster.run(ONE);

    await muster.post(`/escalations/${blocked.open_escalations[0].id}/resolve`, { answer: 'Go on.' });

    expect((await muster.settled(blocked.id)).result.output).toBe('Found.');
    expect(muster.model.requests).toHaveLength(23);
  });
});
