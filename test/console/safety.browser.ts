import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import {
  APPROVE,
  call,
  deferred,
  planned,
  startMuster,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';
import { follow, PHONE, node, press, sees, useBrowser } from './support/browser.js';

const { open, newPage } = useBrowser();

/** Stands between the browser and the server, so that a test can cut every connection. */
async function startWire(to: string) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(new URL(to).port), '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => ((isCut = true), sockets.forEach((socket) => socket.destroy()));
  onTestFinished(() => (cut(), void server.close()));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut,
    mend: () => (isCut = false),
  };
}

it('shows a dropped connection, and then all that happened during it', async () => {
  const reply = deferred<string>();
  const muster = await startMuster(() => reply.promise);
  const wire = await startWire(muster.url);
  const { id } = await muster.post('/tasks', planned([step('a'), step('b', ['a'])]));
  const page = await open({ url: wire.url, key: muster.key }, `tasks/${id}/events`);
  await sees(page, 'subtask.started');

  wire.cut();
  await sees(page.getByRole('alert'), 'The connection is lost');
  reply.resolve('ok');
  await muster.finished(id);
  wire.mend();

  await sees(page, 'task.completed');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  const seqs = (await muster.events(id)).map(({ seq }) => String(seq)).reverse();
  expect(await page.locator('tbody td:first-child').allTextContents()).toEqual(seqs);
});

const HOSTILE = [
  '<img src=x onerror="window.ran = 1"><script>window.ran = 1</script>',
  '![pixel](http://tracker.invalid/p.png?secret=1)',
  '[script](javascript:window.ran=1) [inside](/console/access) [outside](https://example.invalid/page)',
  '**bold** and \u202Ereversed, &#x202E;escaped, \u{E0041}tagged',
].join('\n\n');

it("keeps a model's text as text on every page that shows it", async () => {
  const muster = await startMuster((request) => {
    if (request.agent === 'reviewer')
      return JSON.stringify({ verdict: 'approve', findings: [{ path: '<b>.md', message: HOSTILE }] });
    if (turnOf(request) > 0) return HOSTILE;
    return request.subtask === 'ask' ? call('escalate', { question: HOSTILE }) : write({ 'a.md': HOSTILE });
  });
  const done = await muster.run(
    planned([step('a', [], { agent: 'code', instructions: HOSTILE })], { goal: HOSTILE }),
  );
  await muster.run(planned([step('ask')]));
  const page = await open(muster, 'tasks');
  const places = ['result', 'details', 'graph?subtask=a', `executions/${subtask(done, 'a').execution_id}`];

  for (const path of [...places.map((place) => `tasks/${done.id}/${place}`), 'inbox']) {
    await page.goto(path);
    const markdown = page.locator('.markdown', { has: page.locator('strong') }).first();
    await sees(markdown, 'Image not loaded: pixel');
    expect(await markdown.innerText()).toMatch(
      /<script>window.ran = 1<\/script>[^]*⟨U\+202E⟩reversed, ⟨U\+202E⟩escaped, ⟨U\+E0041⟩tagged/,
    );
    expect(
      await markdown
        .locator('a')
        .evaluateAll((links) =>
          links.map((link) => `${link.getAttribute('href')} ${link.getAttribute('rel')}`),
        ),
    ).toEqual(['https://example.invalid/page noopener noreferrer']);
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
    expect(await page.evaluate('window.ran')).toBeUndefined();
  }
});

it('shows Markdown that would overflow or stall its parser as plain text', async () => {
  const texts = ['>'.repeat(50_000), '*a '.repeat(30_000), '['.repeat(90_000), `${'> '.repeat(900)}deep`];
  const muster = await startMuster(({ subtask }) =>
    subtask.startsWith('_') ? APPROVE : texts[Number(subtask)]!,
  );
  const { id } = await muster.run(planned(texts.map((_, index) => step(String(index)))));
  const page = await open(muster, 'tasks');

  for (const [index, text] of texts.entries()) {
    await page.goto(`tasks/${id}?subtask=${index}`);
    await sees(page.getByRole('complementary'), text.slice(-4).trim());
  }
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('A goal');
});

it('signs in once with a link, keeps no key, and comes back to the same place when a session ends', async () => {
  const muster = await startMuster(() => 'ok');
  const key = await muster.post('/keys', { name: 'Laptop', role: 'operator' });
  const { url } = (
    await muster.request('POST', '/sign-ins', undefined, { authorization: `Bearer ${key.secret}` })
  ).body;
  const [page, stranger] = [await newPage(muster), await newPage(muster)];

  await page.goto(url);
  await sees(page, 'No tasks yet');
  expect(page.url()).toBe(`${muster.url}/console/tasks`);
  await stranger.goto(url);
  await sees(stranger, 'That link has been used');

  await page.goto('agents/code');
  await sees(page, 'As saved');
  await muster.delete(`/keys/${key.id}`);
  await sees(page, 'Your session has ended');
  await page.getByLabel('Or give an API key').fill('wrong');
  await press(page, 'Sign in');
  await page.getByRole('alert').waitFor();
  await page.getByLabel('Or give an API key').fill(muster.key);
  await press(page, 'Sign in');
  await page.getByRole('heading', { name: 'code' }).waitFor();
  const stored = await page.evaluate<string[]>('Object.values(localStorage)');
  expect(stored).toEqual([expect.not.stringContaining(muster.key)]);

  await press(page, 'Sign out');
  await sees(page, 'Sign in to Muster');
  expect(
    (await muster.request('GET', '/tasks', undefined, { authorization: `Bearer ${stored[0]}` })).status,
  ).toBe(401);
});

it('offers a viewer nothing that would be refused', async () => {
  const muster = await startMuster(() => call('escalate', { question: 'Which colour?' }));
  const { id } = await muster.run(planned([step('ask')]));
  const { secret } = await muster.post('/keys', { name: 'Wall screen', role: 'viewer' });
  const page = await open({ url: muster.url, key: secret }, `tasks/${id}/subtasks?subtask=ask`);
  await sees(page, 'Transcript');

  expect(
    await page
      .getByRole('main')
      .locator('.button')
      .evaluateAll((buttons) => buttons.map((one) => one.ariaLabel)),
  ).toEqual(['Close']);
  expect(await page.getByRole('link', { name: 'Keys and audit' }).count()).toBe(0);
  for (const [section, words] of Object.entries({
    Overview: 'Model breakers',
    Learning: 'No lessons here',
    Schedules: 'No schedules',
  })) {
    await follow(page, section);
    await sees(page, words);
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
    expect(await page.getByRole('alert').allTextContents(), section).toEqual([]);
  }
});

it('says that a task or a page is not there', async () => {
  const page = await open(await startMuster(() => 'ok'), 'no/such/page');
  await sees(page, 'There is no such page');
  await page.goto('tasks/task_000000000000000000000000');
  expect(await page.getByRole('alert').textContent()).toMatch(/no task/);
});

it('can be used by keyboard alone, and remembers its theme', async () => {
  const muster = await startMuster(() => 'ok');
  await muster.run(planned([step('a')], { goal: 'Paint the fence' }));
  const page = await open(muster, 'overview', { colorScheme: 'light' });
  const focused = () =>
    page.evaluate<string>('document.activeElement.ariaLabel ?? document.activeElement.textContent');
  async function tabTo(name: string) {
    for (let presses = 0; !(await focused()).startsWith(name); presses++) {
      expect(presses, `Tab never reached ${name}`).toBeLessThan(60);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  }

  await page.keyboard.type('gt');
  await sees(page, 'Paint the fence');
  await page.keyboard.type('/fence n');
  expect(await page.getByRole('searchbox').inputValue()).toBe('fence n');
  await tabTo('Paint the fence');
  await node(page, 'a', 'completed').waitFor();
  await tabTo('completeda');
  await expect.poll(focused).toBe('Subtask a');
  await page.keyboard.press('Escape');
  await expect.poll(focused).toMatch(/^completeda/);

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await tabTo('Switch the theme');
  await page.reload();
  await sees(page, 'Paint the fence');
  expect(await background()).not.toBe(light);
});

it("has a phone's menu", async () => {
  const page = await open(await startMuster(() => 'ok'), 'tasks', PHONE);
  await press(page, 'Menu');
  await follow(page, 'Inbox');
  await sees(page, 'Nothing needs you');
  expect(await page.getByRole('navigation', { name: 'Sections' }).isVisible()).toBe(false);
});
