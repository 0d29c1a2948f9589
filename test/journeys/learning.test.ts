import { describe, expect, it } from 'vitest';
import { call, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

const NOTE = 'Invoices are in euros.';
const REFLECTION = 'List every invoice before its total.';
const SOON = { timeout: 60_000, interval: 50 };

describe('a project that learns', () => {
  it("gives a second task what the first one's note and ratings taught, until that task is deleted", async () => {
    const muster = await startJourney((request) => {
      if (request.subtask === 'reflect')
        return JSON.stringify({ lessons: [{ agent: 'analysis', text: REFLECTION }] });
      return request.subtask === 'first' && turnOf(request) === 0
        ? call('remember', { note: NOTE })
        : 'Done.';
    });
    const lessons = async (): Promise<any[]> => (await muster.get('/lessons')).items;
    await muster.put('/learning', { enabled: true, budget: { max_tokens: 50_000 } });

    const first = await muster.run(planned([step('first')], { goal: 'Add up the invoices' }));
    const colleague = muster.as((await muster.post('/keys', { name: 'Ada', role: 'operator' })).secret);
    await colleague.post(`/tasks/${first.id}/rate`, { score: 2, comment: 'Round to whole cents.' });
    await muster.post(`/tasks/${first.id}/rate`, { score: 2 });
    await expect.poll(lessons, SOON).toHaveLength(3);
    const second = await muster.run(planned([step('second')], { goal: 'Check an invoice' }));

    const [before, after] = ['first', 'second'].map((id) => muster.callsOf(id)[0]!.body.messages);
    const ids = (await lessons()).map(({ id }) => id);
    const { steps } = await muster.get(`/tasks/${second.id}/executions/${second.subtasks[0].execution_id}`);
    expect(after[0]).toEqual(before[0]);
    for (const text of [NOTE, REFLECTION, 'Round to whole cents.']) expect(after[1].content).toContain(text);
    expect(steps[0].lessons.toSorted()).toEqual(ids.toSorted());
    expect((await muster.get('/memory/analysis')).markdown).toMatch(new RegExp(`${NOTE}.*${first.id}`));
    await expect
      .poll(async () => (await muster.get(`/lessons/${ids[0]}`)).used_by, SOON)
      .toEqual([second.id]);
    await expect.poll(async () => (await muster.get('/learning')).spent.tokens, SOON).toBe(15);

    // A rating that is replaced takes its lesson with it.
    await colleague.post(`/tasks/${first.id}/rate`, { score: 4 });
    await expect.poll(lessons, SOON).toHaveLength(2);
    const own = await muster.post('/lessons', { text: 'Answer in English.' });
    await muster.delete(`/tasks/${first.id}`);
    expect(await lessons()).toEqual([own]);
  });
});
