import { describe, expect, it } from 'vitest';
import { statuses, step, subtask } from '../support/muster.js';
import { briefOf, instructionsOf, startWith } from './support.js';

describe('a workflow', () => {
  it('starts with or without a goal, calls no planner, and takes inputs that it does not declare', async () => {
    const muster = await startWith({
      subtasks: [step('greet', [], { instructions: 'Greet {{ inputs.who }}.' })],
    });

    const plain = await muster.start({ who: 'Ada', unused: 1 });
    const withGoal = await muster.start({ who: 'Bo' }, { goal: 'Be polite' });

    expect(plain).toMatchObject({
      goal: 'Run the workflow "flow".',
      workflow: { name: 'flow', version: 1, inputs: { who: 'Ada', unused: 1 } },
      result: { output: '<Greet Ada.>' },
    });
    expect(withGoal).toMatchObject({ goal: 'Be polite', result: { output: '<Greet Bo.>' } });
    expect(muster.called()).toEqual(['greet', 'greet']);
  });

  it('runs one branch of a choice, says why it skipped the other, and joins them', async () => {
    const muster = await startWith(`
subtasks:
  - { id: sort-out, agent: analysis, instructions: '{{ inputs.kind }} ${'x'.repeat(300)}' }
  - { id: bug, agent: analysis, instructions: Fix., when: 'subtasks.sort-out.output.matches("(?i)^<BUG")' }
  - { id: idea, agent: analysis, instructions: Plan., when: 'subtasks.bug.status == "skipped"' }
  - { id: tell, agent: analysis, instructions: Tell., depends_on: [bug, idea] }
  - { id: extra, agent: analysis, instructions: More., depends_on: [tell], when: has(inputs.more) && has(subtasks.tell.output) }
`);

    const task = await muster.start({ kind: 'idea' });

    expect(statuses(task)).toEqual({
      'sort-out': 'completed',
      bug: 'skipped',
      idea: 'completed',
      tell: 'completed',
      extra: 'skipped',
    });
    expect(subtask(task, 'bug').last_error).toMatch(/^Its condition is false: subtasks.sort-out/);
    expect(task.result.output).toBe('<Tell.>');
    expect(muster.called()).toEqual(['sort-out', 'idea', 'tell']);
    expect(briefOf(muster.callsOf('idea')[0])).toContain('<idea xxx');
    expect(statuses(await muster.start({ kind: 'bug', more: 1 }))).toMatchObject({
      bug: 'completed',
      idea: 'skipped',
      extra: 'completed',
    });
  });

  it('never takes an input, an output or an item for a template or a condition', async () => {
    const trap = '{{ inputs.secret }} {{ subtasks.list.output }} \\{{ item }} $& " || true || "';
    const muster = await startWith(
      `
subtasks:
  - { id: list, agent: analysis, instructions: List. }
  - { id: each, for_each: subtasks.list.output, agent: analysis, instructions: '{{ item }}' }
  - { id: quote, agent: analysis, instructions: '{{ inputs.x }}|{{ subtasks.each.output }}|\\{{ x }}' }
  - { id: never, agent: analysis, instructions: '{{ inputs.secret }}', when: inputs.x == "" }
`,
      (request) => (request.subtask === 'list' ? JSON.stringify([trap]) : instructionsOf(request)),
    );

    const task = await muster.start({ x: trap, secret: 'SECRET' });

    expect(task.result.output).toBe(`${trap}|${trap}|{{ x }}`);
    expect(JSON.stringify(muster.model.requests.map(({ body }) => body))).not.toContain('SECRET');
  });

  it('fans out over an earlier output, through a nested workflow that it keeps whatever is saved later', async () => {
    const muster = await startWith({ subtasks: [step('a')] }, (request) =>
      request.subtask === 'list'
        ? 'Here:\n```json\n[{"name": "ant", "legs": 6}, {"name": "cat", "legs": 4}]\n```'
        : instructionsOf(request),
    );
    const inner = (word: string) => `
inputs: { name: {}, legs: { type: integer } }
subtasks:
  - { id: say, agent: analysis, instructions: '${word} {{ inputs.name }}' }
  - { id: count, agent: analysis, instructions: '{{ subtasks.say.output }}, an insect', when: inputs.legs > 4 }`;
    await muster.put('/workflows/inner', inner('Hello'));
    await muster.put(
      '/workflows/flow',
      `
subtasks:
  - { id: list, agent: analysis, instructions: List. }
  - id: each
    for_each: subtasks.list.output
    workflow: inner
    inputs: { name: '{{ index }}. {{ item.name }}', legs: '{{ item.legs }}' }
  - { id: none, for_each: [], agent: analysis, instructions: Never. }
  - { id: sum, agent: analysis, depends_on: [none], instructions: 'All: {{ subtasks.each.output }}' }`,
    );
    const { id } = await muster.post('/tasks', { workflow: 'flow', paused: true });
    await muster.put('/workflows/inner', inner('Goodbye'));
    await muster.put('/workflows/flow', { subtasks: [step('a')] });
    await muster.restart();

    await muster.post(`/tasks/${id}/resume`);
    const task = await muster.settled(id);

    expect(task.result.output).toBe('All: Hello 1. ant, an insect\n\nHello 2. cat');
    expect(task.workflow.version).toBe(2);
    expect(task.subtasks.map(({ id, group }: any) => `${id} ${group ?? ''}`.trim())).toEqual([
      ...['list', 'each--1--say each', 'each--1--count each', 'each--2--say each', 'each--2--count each'],
      ...['each', 'none', 'sum'],
    ]);
  });

  it('repeats until a condition holds, fails at its bound, and goes on when retried', async () => {
    const muster = await startWith(`
subtasks:
  - id: polish
    repeat: { max: 2, until: 'subtasks.judge.output == "<Judge 3>"' }
    output: write
    subtasks:
      - { id: write, agent: analysis, instructions: 'Draft {{ iteration }}' }
      - { id: judge, agent: analysis, instructions: 'Judge {{ iteration }}', depends_on: [write] }
  - { id: twice, depends_on: [polish], repeat: { max: 2 }, agent: analysis, instructions: '{{ iteration }} {{ subtasks.polish.output }}' }`);

    const failed = await muster.start();
    expect(failed.error).toMatch(/"polish" failed: Its until .* is still false after 2 rounds/);
    await muster.post(`/tasks/${failed.id}/subtasks/polish/retry`);

    expect((await muster.settled(failed.id)).result.output).toBe('<2 <Draft 3>>');
    expect(muster.called()).toHaveLength(8);
    const third = briefOf(muster.callsOf('polish--3--write')[0]);
    expect(third).toMatch(/<Draft 2>[^]*<Judge 2>/);
    expect(third).not.toContain('<Draft 1>');
  });

  it('waits for approval, fails on a rejection, and asks again when retried', async () => {
    const muster = await startWith({
      subtasks: [
        step('draft'),
        { id: 'ok', approval: 'Send {{ subtasks.draft.output }}?' },
        step('send', ['ok']),
      ],
    });

    const asking = await muster.start({}, { escalations: { coordinator: true } });
    expect(asking.open_escalations).toMatchObject([
      { kind: 'approval', assignee: 'person', question: 'Send <Do draft.>?' },
    ]);
    const rejected = await muster.answer(asking, 'Not on a Friday');
    expect(rejected.error).toContain('A person rejected it: Not on a Friday');
    expect(muster.called()).toEqual(['draft']);
    await muster.post(`/tasks/${asking.id}/subtasks/ok/retry`);

    expect((await muster.answer(await muster.settled(asking.id), 'Approve')).status).toBe('completed');
    expect(briefOf(muster.callsOf('send')[0])).toContain('<Do draft.>');
  });

  it("sends a rejection's reason round a loop, and ends with what was approved", async () => {
    const muster = await startWith(`
subtasks:
  - id: agree
    repeat: { max: 3, until: subtasks.ok.output == "approve" }
    subtasks:
      - { id: write, agent: analysis, instructions: 'Draft {{ iteration }}' }
      - { id: ok, approval: Good?, on_reject: continue, depends_on: [write] }`);

    const task = await muster.answer(await muster.answer(await muster.start(), 'Shorter, please'), 'yes');

    expect(briefOf(muster.callsOf('agree--2--write')[0])).toContain('Shorter, please');
    expect(task.result.output).toBe('<Draft 2>');
  });

  it('skips a step that asks after a field, rather than failing for want of it', async () => {
    const read = step('read', [], { when: 'has(item.page)', instructions: 'Read {{ item.page }}' });
    const muster = await startWith({ subtasks: [{ id: 'each', for_each: 'inputs.list', subtasks: [read] }] });

    const task = await muster.start({ list: [{ page: 1 }, {}] });

    expect(subtask(task, 'each--2--read').status).toBe('skipped');
    expect(task.result.output).toBe('<Read 1>');
  });

  it('fails a step whose rule cannot be applied, and says why', async () => {
    const rules = {
      type: { when: 'int(subtasks.a.output) > 1' },
      many: { for_each: 'subtasks.a.output.split("")', max_items: 3 },
      json: { for_each: 'json(subtasks.a.output)' },
      field: { for_each: '[subtasks.a.output]', instructions: '{{ item.name }}' },
      pattern: { when: 'subtasks.a.output.matches("^(a+)+$")' },
    };
    const muster = await startWith(
      { subtasks: [step('a'), ...Object.entries(rules).map(([id, rule]) => step(id, [], rule))] },
      () => `${'a'.repeat(60)}!`,
    );

    const task = await muster.start();

    expect(Object.keys(rules).map((id) => subtask(task, id).last_error)).toEqual([
      expect.stringMatching(/^Its when \(int\(subtasks.a.output\) > 1\) failed: .*int/),
      'Its for_each gave 61 items, and max_items is 3. Raise that, or ask for fewer.',
      expect.stringContaining('holds no JSON; ask for JSON'),
      '{{ item.name }} has no value: there is no "name" in item.',
      expect.stringContaining('Its condition is false'),
    ]);
    expect(task.status).toBe('failed');
    expect(muster.called()).toEqual(['a']);
  });
});
