import { expect, it } from 'vitest';
import { APPROVE, planned, step, turnOf, write } from '../support/muster.js';
import { startJourney } from './support/journey.js';

it('serves the console, with no key, and all that its page names', async () => {
  const { host } = await startJourney(() => 'ok');
  const pages = [];
  for (const path of ['/console', '/console/', '/console/tasks/a.b/graph', '/console/..%2fpackage.json'])
    pages.push(await fetch(host.url + path));
  const [html = '', ...others] = await Promise.all(pages.map((page) => page.text()));

  expect(others).toEqual([html, html, html]);
  expect(pages[0]!.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  const named = [...html.matchAll(/(?:src|href)="(.*?)"/g)].map(([, path]) => path!);
  const style = await (await fetch(host.url + named.find((path) => path.endsWith('.css')))).text();
  const font = await fetch(host.url + /url\((.*?woff2)\)/.exec(style)![1]);
  expect(new TextDecoder().decode((await font.arrayBuffer()).slice(0, 4))).toBe('wOF2');
  const script = await fetch(host.url + named.find((path) => path.endsWith('.js')));
  expect(Object.fromEntries(script.headers)).toMatchObject({
    'content-encoding': 'gzip',
    'cache-control': expect.stringContaining('immutable'),
  });
  expect(await script.text()).toContain('Sign in to Muster');
  expect((await fetch(`${host.url}/console/assets/of-an-older-release.js`)).status).toBe(404);
});

it("gives a task's changes, diffs and evidence, and finds it by its words", async () => {
  const journey = await startJourney((request) => {
    if (request.subtask === '_review-1')
      return JSON.stringify({
        verdict: 'request_changes',
        findings: [{ path: 'a.md', message: 'Too short.' }],
      });
    if (request.agent === 'reviewer') return APPROVE;
    if (turnOf(request) > 0) return 'Done.';
    return write(request.subtask === 'edit' ? { 'a.md': 'one\n2\n' } : { 'new.md': 'More.\n' });
  });
  const files = [
    { path: 'a.md', content: 'one\ntwo\n' },
    { path: 'same.md', content: 'Same.' },
  ];
  const task = await journey.run(
    planned([step('edit', [], { agent: 'code' })], { goal: 'Number the Lines', files }),
  );
  const read = (path: string) => journey.get(`/tasks/${task.id}/${path}`);

  expect(await read('changes')).toMatchObject({
    subtask_id: '_package',
    unchanged: 1,
    items: [
      { path: 'a.md', change: 'modified' },
      { path: 'new.md', change: 'added', bytes: 6 },
    ],
  });
  expect((await read('changes?subtask_id=edit')).items).toHaveLength(1);
  expect((await read('change?path=a.md')).diff).toBe('@@ -1,2 +1,2 @@\n one\n-two\n+2');
  expect((await read('change?path=new.md')).diff).toBe('@@ -0,0 +1,1 @@\n+More.');
  expect((await journey.request('GET', `/tasks/${task.id}/change?path=same.md`)).status).toBe(404);
  expect(await read('evidence')).toMatchObject({
    rounds: [
      { review: { findings: [{ message: 'Too short.' }] } },
      { verified: true, review: { verdict: 'approve' } },
    ],
    package: { sha256: task.result.package_sha256, assurance: 'review_only' },
  });
  expect(task.event_count).toBe((await read('events')).items.length);
  const found = async (query: string) => (await journey.get(`/tasks?${query}`)).items.length;
  expect([
    await found('search=lines+NUMBER'),
    await found('search=lines+other'),
    await found('practice=true'),
  ]).toEqual([1, 0, 0]);
});
