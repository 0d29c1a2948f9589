/** Visits every page. With SCREENSHOTS set to a folder, it saves a picture of each there. */
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { startMuster, subtask } from '../support/muster.js';
import { DESKTOP, PHONE, node, press, sees, seriousFaults, useBrowser } from './support/browser.js';
import { startScene } from './support/scene.js';

const { SCREENSHOTS, ONLY = '' } = process.env;
const { open, newPage } = useBrowser();

const LOOKS = {
  light: { ...DESKTOP, colorScheme: 'light' },
  dark: { ...DESKTOP, colorScheme: 'dark' },
  phone: { ...PHONE, colorScheme: 'light' },
} as const;

async function inspect(page: Page, name: string) {
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  await page.locator('.markdown > .as-written').first().waitFor({ state: 'detached' });
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
  expect.soft(await seriousFaults(page), name).toEqual([]);
  expect
    .soft(await page.evaluate('document.documentElement.scrollWidth'), `The width of ${name}`)
    .toBe(page.viewportSize()!.width);
}

/** Each place, and words that show that its content has come. */
function placesOf({
  done,
  running,
  failed,
  webhook,
}: Awaited<ReturnType<typeof startScene>>): Record<string, [string, string]> {
  const execution = subtask(running, 'wire-in').execution_id;
  return {
    tasks: ['tasks', 'quarterly latency'],
    'new-task': ['tasks/new', 'Add a folder'],
    graph: [`tasks/${running.id}`, 'token-bucket'],
    subtask: [`tasks/${running.id}?subtask=design`, 'Sliding window'],
    timeline: [`tasks/${done.id}/timeline`, '_review-1'],
    subtasks: [`tasks/${done.id}/subtasks`, 'token-bucket'],
    result: [`tasks/${done.id}/result?file=server.mjs`, 'retry-after'],
    chat: [`tasks/${running.id}/chat`, 'Four of the seven'],
    events: [`tasks/${done.id}/events`, 'task.completed'],
    details: [`tasks/${done.id}/details`, 'Shared context'],
    failed: [`tasks/${failed.id}?subtask=convert`, 'Transcript'],
    execution: [`tasks/${running.id}/executions/${execution}`, 'Waiting for scripted'],
    inbox: ['inbox', 'Draft the release notes'],
    workflows: ['workflows', 'research-report'],
    workflow: ['workflows/feature', 'Dry run'],
    schedules: ['schedules', 'weekly-topics'],
    schedule: ['schedules/weekly-topics', 'time_zone'],
    agents: ['agents', 'translator'],
    agent: ['agents/code', 'max_turns'],
    versions: ['agents/translator/versions', 'keep the tone'],
    lessons: ['learning', 'Name the limits'],
    memory: ['learning/memory', 'ES modules'],
    experience: ['learning/experience', 'Pass the time'],
    skills: ['learning/skills?skill=writing', 'Success'],
    history: ['learning/history', 'rate limiting'],
    overview: ['overview', 'Throughput'],
    activity: ['activity', 'chat.answered'],
    context: ['context', 'British spelling'],
    integrations: ['integrations', 'nowhere'],
    webhook: [`integrations/webhooks/${webhook.id}`, 'Resend all'],
    access: ['access', 'Continuous integration'],
  };
}

it(
  'shows every page in both themes and on a phone, with no serious fault of accessibility',
  { timeout: 900_000 },
  async () => {
    const scene = await startScene();
    for (const [look, options] of Object.entries(LOOKS)) {
      const page = await open(scene.muster, 'tasks', options);
      for (const [name, [path, words]] of Object.entries(placesOf(scene))) {
        if (!new RegExp(ONLY).test(`${look}-${name}`)) continue;
        await page.goto(path);
        await page.getByText(words).filter({ visible: true }).first().waitFor();
        if (name === 'workflow') {
          await page.getByLabel('Feature').fill('Export the report as CSV');
          await press(page, 'Dry run');
          await sees(page, 'implement');
          await node(page, 'implement', 'pending').waitFor();
        }
        await inspect(page, `${look}-${name}`);
      }
    }
  },
);

it('shows a newcomer how to sign in and how to begin', async () => {
  const muster = await startMuster(() => 'ok');
  const page = await newPage(muster);
  await page.goto('');
  await sees(page, 'muster console');
  await inspect(page, 'light-sign-in');

  await page.getByLabel('Or give an API key').fill(muster.key);
  await press(page, 'Sign in');
  await sees(page, 'Start your first task');
  await inspect(page, 'light-empty');

  await page.keyboard.press('?');
  await sees(page.getByRole('dialog'), 'Search this page');
  await inspect(page, 'light-shortcuts');
});
