/** Stores one of every kind of thing, through the API. When Muster learns to store another, add it here. */
import { expect } from 'vitest';
import { MusterClient } from '../../../clients/sdk/index.js';
import { apiOf, type Api } from '../../support/api.js';
import type { ModelServer } from '../../support/model-server.js';
import { planned, step, turnOf } from '../../support/muster.js';
import { runClockFrom } from './clock.js';
import { storeJournals } from './journals.js';
import { storeRuns, type RunInHand } from './runs.js';
import type { Stage } from './stages.js';

/** A closed port of this machine. */
export const NOWHERE = 'http://127.0.0.1:1/';
const RUNNER = { name: 'laptop', programs: [], labels: ['db'], slots: 1, runs: [] };

/** A snapshot is due after 500 events. */
const PAUSES = 250;
const DAY_MS = 86_400_000;
const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { double } from './double.mjs';
test('doubles', () => assert.equal(double(2), 4));
`;
const CHECKED = {
  files: [{ path: 'double.test.mjs', content: TEST }],
  checks: [{ name: 'tests', command: ['node', '--test'] }],
};

const WORKFLOW = {
  inputs: { topics: { type: 'list' } },
  subtasks: [
    step('each', [], { for_each: 'inputs.topics', instructions: 'On {{ item }}.' }),
    step('never', [], { when: 'size(inputs.topics) > 9' }),
    { id: 'sign', approval: 'Go on?', depends_on: ['each'] },
    step('last', ['sign']),
  ],
};

/** Ids by what each task shows, and the secrets of keys that exist nowhere else. */
export interface Cast {
  readonly tasks: Record<string, string>;
  readonly keys: Record<'viewer' | 'revoked' | 'other' | 'session', string>;
  readonly run: RunInHand;
  /** The address of the page in the cache. */
  readonly page: string;
}

async function run(api: Api, status: string, request: object): Promise<string> {
  const task = await api.run(request);
  expect(task, JSON.stringify(task)).toMatchObject({ status });
  return task.id;
}

/** What only the janitor writes. It comes first, since the other tasks must be too young to be archived. */
async function storeOldTasks(stage: Stage, api: Api) {
  const archived = await run(api, 'completed', planned([step('old'), step('older')]));
  const erased = await run(api, 'completed', planned([step('gone')]));
  await api.delete(`/tasks/${erased}`);
  await api.put('/project/retention', { archive_after_days: 1, delete_after_days: 365 });
  runClockFrom(Date.now() + 2 * DAY_MS);
  await stage.sweep();
  await stage.tidy();
  return { archived, erased };
}

async function storeLongLedger(api: Api): Promise<string> {
  const gate = { id: 'sign', approval: 'Go on?' };
  await api.put('/workflows/wait', { subtasks: [gate, step('after', ['sign'])] });
  const id = await run(api, 'blocked', { workflow: 'wait' });
  for (let count = 0; count < PAUSES; count++)
    for (const action of ['pause', 'resume']) await api.post(`/tasks/${id}/${action}`);
  return id;
}

async function storeSettings(api: Api): Promise<void> {
  await api.put('/budget', { period: 'month', max_usd: 500 });
  await api.put('/cache', { responses: { enabled: true, max_entries: 500 }, pages: { enabled: true } });
  await api.put('/learning', { enabled: true, advice_tokens: 500 });
  for (const text of ['Be brief.', 'Be very brief.']) {
    await api.put('/templates/style', { text });
    await api.put('/agents/own', { role: 'analysis', prompt: text, skills: ['juggling'] });
    await api.put('/workflows/survey', { ...WORKFLOW, description: text });
    await api.post('/experience/lessons', { agent: 'code', text });
  }
  await api.put('/skills/juggling', { pinned: 'own' });
  await api.post('/lessons', { text: 'Prefer small functions.', pinned: true });
  await api.put('/context/house', { value: 'Green.' });
  await api.put('/mcp-servers/tracker', { url: 'https://mcp.example/mcp' });
  await api.put('/integrations/shelf', { kind: 'shelf' });
  await api.put('/schedules/yearly', {
    cron: '0 0 1 7 *',
    time_zone: 'Europe/Paris',
    ...planned([step('due')]),
  });
  await api.put('/schedules/on-news', { on: { types: ['outside.news'] }, ...planned([step('news')]) });
  for (const [base, target] of [
    ['/webhooks', { url: NOWHERE }],
    ['/notifications', { slack_secret: 'INTEGRATION_UNSET' }],
  ] as const) {
    const { id } = await api.post(base, { ...target, events: ['task.failed'] });
    await api.post(`${base}/${id}/test`);
    if (base === '/webhooks') await api.post(`${base}/${id}/rotate`);
  }
}

async function storeKeys(stage: Stage, api: Api): Promise<Cast['keys']> {
  const viewer = await api.post('/keys', { name: 'Viewer', role: 'viewer', requests_per_minute: 100 });
  await apiOf(stage, viewer.secret).get('/tasks');
  const revoked = await api.post('/keys', { name: 'Revoked', role: 'operator' });
  await api.delete(`/keys/${revoked.id}`);
  const code = new URL((await api.post('/sign-ins')).url).hash.split('=')[1]!;
  const session = await apiOf(stage, code).post('/sessions');
  const other = (await api.post('/projects', { name: 'other' })).key;
  await run(apiOf(stage, other.secret), 'completed', planned([step('theirs')]));
  return { viewer: viewer.secret, revoked: revoked.secret, other: other.secret, session: session.secret };
}

async function storeFinishedTasks(stage: Stage, api: Api) {
  // Large enough for a file of its own in a data folder.
  const big = Buffer.from('A line of notes.\n'.repeat(9_000));
  const { indexes } = await new MusterClient({ url: stage.url, apiKey: stage.key }).uploadSource([
    { path: 'notes.txt', bytes: big.length, read: () => big },
    { path: 'double.test.mjs', bytes: TEST.length, read: () => Buffer.from(TEST) },
  ]);
  const packaged = await run(api, 'completed', {
    goal: 'Write double()',
    checks: CHECKED.checks,
    source: { indexes },
    publish: [{ to: 'shelf' }],
  });
  await api.post(`/tasks/${packaged}/rate`, { score: 4, comment: 'Name the argument better.' });
  await api.put(`/tasks/${packaged}/context/note`, { value: 'Kept with the task.' });

  const cacheable = planned([step('cached', [], { agent: 'own', cache: true })]);
  const cached = await run(api, 'completed', cacheable);
  const team = await run(api, 'completed', planned([step('lead'), step('follow', ['lead'])]));
  const failed = await run(
    api,
    'failed',
    planned([step('fine'), step('fail', ['fine'], { max_attempts: 1 })]),
  );
  const cancelled = (await api.post('/tasks', planned([step('unwanted')], { paused: true }))).id;
  await api.post(`/tasks/${cancelled}/cancel`);
  const deleted = await run(api, 'completed', planned([step('doomed')]));
  await api.delete(`/tasks/${deleted}`);
  await api.post('/schedules/yearly/fire');
  const firing = async () => (await api.get('/schedules/yearly')).firings[0]?.task_id;
  await expect.poll(firing).toBeTruthy();
  const scheduled = (await api.finished(await firing())).id;
  return { packaged, cached, team, failed, cancelled, deleted, scheduled };
}

async function storeUnfinishedTasks(api: Api, model: ModelServer, team: string) {
  const paused = (await api.post('/tasks', planned([step('one'), step('two', ['one'])], { paused: true })))
    .id;
  await api.post(`/tasks/${paused}/step`);
  await api.until(paused, ({ subtasks }) => subtasks[0].status === 'completed');
  await api.post(`/tasks/${paused}/chat`, { text: 'How is it going?' });
  await api.get(`/tasks/${paused}/chat/1?wait=20`);
  const forked = (await api.post(`/tasks/${team}/subtasks/lead/fork`, { paused: true })).id;
  const escalated = await run(api, 'blocked', planned([step('ask')]));
  const broke = await run(api, 'blocked', planned([step('dear')], { budget: { max_tokens: 1 } }));
  const approving = await run(api, 'blocked', { workflow: 'survey', inputs: { topics: ['tea', 'rain'] } });

  await api.post('/runners/poll', { ...RUNNER, slots: 0 });
  const flight = step('flight', [], { agent: 'code', claims: ['double.mjs'] });
  const flying = (
    await api.post('/tasks', planned([flight], { ...CHECKED, parameters: { repository: 'shop' } }))
  ).id;
  await expect.poll(() => model.requests.some((call) => call.task === flying && turnOf(call) > 0)).toBe(true);
  const queued = (await api.post('/tasks', planned([step('next')]))).id;
  return { paused, forked, escalated, broke, approving, flying, queued };
}

export async function storeEverything(stage: Stage, model: ModelServer): Promise<Cast> {
  const api = apiOf(stage, stage.key);
  const old = await storeOldTasks(stage, api);
  const long = await storeLongLedger(api);
  await storeSettings(api);
  const keys = await storeKeys(stage, api);
  const finished = await storeFinishedTasks(stage, api);
  const { tasks: journaled, page } = await storeJournals(api, new URL(model.url).origin);
  const { tasks: lent, run } = await storeRuns(stage);
  const unfinished = await storeUnfinishedTasks(api, model, finished.team);
  return { tasks: { ...old, long, ...finished, ...journaled, ...lent, ...unfinished }, keys, run, page };
}
