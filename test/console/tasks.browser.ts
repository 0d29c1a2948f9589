import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import {
  APPROVE,
  call,
  deferred,
  hang,
  lastMessage,
  planned,
  startMuster,
  statuses,
  step,
  subtask,
  turnOf,
  write,
} from '../support/muster.js';
import { act, follow, node, press, sees, useBrowser } from './support/browser.js';

const { open } = useBrowser();

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const panel = (page: Page) => page.getByRole('complementary');
const inPanel = (page: Page, name: string) => panel(page).getByRole('button', { name, exact: true });
const idIn = (page: Page) => /task_\w+/.exec(page.url())![0];
const fileOf = (name: string, content: string | Buffer) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(content),
});

const TEST =
  "\uFEFFimport assert from 'node:assert';\r\nimport test from 'node:test';\r\nimport { two } from './two.mjs';\r\ntest('is two', () => assert.equal(two, 2));\r\n";

it('takes a goal, files, a check and a budget to a proven package', async () => {
  const muster = await startMuster((request) => {
    if (request.agent === 'planner')
      return JSON.stringify({ subtasks: [step('mend', [], { agent: 'code' })] });
    if (request.agent === 'reviewer')
      return JSON.stringify({
        verdict: 'approve',
        findings: [{ path: 'two.mjs', message: 'A constant would do.' }],
      });
    return turnOf(request) === 0 ? write({ 'two.mjs': 'export const two = 2;\n' }) : 'It is **two** now.';
  });
  const page = await open(muster, 'tasks');
  await follow(page, 'Start your first task');
  await page.getByLabel('Goal').fill('Make two right');
  await page
    .locator('input[type=file][multiple]')
    .setInputFiles([fileOf('two.test.mjs', TEST), fileOf('two.mjs', 'export const two = 3;\n')]);
  await page.getByLabel('Checks', { exact: true }).fill('node --test\n');
  await page.getByLabel('Most tokens').fill('300000');
  await press(page, 'Start the task');

  await node(page, '_package', 'completed').waitFor();
  await follow(page, 'Result');
  for (const text of [
    'Proven by your checks',
    '-export const two = 3;',
    '+export const two = 2;',
    'A constant would do.',
  ])
    await sees(page, text);
  await page.getByText('1 test passed').click();
  await sees(page.locator('pre'), 'is two');

  const saving = page.waitForEvent('download');
  await press(page, 'Download');
  const zip = await readFile(await (await saving).path());
  const task = await muster.get(`/tasks/${idIn(page)}`);
  expect(createHash('sha256').update(zip).digest('hex')).toBe(task.result.package_sha256);
  expect(task.budget.max_tokens).toBe(300_000);
  expect((await muster.get(`/tasks/${task.id}/subtasks/mend/file?path=two.test.mjs`)).content).toBe(TEST);
});

it('names what is wrong with a form, and keeps all that was typed', async () => {
  const muster = await startMuster(() => 'ok');
  const page = await open(muster, 'tasks/new');
  const files = page.locator('input[type=file][multiple]');
  const refuses = async (text: string) => (
    await press(page, 'Start the task'),
    sees(page.getByRole('alert'), text)
  );
  await page.getByLabel('Goal').fill('A goal that took long to write');

  await files.setInputFiles(fileOf('huge.txt', Buffer.alloc(5 * 2 ** 20)));
  await sees(page, 'the limit is 4 MiB');
  await files.setInputFiles(fileOf('notes.txt', Buffer.from('\uFEFFnotes', 'utf16le')));
  await refuses('notes.txt is not UTF-8 text');
  await press(page, 'Remove notes.txt');
  await page.getByLabel('Checks', { exact: true }).fill('echo "open');
  await refuses('a quote that is not closed');
  await page.getByLabel('Checks', { exact: true }).fill('');
  await page.getByLabel('Most dollars').fill('2');
  await refuses('test-model');

  expect(await page.getByLabel('Goal').inputValue()).toBe('A goal that took long to write');
  expect((await muster.get('/tasks')).items).toEqual([]);
});

it('filters the list by status and by words, in its address', async () => {
  const muster = await startMuster(() => 'ok');
  await muster.run(planned([step('a')], { goal: 'Paint the fence' }));
  await muster.post('/tasks', planned([step('a')], { goal: 'Paint the door', paused: true }));
  await muster.post('/tasks', planned([step('a')], { goal: 'Mow the lawn', paused: true }));
  const page = await open(muster, 'tasks');
  const goals = () => page.getByRole('table').getByRole('link').allTextContents();

  await page.getByRole('searchbox').pressSequentially('paint');
  await expect.poll(goals).toEqual(['Paint the door', 'Paint the fence']);
  await page.getByLabel('Status').selectOption('paused');
  await page.reload();

  await expect.poll(goals).toEqual(['Paint the door']);
});

it('edits, prioritizes, steps, resumes, rolls back and forks a plan', async () => {
  const muster = await startMuster(({ subtask }) => `Did ${subtask}.`);
  const { id } = await muster.post(
    '/tasks',
    planned([step('a'), step('b', [], { timeout_seconds: 77, cache: true }), step('spare')], {
      paused: true,
    }),
  );
  const page = await open(muster, `tasks/${id}/subtasks`);

  await act(page, 'Add a subtask', { Id: 'c', Instructions: 'Join them.', 'Depends on': 'a, b' });
  await follow(page, 'Graph');
  await node(page, 'spare', 'pending').click();
  await act(page, 'Remove');
  await node(page, 'b', 'pending').click();
  await act(page, 'Edit', { Instructions: 'Do b with care.' });
  await act(page, 'Priority', { Priority: '5' });
  await press(page, 'Step');
  await sees(panel(page), 'Did b.');
  expect(statuses(await muster.get(`/tasks/${id}`))).toMatchObject({
    a: 'pending',
    b: 'completed',
    c: 'pending',
  });
  expect((await muster.get(`/tasks/${id}/subtasks/b`)).planned).toMatchObject({
    instructions: 'Do b with care.',
    timeout_seconds: 77,
    cache: true,
  });

  await press(page, 'Resume');
  await node(page, 'c', 'completed').waitFor();
  await act(page, 'Roll back');
  await node(page, 'c', 'pending').waitFor();
  await act(page, 'Fork');
  await page.waitForURL((url) => !url.pathname.includes(id));
  expect(await muster.get(`/tasks/${idIn(page)}`)).toMatchObject({
    status: 'paused',
    forked_from: { task_id: id, subtask_id: 'b' },
  });
});

it('cancels a subtask, retries it with a hint, pauses, and cancels the task', async () => {
  const muster = await startMuster((request) =>
    lastMessage(request).includes('Be brief.') ? 'Brief.' : hang(request),
  );
  const { id } = await muster.post('/tasks', planned([step('a'), step('b')]));
  const page = await open(muster, `tasks/${id}`);

  await node(page, 'a', 'running').click();
  await act(page, inPanel(page, 'Cancel'));
  await act(page, 'Retry', { Hint: 'Be brief.' });
  await sees(panel(page), 'Transcript of attempt 2');
  await node(page, 'a', 'completed').waitFor();
  await press(page, 'Pause');
  await button(page, 'Resume').waitFor();
  await act(page, 'Cancel');

  await node(page, 'b', 'cancelled').waitFor();
  expect(subtask(await muster.get(`/tasks/${id}`), 'a')).toMatchObject({ retry_count: 1, manual: true });
});

it('raises a spent budget from its question', async () => {
  const muster = await startMuster(() => 'ok');
  const { id } = await muster.run(planned([step('a')], { budget: { max_tokens: 10 } }));
  const page = await open(muster, `tasks/${id}`);

  await act(page, 'Raise the budget', { 'Most tokens': '100000' });

  await node(page, 'a', 'completed').waitFor();
  expect((await muster.finished(id)).budget.max_tokens).toBe(100_000);
});

it('chats with the coordinator, and acts on a grave proposal only when it is confirmed', async () => {
  const muster = await startMuster((request) =>
    request.agent === 'coordinator'
      ? JSON.stringify({ reply: 'It is *stuck*.', actions: [{ action: 'cancel' }] })
      : hang(request),
  );
  const { id } = await muster.post('/tasks', planned([step('a')]));
  const page = await open(muster, `tasks/${id}/chat`);

  await page.getByLabel('Message').fill('Stop if it is stuck.');
  await page.keyboard.press('ControlOrMeta+Enter');
  await button(page, 'Confirm').waitFor();
  expect((await muster.get(`/tasks/${id}`)).status).toBe('running');
  await press(page, 'Confirm');

  expect((await muster.finished(id)).status).toBe('cancelled');
  expect(await page.getByRole('log').locator('em').textContent()).toBe('stuck');
});

it('shows each step of an execution as it happens, once', async () => {
  const replies = [deferred<any>(), deferred<any>()];
  const muster = await startMuster((request) => replies[turnOf(request)]!.promise);
  const { id } = await muster.post('/tasks', planned([step('a')]));
  const page = await open(muster, `tasks/${id}?subtask=a`);
  await page.getByRole('link', { name: /^Transcript/ }).click();
  const steps = () => page.getByRole('heading', { level: 2 }).allInnerTexts();

  await expect.poll(steps).toEqual(['Prompt', 'Waiting for test-model']);
  replies[0]!.resolve({ ...call('list_files'), usage: { input: 1_234, output: 56 } });
  await expect.poll(steps).toEqual(['Prompt', 'test-model', 'Tool result', 'Waiting for test-model']);
  await sees(page, '1,234 in, 56 out');
  replies[1]!.resolve('Nothing is there.');

  await sees(page, 'Nothing is there.');
  expect(await steps()).toEqual(['Prompt', 'test-model', 'Tool result', 'test-model']);
});

it('answers a question, approves a plan and overrides a gate, in the inbox', async () => {
  const muster = await startMuster((request) => {
    if (request.agent === 'reviewer')
      return request.task === shut?.id ? JSON.stringify({ verdict: 'request_changes' }) : APPROVE;
    if (turnOf(request) > 0) return `Heard: ${lastMessage(request)}`;
    if (request.subtask === 'ask') return call('escalate', { question: 'Which colour?' });
    return request.agent === 'code' ? write({ 'a.md': 'A draft.' }) : 'ok';
  });
  const shut: any = await muster.post('/tasks', planned([step('draft', [], { agent: 'code' })]));
  const asking = await muster.run(planned([step('ask')]));
  const unapproved = await muster.run(planned([step('a')], { approvals: ['plan'] }));
  const page = await open(muster, 'inbox');
  await sees(page.getByRole('navigation', { name: 'Sections' }), '3 open');

  const question = page.getByRole('article', { name: 'Question from ask' });
  await question.getByLabel('Your answer').fill('Teal.');
  await press(question, 'Answer');
  await press(page, 'approve');
  await act(page, 'Override the gate', { Reason: 'It will do.' });

  await sees(page, 'Nothing needs you');
  expect((await muster.finished(asking.id)).result.output).toContain('Teal.');
  expect((await muster.finished(unapproved.id)).status).toBe('completed');
  await page.goto(`tasks/${shut.id}/result`);
  await sees(page, /Released by a person.*It will do/);
});
