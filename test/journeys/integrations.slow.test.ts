import { describe, expect, it } from 'vitest';
import { secretPrefixOf } from '../../shared/integrations/secrets.js';
import { aFolder } from '../clients/repository.js';
import { aUser } from '../clients/user.js';
import { aGitHub, GITHUB_TOKEN, isForGitHub } from '../integrations/support/github.js';
import { aWiki, WIKI_TOKEN, wikiAt } from '../integrations/support/wiki.js';
import { APPROVE, call, deferred, hang, planned, step, turnOf, write } from '../support/muster.js';
import { BROKEN, SUM, TEST } from '../support/sum-project.js';
import { RECOVERY, startJourney } from './support/journey.js';

describe("a user's own adapter", () => {
  it('is checked, gives an agent its tool, and publishes one page though its worker dies', async () => {
    const wiki = aWiki();
    const muster = await startJourney((request) => {
      if (request.path.startsWith('/wiki/')) return wiki.serve(request);
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? call('wiki__search', { words: 'plums' }) : '# Plums';
    });
    const secret = `${secretPrefixOf(muster.project)}WIKI`;
    await muster.put('/integrations/wiki', wikiAt(muster.host.modelOrigin, secret));
    expect((await muster.get('/integrations/wiki/check')).remedy).toContain(`muster secrets set ${secret}`);
    await muster.host.storeSecret(secret, WIKI_TOKEN);
    expect((await muster.get('/integrations/wiki/check')).detail).toBe('It can see Team.');
    await muster.put('/agents/clerk', { role: 'publisher', prompt: 'Write.', tools: ['wiki__search'] });
    const written = deferred<void>();
    wiki.once(/^PUT/, async (act, request) => {
      const reply = act();
      written.resolve();
      await hang(request);
      return reply;
    });

    const { id } = await muster.post(
      '/tasks',
      planned([step('a', [], { agent: 'clerk' })], { publish: [{ to: 'wiki' }] }),
    );
    await written.promise;
    muster.expectFaults(/PublisherFunction failed: It was killed/);
    await muster.host.killWorkers('publisher');
    const status = async () => (await muster.host.sweep(), (await muster.get(`/tasks/${id}`)).status);
    await expect.poll(status, RECOVERY).toBe('completed');

    expect([...wiki.pages.values()]).toEqual([{ title: 'A goal', markdown: '# Plums\n' }]);
    expect([wiki.count(/q=plums/), wiki.count(/^PUT/)]).toEqual([1, 2]);
    expect((await muster.get(`/tasks/${id}`)).publications[0].url).toContain('https://wiki.example/');
  }, 180_000);
});

describe('an issue on GitHub', () => {
  it('becomes a checked pull request, from the command line', async () => {
    const remote = aFolder({ 'sum.mjs': BROKEN, [TEST.path]: TEST.content }).commit();
    const github = aGitHub(remote.root);
    github.issues.set('12', { title: 'sum subtracts', body: 'It should add.', comments: ['Still so.'] });
    const muster = await startJourney((request) => {
      if (isForGitHub(request)) return github.serve(request);
      if (request.agent === 'planner')
        return JSON.stringify({ subtasks: [step('a', [], { agent: 'code' })] });
      if (request.agent === 'reviewer') return APPROVE;
      return turnOf(request) === 0 ? write({ 'sum.mjs': SUM }) : 'Fixed it.';
    });
    const secret = `${secretPrefixOf(muster.project)}GITHUB`;
    await muster.host.storeSecret(secret, GITHUB_TOKEN);
    const user = await aUser();
    const run = (...args: string[]) =>
      user.muster(args, { MUSTER_URL: muster.host.url, MUSTER_API_KEY: muster.key });
    github.once(/^POST .*\/pulls/, () => ({
      status: 422,
      json: { message: 'Draft pull requests are not supported' },
    }));

    const added = await run(
      'integrations',
      'add',
      'github',
      '--url',
      `${muster.host.modelOrigin}/api/v3`,
      '--token',
      secret,
    );
    const first = await run(
      'run',
      '--read',
      'github:issue=acme/shop#12',
      '--check',
      'node --test',
      '--publish',
      'github:draft=true',
    );
    const [{ id }] = (await muster.get('/tasks')).items;
    const second = await run('publish', id, 'github');

    expect(added.stderr).toContain('GitHub accepts the token');
    expect([first.code, first.stderr]).toEqual([
      1,
      expect.stringMatching(/without draft.*Saved the package/s),
    ]);
    expect([second.code, second.stderr]).toEqual([
      0,
      expect.stringContaining(`Published to github: ${github.pulls[0]?.html_url}`),
    ]);
    expect(JSON.stringify(muster.callsOf('a')[0]!.body)).toContain('> Still so.');
    expect(github.pulls).toMatchObject([
      { body: expect.stringMatching(/^For acme\/shop#12.*node --test ` passed \(1 passed/s) },
    ]);
    expect(`${remote.git('show', `${github.pulls[0].head}:sum.mjs`)}\n`).toBe(SUM);
  }, 180_000);
});
