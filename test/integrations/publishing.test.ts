import { describe, expect, it } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { keys } from '../../shared/core/keys.js';
import {
  APPROVE,
  call,
  deferred,
  lastMessage,
  planned,
  statuses,
  step,
  subtask,
  turnOf,
} from '../support/muster.js';
import { CHECKS, SUM, TEST } from '../support/sum-project.js';
import { loseAnswer } from './support/service.js';
import { WIKI_TOKEN, wikiAt } from './support/wiki.js';
import { reportTo, startWithWiki, TEXT } from './support/with-wiki.js';

const REJECT = JSON.stringify({
  verdict: 'request_changes',
  findings: [{ path: 'output.md', message: 'No.' }],
});
const WRITES = /^(PUT|POST) /;

describe('a task that publishes', () => {
  it('saves its text, has it reviewed, and only then sends it', async () => {
    const { muster, wiki } = await startWithWiki();

    const task = await muster.run(reportTo('wiki'));

    expect(Object.keys(statuses(task))).toEqual(['a', '_validate-1', '_review-1', '_package', '_publish-1']);
    expect(JSON.stringify(muster.callsOf('_review-1')[0]!.body)).toContain('three');
    expect([...wiki.pages.values()]).toEqual([{ title: 'A goal', markdown: `${TEXT}\n` }]);
    const url = `https://wiki.example/${[...wiki.pages.keys()][0]}`;
    expect(task).toMatchObject({
      status: 'completed',
      publications: [{ to: 'wiki', status: 'completed', url }],
    });
    expect((await muster.events(task.id)).find(({ type }) => type === 'task.published').data.url).toBe(url);
  });

  it('sends nothing while the gate is shut, and cannot be made to', async () => {
    const { muster, wiki } = await startWithWiki(({ agent }) => (agent === 'reviewer' ? REJECT : TEXT));

    const task = await muster.run(reportTo('wiki'));
    const early = await muster.request('POST', `/tasks/${task.id}/publish`, { to: 'pages' });

    expect(task).toMatchObject({ status: 'blocked', package: null, publications: [{ subtask_id: null }] });
    expect([early.status, wiki.count(WRITES)]).toEqual([409, 0]);
  });

  it('keeps its package when that fails, and goes on when it is retried', async () => {
    const { muster, wiki } = await startWithWiki();
    wiki.once(WRITES, () => ({ status: 404, json: {} }));

    const failed = await muster.run(reportTo('wiki'));
    const zip = await new MusterClient({ url: muster.url, apiKey: muster.key }).downloadPackage(failed.id);
    await muster.post(`/tasks/${failed.id}/subtasks/_publish-1/retry`);

    expect(failed).toMatchObject({ status: 'failed', package: { bytes: zip.length } });
    expect(failed.publications[0].error).toContain('Share the space with the token.');
    expect((await muster.settled(failed.id)).status).toBe('completed');
    expect([wiki.pages.size, muster.callsOf('_review-1').length]).toEqual([1, 1]);
  });

  it('makes each page once, through a lost answer and a long wait, and forgets its steps when deleted', async () => {
    const { muster, wiki, titles } = await startWithWiki();
    const paused = deferred<void>();
    wiki.once(WRITES, loseAnswer);
    wiki.once(WRITES, () => (paused.resolve(), { status: 429, headers: { 'retry-after': '600' }, json: {} }));

    const { id } = await muster.post('/tasks', reportTo('pages'));
    await paused.promise;
    const waiting = await muster.until(id, (task) => subtask(task, '_publish-1').waiting_for !== null);
    muster.skip(601_000);
    await muster.restart();
    const task = await muster.settled(id);

    expect(subtask(waiting, '_publish-1').waiting_for).toContain('a wait of 600 s');
    expect([task.status, subtask(task, '_publish-1').retry_count]).toEqual(['completed', 1]);
    expect(titles()).toEqual(['one', 'two', 'three']);
    // Only the lost answer needed a look.
    expect(wiki.count(/^GET .*pages/)).toBe(1);

    await muster.delete(`/tasks/${id}`);
    muster.skip(86_400_000);
    await muster.tidy();
    expect(await muster.ports.records.query(keys.ofTask({ project: 'default', task_id: id }))).toEqual([]);
  });

  it('ends its step when its worker must go, and takes the next in another', async () => {
    const { muster, wiki, titles } = await startWithWiki();
    const restarted = deferred<void>();
    wiki.once(WRITES, (act) => (restarted.resolve(muster.restart() as never), act()));

    const { id } = await muster.post('/tasks', reportTo('pages'));
    await restarted.promise;
    const task = await muster.settled(id);

    const dispatches = (await muster.events(id)).filter(
      ({ type, data }) => type === 'subtask.queued' && data.subtask_id === '_publish-1',
    );
    expect([task.status, subtask(task, '_publish-1').retry_count, dispatches.length]).toEqual([
      'completed',
      0,
      2,
    ]);
    expect([titles(), wiki.count(/^GET .*pages/)]).toEqual([['one', 'two', 'three'], 0]);
  });

  it('shows neither a secret that the service echoes, nor a link that is not http', async () => {
    const { muster, wiki } = await startWithWiki();
    wiki.once(WRITES, (_, { headers }) => ({ status: 400, json: headers.authorization }));

    const task = await muster.run(
      reportTo('', { publish: [{ to: 'pages', options: { link: 'javascript:1' } }] }),
    );

    const events = JSON.stringify(await muster.events(task.id));
    expect(events).toContain('Bearer [secret]');
    expect(events).not.toContain(WIKI_TOKEN);
    expect(task.publications).toMatchObject([{ status: 'completed', url: null }]);
  });

  it('does so again after a rollback only if its files changed, and never from a fork', async () => {
    let text = TEXT;
    const { muster, wiki } = await startWithWiki(({ agent }) => (agent === 'reviewer' ? APPROVE : text));
    const { id } = await muster.run(planned([step('a'), step('b', ['a'])], { publish: [{ to: 'wiki' }] }));
    async function redoFrom(point: string) {
      await muster.post(`/tasks/${id}/subtasks/${point}/rollback`);
      await muster.post(`/tasks/${id}/resume`);
      return (await muster.settled(id)).publications.length;
    }

    expect([await redoFrom('_package'), await redoFrom('a'), wiki.count(WRITES)]).toEqual([1, 1, 1]);
    text = 'Other words.';
    expect([await redoFrom('a'), wiki.pages.size]).toEqual([2, 2]);

    const fork = await muster.post(`/tasks/${id}/subtasks/_publish-4/fork`, {});
    expect(await muster.settled(fork.id)).toMatchObject({ status: 'completed', publications: [] });
    expect(wiki.count(WRITES)).toBe(2);
  });

  it('takes its targets from its workflow or its plan, unless it is practice', async () => {
    const { muster, wiki } = await startWithWiki();
    await muster.put('/workflows/weekly', { subtasks: [step('a')], publish: [{ to: 'wiki' }] });
    await muster.put('/learning', { enabled: true, reflection: false });
    const count = async (request: object) => (await muster.run(request)).publications.length;

    expect(await count({ workflow: 'weekly' })).toBe(1);
    expect(await count({ goal: 'A goal', plan: { subtasks: [step('a')], publish: [{ to: 'wiki' }] } })).toBe(
      1,
    );
    expect(await count({ workflow: 'weekly', publish: [] })).toBe(0);
    const practice = await muster.run({ workflow: 'weekly', learning: { practice: true } });
    expect((await muster.request('POST', `/tasks/${practice.id}/publish`, { to: 'wiki' })).status).toBe(409);
    expect(wiki.pages.size).toBe(2);
  });
});

describe('a finished task', () => {
  it('that made only text goes through the gate before it is published, once', async () => {
    const { muster, wiki } = await startWithWiki();
    const { id } = await muster.run(planned([step('a')]));

    await muster.post(`/tasks/${id}/publish`, { to: 'wiki' });
    const task = await muster.settled(id);
    const again = await muster.post(`/tasks/${id}/publish`, { to: 'wiki' });

    expect([task.status, task.package.assurance, again.status]).toEqual([
      'completed',
      'review_only',
      'completed',
    ]);
    expect([muster.callsOf('_review-1').length, wiki.count(WRITES)]).toEqual([1, 1]);
  });

  it('whose checks ran on no work has its text checked and reviewed too', async () => {
    const { muster, wiki } = await startWithWiki();
    const { id } = await muster.run(
      planned([step('a')], { files: [TEST, { path: 'sum.mjs', content: SUM }], checks: CHECKS }),
    );

    await muster.post(`/tasks/${id}/publish`, { to: 'wiki' });

    expect(statuses(await muster.settled(id))).toMatchObject({
      '_review-2': 'completed',
      '_publish-1': 'completed',
    });
    expect([...wiki.pages.values()]).toMatchObject([{ markdown: `${TEXT}\n` }]);
  });

  it('that failed to publish takes other options in place of those', async () => {
    const { muster, wiki, titles } = await startWithWiki();
    wiki.once(WRITES, () => ({ status: 400, json: {} }));
    const { id } = await muster.run(reportTo('wiki'));

    await muster.post(`/tasks/${id}/publish`, { to: 'wiki', options: { title: 'Better' } });

    expect(await muster.settled(id)).toMatchObject({
      status: 'completed',
      publications: [{ subtask_id: '_publish-2' }],
    });
    expect(titles()).toEqual(['Better']);
  });
});

describe('an integration', () => {
  it('refuses, before anything is spent, a task or a schedule that could not use it', async () => {
    const { muster, origin } = await startWithWiki();
    await muster.put('/integrations/stale', wikiAt(origin, 'INTEGRATION_WRONG'));
    await muster.put('/integrations/unset', wikiAt(origin, 'INTEGRATION_UNSET'));
    await muster.put('/agents/finder', { role: 'publisher', prompt: 'Find.', tools: ['stale__search'] });
    const refusal = async (body: object, method = 'POST', path = '/tasks') => {
      const { status, body: problem } = await muster.request(method, path, body);
      return `${status} ${problem.detail}`;
    };

    expect(await refusal(reportTo('stale'))).toMatch(/^400 publish\[0\]: .*401\. Store a new token/);
    expect(await refusal(reportTo('unset'))).toMatch(/^400 .*muster secrets set INTEGRATION_UNSET/);
    expect(await refusal(reportTo('other'))).toMatch(/^400 publish\[0\]\.to: .*no integration "other"/);
    expect(await refusal(reportTo('', { publish: [{ to: 'wiki', options: { titel: 1 } }] }))).toMatch(
      /^400 .*options: .*titel/,
    );
    expect(await refusal(reportTo('wiki', { parameters: { package: false } }))).toMatch(
      /^400 parameters.package/,
    );
    expect(await refusal({ read: { from: 'wiki' } })).toMatch(/^400 read: .*gives no input/);
    expect(await refusal(planned([step('a', [], { agent: 'finder' })]))).toMatch(
      /^400 .*cannot use its tools/,
    );
    expect(await refusal({ cron: '@weekly', ...reportTo('stale') }, 'PUT', '/schedules/weekly')).toMatch(
      /^400 .*new token/,
    );
    expect([muster.model.requests, (await muster.get('/tasks')).items]).toEqual([[], []]);
    expect((await muster.get('/diagnostics')).items.slice(-3)).toMatchObject([
      { name: 'integration stale', status: 'failed', remedy: 'Store a new token.' },
      { name: 'integration unset', status: 'failed' },
      { name: 'integration wiki', status: 'ok', detail: 'It can see Team.' },
    ]);
  });

  it("can name no secret but its own project's, and holds no value", async () => {
    const { muster, origin, wiki } = await startWithWiki();
    const { secret } = (await muster.post('/projects', { name: 'acme' })).key;
    const put = (body: object) =>
      muster.request('PUT', '/integrations/own', body, { authorization: `Bearer ${secret}` });

    for (const name of ['INTEGRATION_WIKI', 'OPENAI_API_KEY', 'INTEGRATION_ACME__B__TOKEN', WIKI_TOKEN]) {
      const { status, body } = await put(wikiAt(origin, name));
      expect([status, body.errors[0].field, body.detail.includes(name)]).toEqual([400, 'auth.token', false]);
    }
    const own = wikiAt(origin, 'INTEGRATION_ACME__TOKEN');
    expect((await put({ ...own, settings: { space: 'team', api_key: 'x' } })).body.detail).toContain(
      'credential',
    );
    expect((await put({ ...own, url: 'https://me:word@wiki.example' })).status).toBe(400);
    expect((await put({ ...own, kind: 'wicki' })).body.detail).toMatch(/Use one of github.*wiki, pages/);
    expect((await put({ ...own, auth: { type: 'sigv4', service: 'sns', region: 'us-east-1' } })).status).toBe(
      403,
    );
    expect((await put(own)).status).toBe(200);
    expect((await muster.request('PUT', '/integrations/theirs', own)).status).toBe(400);
    expect(wiki.calls).toEqual([]);
  });

  it('gives its tools to an agent, and asks a person about a call whose answer was lost', async () => {
    const turns = [call('wiki__search', { words: 'x' }), call('pages__create', { title: 'New' })];
    const { muster, wiki } = await startWithWiki((request) => turns[turnOf(request)] ?? 'Done.');
    wiki.pages.set('old', { title: 'Old', markdown: '' });
    wiki.once(WRITES, loseAnswer);
    await muster.put('/agents/clerk', {
      role: 'publisher',
      prompt: 'File.',
      tools: ['wiki__*', 'pages__create'],
    });

    const task = await muster.run(planned([step('a', [], { agent: 'clerk' })]));

    expect(lastMessage(muster.callsOf('a')[1])).toContain('Old');
    expect(task.open_escalations).toMatchObject([{ kind: 'unknown_outcome' }]);
    expect(wiki.count(WRITES)).toBe(1);
  });
});
