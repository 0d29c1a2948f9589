import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { planned, startMuster, step } from '../support/muster.js';
import { instructionsOf, startWith } from './support.js';

const STEP = '  - id: a\n    agent: analysis\n    instructions: Go.\n';
const withLine = (line: string) =>
  `subtasks:\n${STEP}  - id: b\n    agent: analysis\n    instructions: Go.\n    ${line}\n`;
const saying = (text: string) => `subtasks:\n  - id: a\n    agent: analysis\n    instructions: ${text}\n`;

const FAULTS: [source: string, position: string, message: RegExp][] = [
  [withLine('wen: inputs.x'), '8:5', /unknown field; did you mean "when"/],
  [withLine('when: inputs.x = 1'), '8:11', /not valid CEL .*compare with ==/],
  [withLine('when: "{{ inputs.x }}"'), '8:11', /write names without \{\{ \}\}/],
  [withLine('when: !inputs.x'), '8:11', /starts with "!" in quotes/],
  [withLine('when: subtasks.a.output'), '8:11', /gives a string, not true or false/],
  [withLine('when: subtasks.a.output > 3'), '8:11', /type error .*int\(\)/],
  [withLine('when: true && subtasks.aa.output == ""'), '8:19', /did you mean "a"/],
  [withLine('when: subtasks.a.result == ""'), '8:11', /write subtasks.a.output/],
  [withLine('when: subtasks.b.output == ""'), '5:5', /reads its own output/],
  [withLine('when: subtasks.a.output.matches("(?=x)")'), '8:11', /RE2/],
  [withLine('for_each: 1 + 1'), '8:15', /give a list/],
  [withLine('repeat: { until: "true" }'), '8:13', /is missing; give a number/],
  [withLine('repeat: { max: 101 }'), '8:20', /100/],
  [withLine('max_items: 3'), '8:5', /only for a step with for_each/],
  [withLine('approval: Well?'), '8:5', /cannot be given with instructions/],
  [withLine('skill: juggling'), '8:12', /juggling/],
  [withLine('depends_on: [b]'), '8:17', /makes a cycle/],
  [saying('Say {{ item }}'), '4:23', /only within a step that has for_each/],
  [saying('Say {{ topic }}'), '4:23', /write inputs.topic/],
  [saying('Say {{ inputs.x | upper }}'), '4:23', /is not a plain name/],
  [saying('{{ inputs.x }}'), '4:19', /needs quotes/],
  [`inputs: { topic: {} }\n${saying('Say {{ inputs.topik }}')}`, '5:23', /did you mean "topic"/],
  [`inputs: { n: { type: integer, default: many } }\n${saying('Go.')}`, '1:40', /give a whole number/],
  [saying('Go.').replace('analysis', 'analisys'), '3:12', /did you mean "analysis"/],
  ['subtasks:\n  - id: a\n', '2:5', /has nothing to do/],
  ['subtasks: []\n', '1:11', /is empty/],
  ['subtasks:\n  - { id: a, workflow: flow }\n', '2:24', /makes a cycle \(flow -> flow\)/],
  ['subtasks:\n  - { id: a, workflow: bugfix }\n', '2:24', /its input "bug" is missing/],
  ['subtasks:\n  - { id: a, workflow: bugfix@7 }\n', '2:24', /there is no workflow "bugfix@7"/],
];

const nesting = (workflow: string) => ({ subtasks: [{ id: 'in', workflow }] });

describe('keeping workflows', () => {
  it('refuses each fault with its line, column and remedy, and stores nothing', async () => {
    const muster = await startMuster(() => 'ok');

    for (const [source, position, message] of FAULTS) {
      const { errors } = await muster.post('/workflows/flow/validate', source);
      expect(
        errors.map(({ line, column }: any) => `${line}:${column}`),
        source,
      ).toEqual([position]);
      expect(errors[0].message, source).toMatch(message);
      expect((await muster.request('PUT', '/workflows/flow', source)).body.errors).toEqual(errors);
    }
    expect((await muster.get('/workflows?origin=own')).items).toEqual([]);
  });

  it('numbers, compares and restores versions, and runs the one that is named', async () => {
    const muster = await startWith(saying('One.'));
    await muster.put(
      '/workflows/flow',
      Buffer.from(`\uFEFF${saying('Two.').replaceAll('\n', '\r\n')}`, 'utf16le'),
    );
    await muster.put('/workflows/outer', {
      subtasks: [
        { id: 'old', workflow: 'flow@1' },
        { id: 'new', workflow: 'flow' },
      ],
    });

    expect((await muster.get('/workflows/flow/diff')).diff).toContain(
      '-    instructions: One.\n+    instructions: Two.',
    );
    expect((await muster.run({ workflow: 'outer' })).result.output).toBe('<One.>\n\n<Two.>');
    const { id } = await muster.run({ workflow: 'flow@1' });
    expect((await muster.get(`/workflows/flow?task_id=${id}`)).source).toBe(saying('One.'));
    expect(await muster.post('/workflows/flow/restore', { version: 1 })).toMatchObject({
      version: 3,
      source: saying('One.'),
    });
    expect((await muster.request('DELETE', '/workflows/flow')).body.detail).toContain(
      'is used by the workflow "outer"',
    );
  });

  it('refuses nesting that comes round, or goes too deep, also when the inner one changes', async () => {
    const muster = await startWith(saying('Go.'));
    for (const [index, inner] of ['flow', 'w1', 'w2', 'w3'].entries())
      await muster.put(`/workflows/w${index + 1}`, nesting(inner));
    const refusal = async (method: string, path: string, body: object) =>
      (await muster.request(method, path, body)).body.detail;

    expect(await refusal('PUT', '/workflows/w5', nesting('w4'))).toContain('nests more than 5 workflows');
    expect(await refusal('PUT', '/workflows/flow', nesting('w2'))).toContain('flow -> w2 -> w1 -> flow');
    await muster.put('/workflows/flow', saying('Say {{ inputs.x }}'));
    expect(await refusal('POST', '/tasks', { workflow: 'w2' })).toMatch(
      /w2 -> w1 -> flow.*its input "x" is missing/,
    );
  });

  it('converts and checks inputs before anything runs', async () => {
    const muster = await startWith(`
inputs:
  count: { type: integer, description: How many }
  deep: { default: false }
  tone: { choices: [plain, warm], default: plain }
  names: { type: list, required: false }
subtasks:
  - { id: a, agent: analysis, when: '10 / inputs.count > 1', instructions: '{{ inputs.count }} {{ inputs.deep }} {{ inputs.tone }} {{ inputs.names }}' }`);
    const refusal = async (body: object) =>
      (await muster.request('POST', '/tasks', { workflow: 'flow', ...body })).body.detail;

    expect((await muster.start({ count: ' 3', deep: 'True', names: '- Ada\n- Bo [1]' })).result.output).toBe(
      '<3 true plain ["Ada","Bo [1]"]>',
    );
    expect(await refusal({})).toBe('inputs.count: is missing; give a whole number (How many)');
    expect(await refusal({ inputs: { count: '1,000', tone: 'worm', dep: 1 } })).toMatch(
      /did you mean "deep".*"1,000" does not fit.*did you mean "warm"/,
    );
    expect(await refusal({ inputs: { count: 0 } })).toMatch(/Subtask "a" cannot run. Its when .*zero/);
    expect(await refusal({ inputs: { count: 'x'.repeat(500_000) } })).toContain('supply long texts as files');
    expect(await refusal(planned([step('a')]))).toContain('plan: cannot be given with a workflow');
    expect((await muster.get('/tasks')).items).toHaveLength(1);
  });

  it('shows in a dry run the graph that then runs, with no call and nothing stored', async () => {
    const muster = await startMuster((request) =>
      request.subtask.endsWith('critique') ? 'Ready.' : 'Text.',
    );
    const example = (name: string) => readFileSync(`examples/workflows/${name}.yaml`, 'utf8');
    await muster.put('/workflows/translate', example('translate'));
    const inputs = { changes: 'Faster.', languages: ['fr', 'de'] };
    const dryRun = (body: object) =>
      muster.post('/workflows/notes/dry-run', { source: example('release-notes'), ...body });

    const { subtasks, estimate } = await dryRun({ inputs });
    const serial = await dryRun({ inputs, max_parallel: 1 });
    const untranslated = await dryRun({ inputs: { changes: 'Faster.' } });

    expect(estimate).toMatchObject({ seconds: 90, at_most: { subtasks: 8, tokens: estimate.tokens * 2 } });
    expect(serial.estimate.seconds).toBe(120);
    expect(untranslated.subtasks.map(({ runs }: any) => runs)).toEqual(['yes', 'yes', 'yes', 'no', 'maybe']);
    expect([muster.model.requests, (await muster.get('/workflows?origin=own')).items.length]).toEqual([
      [],
      1,
    ]);

    await muster.put('/workflows/notes', example('release-notes'));
    const { id, open_escalations } = await muster.run({ workflow: 'notes', inputs });
    await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'approve' });
    const shapeOf = ({ id, kind, agent, depends_on, group }: any) => ({ id, kind, agent, depends_on, group });
    expect((await muster.finished(id)).subtasks.map(shapeOf)).toEqual(subtasks.map(shapeOf));
  });

  it("saves a finished task's plan, whose text stays text and whose quotes stay quotes", async () => {
    const trap = 'Keep {{ inputs.x }}, \\{{ y }} and {{{{ item | z }}: # all';
    const muster = await startWith({
      subtasks: [
        step('each', [], { for_each: ['a', 'b'], instructions: '{{ item }}' }),
        step('never', ['each'], { when: false }),
        step('sum', ['never'], { instructions: '{{ inputs.x }} {{ subtasks.each.output }}' }),
      ],
    });
    const byPlan = await muster.run(
      planned([step('a', [], { instructions: trap, cache: true, max_attempts: 1 }), step('b', ['a'])], {
        goal: trap,
      }),
    );
    const byWorkflow = await muster.start({ x: trap });
    const paused = await muster.post('/tasks', planned([step('a')], { paused: true }));

    const saved = await muster.post('/workflows/plan/save', { task_id: byPlan.id });
    const flat = await muster.post('/workflows/flat/save', { task_id: byWorkflow.id });

    expect(saved).toMatchObject({
      inputs: [],
      subtasks: [{ cache: true, max_attempts: 1 }, { depends_on: ['a'] }],
    });
    expect((await muster.run({ workflow: 'plan', cache: false })).goal).toBe(trap);
    expect(muster.callsOf('a').map(instructionsOf)).toEqual([trap, `The goal: ${trap}\n\n${trap}`]);
    expect(flat.subtasks[2].instructions).toContain('{{ subtasks.each--2.output }}');
    expect((await muster.run({ workflow: 'flat' })).result.output).toBe(byWorkflow.result.output);
    expect((await muster.request('POST', '/workflows/early/save', { task_id: paused.id })).status).toBe(409);
  });
});
