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
import { CHECKS, SUM, TEST } from '../support/sum-project.js';

const delegate = (agent: string) => call('delegate', { agent, instructions: 'Go.' });

/** Each agent makes its moves in turn, and then answers with the last thing that it was told. */
const startWith = (moves: Record<string, any[]>, environment?: Record<string, string>) =>
  startMuster(
    (request) =>
      request.agent === 'reviewer'
        ? APPROVE
        : (moves[request.agent]?.[turnOf(request)] ?? lastMessage(request)),
    environment,
  );

const LEAD = { role: 'code', prompt: 'Lead.', tools: ['write_file', 'delegate'] };

describe('an agent cannot get round its bounds', () => {
  it('by having a child write what it may not', async () => {
    const muster = await startWith({ lead: [delegate('code')], code: [write({ [TEST.path]: '' })] });
    await muster.put('/agents/lead', { ...LEAD, may_write: 'all_but_tests' });

    await muster.run(planned([step('a', [], { agent: 'lead' })]));

    expect(lastMessage(muster.callsOf('_delegate-1')[1])).toContain('belongs to the tests');
  });

  it('by having a child look at what it is blind to', async () => {
    const muster = await startWith({ lead: [delegate('analysis')] });
    await muster.put('/agents/lead', { ...LEAD, blind: true });

    const task = await muster.run(planned([step('a', [], { agent: 'lead' })]));

    expect([task.subtasks.length, task.result.output]).toEqual([
      1,
      expect.stringContaining('cannot turn to'),
    ]);
  });

  it('through a child that declines to an agent outside its delegates', async () => {
    const muster = await startWith({
      lead: [delegate('research')],
      research: [call('decline', { reason: 'It needs code.', skill: 'code' })],
    });
    await muster.put('/agents/lead', { ...LEAD, delegates: ['research'] });

    const task = await muster.run(planned([step('a', [], { agent: 'lead' })]));

    expect([task.status, subtask(task, '_delegate-1').agent]).toEqual(['blocked', 'research']);
  });

  it('of dollars, by delegating to a model with no price', async () => {
    const muster = await startWith(
      { analysis: [delegate('research')] },
      { MODEL_DEFAULT: 'gpt-4o-mini', MODEL_RESEARCH: 'unheard-of' },
    );

    const task = await muster.run(planned([step('a')], { budget: { max_usd: 1 } }));

    expect(task.result.output).toMatch(/"_delegate-1" failed.*price/);
    expect(muster.callsOf('_delegate-1')).toEqual([]);
  });
});

describe('a feature that its agent declines', () => {
  it('still owes a test, although one that keeps behaviour writes it', async () => {
    const muster = await startWith({
      code: [call('decline', { reason: 'Not for me.', skill: 'refactoring' })],
      refactor: [write({ 'sum.mjs': `${SUM}export const double = (a) => a * 2;\n` })],
    });
    const files = [TEST, { path: 'sum.mjs', content: SUM }];

    const task = await muster.run(planned([step('a', [], { agent: 'code' })], { files, checks: CHECKS }));

    expect(task.result.assurance).toBe('review_only');
  });

  it('goes to no agent that only writes prose, unless that skill is named', async () => {
    const muster = await startWith({
      code: [call('decline', { reason: 'Not for me.' })],
      tester: [call('decline', { reason: 'Nor me.' })],
    });

    const task = await muster.run(planned([step('a', [], { agent: 'code' })]));

    expect([task.status, subtask(task, 'a').agent]).toEqual(['blocked', 'tester']);
  });
});

describe('files that the gate sends back', () => {
  it('go to an author that can write, and not to one that only delegated', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer')
        return request.subtask === '_review-1' ? '{"verdict": "request_changes"}' : APPROVE;
      if (turnOf(request) > 0) return 'Done.';
      return request.subtask === 'b' ? delegate('code') : write({ 'a.md': request.subtask });
    });

    const task = await muster.run(planned([step('a', [], { agent: 'code' }), step('b', ['a'])]));

    expect(subtask(task, '_mend-1').agent).toBe('code');
  });

  it('are mended by a child within the permissions of the agent above it', async () => {
    const muster = await startMuster((request) => {
      if (request.agent === 'reviewer')
        return request.subtask === '_review-1' ? '{"verdict": "request_changes"}' : APPROVE;
      if (turnOf(request) > 0) return 'Done.';
      return request.agent === 'lead' ? delegate('code') : write({ 'a.md': request.subtask, 'b.md': 'B' });
    });
    const permissions = [{ effect: 'deny', read: ['shut.md'], write: ['b.md'] }];
    await muster.put('/agents/lead', { ...LEAD, permissions });
    const files = [{ path: 'shut.md', content: 'Secret' }];

    const task = await muster.run(planned([step('a', [], { agent: 'lead' })], { files }));

    expect((await download(task)).files).toEqual({ 'a.md': '_mend-1', 'shut.md': 'Secret' });
    expect(JSON.stringify(muster.callsOf('_mend-1').map(({ body }) => body))).not.toContain('Secret');
  });
});
