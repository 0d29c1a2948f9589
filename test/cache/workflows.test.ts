import { describe, expect, it } from 'vitest';
import { instructionsOf } from '../workflows/support.js';
import { author, cacheOf, startCaching } from './support.js';

const GUIDE = `
goal: 'A guide for {{ inputs.reader }}, ordered by {{ inputs.customer }}'
inputs: { topics: { type: list }, reader: {}, customer: {} }
subtasks:
  - { id: note, cache: true, agent: analysis, for_each: inputs.topics, instructions: 'Explain {{ item }}.' }
  - { id: tone, cache: true, agent: analysis, instructions: 'A tone for {{ inputs.reader }}.' }
  - { id: never, agent: analysis, instructions: Skipped., when: 'inputs.reader == "nobody"' }
  - { id: write, cache: true, agent: code, depends_on: [note], instructions: 'Use {{ subtasks.tone.output }}' }`;

describe('a cached workflow', () => {
  it('makes no model call when unchanged, and reruns only what depends on a changed input', async () => {
    const muster = await startCaching((request) =>
      request.agent === 'analysis' ? instructionsOf(request) : author(request),
    );
    await muster.put('/workflows/guide', GUIDE);
    const inputs = { topics: ['ants', 'bees'], reader: 'children', customer: 'Ada' };
    const callersWith = (change: object) =>
      muster.callers({ workflow: 'guide', inputs: { ...inputs, ...change } });

    expect(await callersWith({})).toEqual(['_review-1', 'note--1', 'note--2', 'tone', 'write']);
    expect(await callersWith({})).toEqual([]);
    expect(await callersWith({ topics: ['ants', 'cats', 'bees'] })).toEqual(['note--2', 'write']);
    expect(await callersWith({ customer: 'Grace' })).toEqual(['_review-1']);
    expect(await callersWith({ reader: 'adults' })).toEqual(['_review-1', 'tone', 'write']);
    expect(JSON.stringify(muster.callsOf('tone').map(({ body }) => body))).not.toContain('Ada');
  });

  it('keeps apart the answers of steps that ask the same', async () => {
    let calls = 0;
    const muster = await startCaching(() => `Answer ${++calls}.`);
    const cached = { cache: true, agent: 'analysis' };
    await muster.put('/workflows/vote', {
      subtasks: [
        { ...cached, id: 'vote', for_each: [1, 2, 3], instructions: 'Vote.' },
        { ...cached, id: 'count', depends_on: ['vote'], instructions: 'Count.' },
      ],
    });

    await muster.run({ workflow: 'vote' });

    expect(await muster.callers({ workflow: 'vote' })).toEqual([]);
    expect(calls).toBe(4);
  });

  it('drops an output that a later rule could not use, or that a person rejected at an approval', async () => {
    const muster = await startCaching(() => 'No JSON here.');
    const list = { id: 'list', cache: true, agent: 'analysis', instructions: 'List them.' };
    const each = {
      id: 'each',
      agent: 'analysis',
      for_each: 'json(subtasks.list.output)',
      instructions: 'Do it.',
    };
    await muster.put('/workflows/fan', { subtasks: [list, each] });
    await muster.put('/workflows/ask', {
      subtasks: [list, { id: 'ok', approval: 'Good?', depends_on: ['list'] }],
    });
    const entries = async () => (await cacheOf(muster, 'subtasks')).entries;

    expect((await muster.run({ workflow: 'fan' })).status).toBe('failed');
    await expect.poll(entries).toBe(0);
    const asking = await muster.run({ workflow: 'ask' });
    expect(await entries()).toBe(1);
    await muster.post(`/escalations/${asking.open_escalations[0].id}/resolve`, { answer: 'No.' });

    expect(await entries()).toBe(0);
  });
});
