import { describe, expect, it } from 'vitest';
import { planned, step } from '../support/muster.js';
import { startJourney, type Journey } from './support/journey.js';

const VERSIONS = '/experience/versions';
const UNITS = 'Name the units.';

/** The model repeats its prompt, so a task's output shows what its agent was told. */
async function aLearner() {
  const muster = await startJourney(({ body }) => body.messages.at(-1).content);
  await muster.put('/learning', { enabled: true });
  return muster;
}

const practise = (muster: Journey, experience: number | null) =>
  muster.run(planned([step('a')], { learning: { practice: true, experience } }));

const proposal = (text: string, more: object = {}) => ({
  base: null,
  parent: null,
  agent: 'analysis',
  changes: [{ action: 'add', text }],
  taught_by: { problem: 'taught', task_ids: ['task_1'] },
  ...more,
});

const resultsOf = (before: any, after: any, passes: boolean[], problem = 'held') => ({
  results: [
    {
      problem,
      before: [{ task_id: before.id, passed: passes[0] }],
      after: [{ task_id: after.id, passed: passes[1] }],
    },
  ],
});

async function refusal(muster: Journey, method: string, path: string, body?: object) {
  const response = await muster.request(method, path, body);
  return `${response.status} ${response.body.detail}`;
}

describe('the library of experience', () => {
  it('adopts only what did no worse than the version in use, gives it to later tasks, and rolls back', async () => {
    const muster = await aLearner();
    const told = async () => (await muster.run(planned([step('a')]))).result.output;
    for (const text of [UNITS, 'Guess.', 'Be late.']) await muster.post(VERSIONS, proposal(text));
    const tasks = [];
    for (const pin of [null, 1, 2, 3]) tasks.push(await practise(muster, pin));
    const [none, good, bad, late] = tasks;
    expect([none, good].map(({ result }) => result.output.includes(UNITS))).toEqual([false, true]);
    expect(await told()).not.toContain(UNITS);
    const adopting = (version: number) => refusal(muster, 'POST', `${VERSIONS}/${version}/adopt`);
    const trying = (version: number, body: object) =>
      refusal(muster, 'PUT', `${VERSIONS}/${version}/trial`, body);

    expect(await adopting(1)).toMatch(/^409 .*no held-out results/);
    expect(await trying(1, resultsOf(none, bad, [false, true]))).toMatch(/^400 .*that was given version 1/);
    expect(await trying(1, resultsOf(none, good, [false, true], 'taught'))).toMatch(
      /^400 .*taught one of its/,
    );
    await muster.put(`${VERSIONS}/2/trial`, resultsOf(none, bad, [true, false]));
    expect(await adopting(2)).toMatch(/^409 .*0 passed against 1, of 1/);
    expect(await trying(2, resultsOf(none, bad, [false, true]))).toMatch(/^409 .*its results stand/);

    await muster.put(`${VERSIONS}/1/trial`, resultsOf(none, good, [true, true]));
    await muster.put(`${VERSIONS}/3/trial`, resultsOf(none, late, [false, true]));
    await muster.post(`${VERSIONS}/1/adopt`);
    expect(await adopting(3)).toMatch(/^409 .*now uses version 1/);
    expect(await told()).toContain(UNITS);
    expect((await muster.get(VERSIONS)).items).toMatchObject([
      { version: 3, adopted: false },
      { version: 2, adopted: false, trial: { before: 1, after: 0, worse: 1 } },
      { version: 1, adopted: true, lesson_count: 1 },
    ]);

    expect(await muster.post(`${VERSIONS}/1/rollback`)).toEqual({ adopted: null });
    expect(await told()).not.toContain(UNITS);
    expect((await muster.owner.get(VERSIONS)).items).toEqual([]);
  });

  it("makes a version of each of a person's changes, once, and spares what is pinned", async () => {
    const muster = await aLearner();
    const add = () =>
      muster.request(
        'POST',
        '/experience/lessons',
        { agent: 'analysis', text: UNITS },
        { 'idempotency-key': 'k' },
      );
    await add();
    expect((await add()).body).toMatchObject({ version: 1, adopted: true, lessons: [{ id: 'e1-1' }] });
    await muster.put('/experience/lessons/e1-1', { pinned: true, text: 'Give units.', if_version: 1 });

    expect(await refusal(muster, 'DELETE', '/experience/lessons/e1-1?if_version=1')).toMatch(/^409 /);
    const dropping = proposal('', { base: 2, parent: 2, changes: [{ action: 'drop', ids: ['e1-1'] }] });
    expect(await refusal(muster, 'POST', VERSIONS, dropping)).toMatch(/^400 .*is pinned/);
    expect((await muster.get(`${VERSIONS}/2/diff`)).items).toMatchObject([
      { before: { text: UNITS, pinned: false }, after: { text: 'Give units.', pinned: true } },
    ]);
    expect(await muster.delete('/experience/lessons/e1-1')).toMatchObject({ version: 3, lessons: [] });

    expect(await refusal(muster, 'DELETE', `${VERSIONS}/3`)).toMatch(/^409 .*is in use/);
    await muster.post(`${VERSIONS}/3/rollback`, { to: 1 });
    await muster.delete(`${VERSIONS}/3`);
    expect((await muster.get('/experience')).adopted.version).toBe(1);
    const pinning = planned([step('a')], { learning: { experience: 3 } });
    expect(await refusal(muster, 'POST', '/tasks', pinning)).toMatch(/^400 learning.experience/);
    expect((await muster.post(VERSIONS, proposal('Again.'))).version).toBe(4);
  });
});
