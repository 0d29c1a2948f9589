/** That a page shows the task as it is, and offers only what would work. */
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { APPROVE, deferred, hang, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { act, node, press, sees, useBrowser } from './support/browser.js';

const { open } = useBrowser();

const panel = (page: Page) => page.getByRole('complementary');

it('shows no part of a task as it was before the rest', async () => {
  const [reply, finished] = [deferred<string>(), deferred<void>()];
  const muster = await startMuster(() => reply.promise);
  const { id } = await muster.post('/tasks', planned([step('a')]));
  const page = await open(muster, `tasks/${id}?subtask=a`);
  await sees(panel(page), 'Running');
  // The task is slow to be read, and ends meanwhile.
  await page.route(`**/tasks/${id}`, (route) => finished.promise.then(() => route.continue()));
  const asked = page.waitForRequest(`**/tasks/${id}`);
  await muster.post(`/tasks/${id}/prioritize`, { priority: 1 });
  await asked;
  await page.evaluate(() => fetch('/health').then(() => undefined));
  reply.resolve('All done.');
  await muster.finished(id);
  finished.resolve();

  await sees(panel(page), 'All done.');
});

it('shows the released file, and not the draft that was open before', async () => {
  const [review, finished] = [deferred<string>(), deferred<void>()];
  const muster = await startMuster((request) => {
    if (request.agent === 'reviewer') return request.subtask === '_review-1' ? review.promise : APPROVE;
    return turnOf(request) > 0 ? 'ok' : write({ 'a.md': request.subtask === 'a' ? 'Draft.' : 'Final.' });
  });
  const { id } = await muster.post('/tasks', planned([step('a', [], { agent: 'code' })]));
  await expect.poll(() => muster.callsOf('_review-1')).toHaveLength(1);
  const page = await open(muster, `tasks/${id}/result`);
  await press(page, 'Show the file');
  await sees(page.locator('.viewed .markdown'), 'Draft.');
  await page.route(`**/tasks/${id}`, (route) => finished.promise.then(() => route.continue()));
  review.resolve(JSON.stringify({ verdict: 'request_changes', findings: [{ path: null, message: 'No.' }] }));
  await muster.finished(id);
  finished.resolve();

  await sees(page.locator('.viewed .markdown'), 'Final.');
});

it('keeps the filters while a subtask is open, and offers no way on for a cancelled task', async () => {
  const muster = await startMuster(hang);
  const { id } = await muster.post('/tasks', planned([step('paint'), step('mow')]));
  await muster.post(`/tasks/${id}/cancel`);
  const page = await open(muster, `tasks/${id}/subtasks?search=pai`);

  await page.getByRole('button', { name: /paint/ }).click();
  await sees(panel(page), 'Instructions');

  expect.soft(await page.getByRole('searchbox').inputValue()).toBe('pai');
  expect(
    await panel(page)
      .getByRole('button', { name: /Retry|Edit|Remove/ })
      .count(),
  ).toBe(0);
});

it("raises an agent's share, and the budget of a task that it ended", async () => {
  const muster = await startMuster(() => 'ok');
  const budget = { agents: { analysis: { max_tokens: 10 }, code: { max_tokens: 7 } } };
  const blocked = await muster.run(planned([step('a')], { budget }));
  const failed = await muster.run(
    planned([step('a')], { budget: { max_tokens: 10, on_exhausted: 'abort' } }),
  );
  const page = await open(muster, `tasks/${blocked.id}`);

  await act(page, 'Raise its share', { 'Most tokens': '100000' });
  expect((await muster.finished(blocked.id)).budget.agents).toMatchObject({
    analysis: { max_tokens: 100_000 },
    code: { max_tokens: 7 },
  });

  await page.goto(`tasks/${failed.id}?subtask=a`);
  await act(page, 'Budget', { 'Most tokens': '100000' });
  await act(page, 'Retry');
  await node(page, 'a', 'completed').waitFor();
});

it('offers a package that was released, although the task then failed', async () => {
  const muster = await startMuster((request) => {
    if (request.agent === 'reviewer') return APPROVE;
    return turnOf(request) > 0 ? 'ok' : write({ 'a.md': 'Notes.' });
  });
  const task = await muster.run(planned([step('a', [], { agent: 'code' })]));
  const page = await open(muster, 'tasks');
  // As the API gives a task whose publishing has failed.
  const json = { ...(await muster.get(`/tasks/${task.id}`)), status: 'failed', result: null };
  await page.route(`**/tasks/${task.id}`, (route) => route.fulfill({ json }));
  await page.goto(`tasks/${task.id}/result`);

  await sees(page, 'Reviewed, but not proven');
  await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
});
