import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { lastMessage, planned, startMuster, step } from '../support/muster.js';
import { act, follow, node, press, rewrite, sees, useBrowser } from './support/browser.js';

const { open } = useBrowser();

it('checks an agent as it is typed, keeps the draft, and saves, compares and restores versions', async () => {
  const muster = await startMuster(() => 'ok');
  const page = await open(muster, 'agents');
  await act(page, 'New agent', { Name: 'poet' });

  await rewrite(page, 'role: analysis\ntools: [raed_file]\nprompt: Rhyme.\n');
  await sees(page.getByRole('alert'), /Line 2.*read_file/);
  await page.locator('.cm-lintRange-error').waitFor();
  await rewrite(page, '# Keep this note.\nrole: analysis\nprompt: Rhyme.\n');
  await page.reload();
  await sees(page, 'It is valid');
  await press(page, 'Save');
  await act(page, 'Change the model', { Model: 'sonnet-writer' });
  await sees(page, 'Version 2');
  expect(await muster.get('/agents/poet')).toMatchObject({
    effective_model: 'sonnet-writer',
    source: expect.stringContaining('# Keep this note.'),
  });

  await follow(page, 'Versions');
  await sees(page, '+model: sonnet-writer');
  await press(page, 'Version 1');
  await act(page, 'Restore');
  expect(await muster.get('/agents/poet')).toMatchObject({ version: 3, effective_model: 'test-model' });
});

it("does not save over somebody else's change unawares", async () => {
  const muster = await startMuster(() => 'ok');
  await muster.put('/agents/poet', { role: 'analysis', prompt: 'First.' });
  const page = await open(muster, 'agents/poet');
  await rewrite(page, 'role: analysis\nprompt: Mine.\n');
  await sees(page, 'It is valid');
  await muster.put('/agents/poet', { role: 'analysis', prompt: 'Theirs.' });

  await press(page, 'Save');
  await sees(page, 'Version 2 was saved after you began');
  expect((await muster.get('/agents/poet')).prompt).toBe('Theirs.');
  await press(page, 'Save over version 2');

  await sees(page, 'Version 3');
  expect((await muster.get('/agents/poet')).prompt).toBe('Mine.');
});

it('writes, tries, runs and schedules a workflow', async () => {
  const muster = await startMuster((request) => `Read: ${/tides/.exec(lastMessage(request))}`);
  const page = await open(muster, 'workflows');
  await act(page, 'New workflow', { Name: 'explain' });
  await sees(page, 'It is valid');
  await press(page, 'Save');
  await follow(page, 'Run');
  await page.getByLabel('Topic').fill('tides');
  await press(page, 'Dry run');
  await node(page, 'explain', 'pending').waitFor();
  expect(muster.model.requests).toEqual([]);

  await press(page, 'Start the task');
  await node(page, 'explain', 'completed').waitFor();
  await follow(page, 'Schedules');
  await act(page, 'New schedule', { Name: 'daily' });
  await rewrite(page, 'cron: 61 9 * * *\nworkflow: explain\ninputs: { topic: tides }\n');
  await press(page, 'Save');
  await sees(page.getByRole('alert'), 'Line 1');
  await rewrite(page, 'cron: 0 9 1 1 *\nworkflow: explain\ninputs: { topic: tides }\n');
  await press(page, 'Save');
  await press(page, 'Fire now');
  await page.getByRole('table', { name: 'Firings' }).getByRole('link').click();

  await sees(node(page, 'points', 'completed'), 'Cached');
  await follow(page, 'Details');
  await act(page, 'Save as a workflow', { Name: 'again' });
  expect((await muster.get('/workflows/again')).subtasks).toHaveLength(2);
});

it('turns learning on, and rates, edits, pins, exports and deletes what is learned', async () => {
  const muster = await startMuster(() => 'ok');
  const page = await open(muster, 'learning');
  await press(page, 'Turn it on');
  await sees(page, 'tokens a');
  await muster.put('/learning', { reflection: false });
  const { id } = await muster.run(planned([step('a')]));
  await page.goto(`tasks/${id}/details`);
  await act(page, 'Rate', { Comment: 'Give the sources.' });
  await follow(page, 'See what it taught');
  await sees(page, 'Give the sources.');
  await act(page, 'Edit', { 'What the agent should know': 'Always give the sources.' });
  await press(page, 'Pin');
  await sees(page, 'Pinned');
  expect((await muster.get('/lessons')).items).toMatchObject([
    { text: 'Always give the sources.', pinned: true, taught_by: [{ task_id: id }] },
  ]);
  await act(page, 'Delete');
  await sees(page, 'No lessons here');

  await muster.post('/lessons', { agent: 'code', text: 'Tabs, not spaces.' });
  await page.goto('learning/memory?agent=code');
  const saving = page.waitForEvent('download');
  await press(page, 'Export as Markdown');
  expect(await readFile(await (await saving).path(), 'utf8')).toContain('Tabs, not spaces.');

  await page.goto('learning/skills?skill=writing');
  await press(page.getByRole('row', { name: /^code/ }), 'Pin');
  await sees(page, 'Pinned');
  expect((await muster.get('/skills/writing')).pinned).toBe('code');
  await follow(page, 'Experience');
  await act(page, 'Add', { 'What the agent should know': 'Test the edges.' });
  await act(page, 'Roll back');
  expect(await muster.get('/experience')).toEqual({ adopted: null });
});

it('shares a value, caps the project, and makes and revokes a key, all of which is audited', async () => {
  const muster = await startMuster(() => 'ok');
  const page = await open(muster, 'context');
  await page.getByRole('button', { name: 'Add a value' }).click();
  await page.getByRole('dialog').waitFor();
  expect(await page.locator(':focus').getAttribute('name')).toBe('key');
  await page.keyboard.press('Escape');
  await act(page, 'Add a value', { Key: 'style', Value: 'Plain words.' });
  await follow(page, 'Overview');
  await act(page, 'Change the cap', { 'Most tokens': '5000000' });
  await sees(page, '0 of 5M tokens a month');
  await follow(page, 'Keys and audit');
  await act(page, 'New key', { Name: 'Nightly job', 'Your own key': muster.key });
  const authorization = `Bearer ${await page.getByRole('dialog').locator('code').textContent()}`;
  const read = () => muster.request('GET', '/context/style', undefined, { authorization });
  expect((await read()).body.value).toBe('Plain words.');
  expect((await muster.get('/keys')).items).toMatchObject([{ expires_at: null }]);
  await page.keyboard.press('Escape');
  await act(page, 'Revoke');

  expect((await read()).status).toBe(401);
  for (const action of ['setContext', 'setProjectBudget', 'createKey', 'revokeKey'])
    await sees(page.getByRole('table', { name: 'Audit log' }), action);
});
