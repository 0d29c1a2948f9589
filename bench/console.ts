/** How fast the console is, in a real browser against the built server. See docs/performance.md. */
import type { Browser, Page } from 'playwright-core';
import type { MusterClient } from '../clients/sdk/index.js';
import { launchChromium } from '../scripts/chromium.js';
import { median, show } from './figures.js';
import { startModel, withMuster } from './processes.js';

const EVENTS = 30;
const SUBTASKS = 1_000;
const OPENINGS = 5;

/** Runs in the page. Notes when a frame first shows the task's status, and how long each frame and click took. */
const PROBE = `
  window.shown = []; window.longest = 0;
  new PerformanceObserver((list) => { for (const { duration } of list.getEntries()) longest = Math.max(longest, duration); })
    .observe({ type: 'long-animation-frame' });
  (function watch() {
    const status = document.querySelector('.page-title .badge')?.textContent;
    if (status !== shown.at(-1)?.status) shown.push({ status, at: Date.now() });
    if (document.querySelector('.node')) window.drawn ??= performance.now();
    requestAnimationFrame(watch);
  })();`;

/** A browser with nothing cached, on a one-time link. */
async function open(browser: Browser, client: MusterClient, path: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(PROBE);
  await page.goto((await client.createSignIn()).url.replace('#', `${path}#`));
  await page.getByRole('heading', { level: 1 }).waitFor();
  return page;
}

/** Playwright's own wait evaluates a string in the page, which the content security policy forbids. */
async function until(page: Page, condition: string): Promise<void> {
  while (!(await page.evaluate(condition))) await page.waitForTimeout(100);
}

function plan(count: number, width: number, delayMs: number) {
  const subtasks = Array.from({ length: count }, (_, index) => ({
    id: `s${index}`,
    agent: 'analysis',
    instructions: `[[delay:${delayMs}]]`,
    depends_on: [index - width, index - width - 1]
      .filter((one) => one >= 0 && index % width > 0)
      .map((one) => `s${one}`),
  }));
  return { goal: 'A benchmark', plan: { subtasks } };
}

function scriptKilobytes(page: Page): Promise<number> {
  return page.evaluate(
    `performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).reduce((sum, one) => sum + one.encodedBodySize, 0) / 1000`,
  );
}

/** From the time that the server stamped on an event to the first frame that shows it. */
async function eventDelays(page: Page, client: MusterClient, id: string): Promise<number[]> {
  const delays: number[] = [];
  for (let index = 0; index < EVENTS; index++) {
    await page.waitForTimeout(300);
    const status = index % 2 === 0 ? 'Paused' : 'Running';
    const { event_count: after } = await client.getTask(id);
    await (status === 'Paused' ? client.pauseTask(id) : client.resumeTask(id));
    await until(page, `shown.at(-1).status === '${status}'`);
    const [event] = (await client.listEvents(id, { after })).items;
    delays.push((await page.evaluate<number>('shown.at(-1).at')) - Date.parse(event?.at ?? ''));
  }
  return delays;
}

async function measureSmall(browser: Browser, client: MusterClient): Promise<void> {
  const { id } = await client.createTask(plan(20, 5, 600_000));
  const list = await open(browser, client, 'tasks');
  show('Script for the first page', await scriptKilobytes(list), 'KB', 'compressed', 300);
  await list.close();

  const page = await open(browser, client, `tasks/${id}`);
  const delays = await eventDelays(page, client, id);
  show("Script for a task's graph", await scriptKilobytes(page), 'KB', 'compressed', 300);
  show('An event shows, at worst', Math.max(...delays), 'ms', `median ${median(delays)}, of ${EVENTS}`, 250);
  await Promise.all([page.close(), client.cancelTask(id)]);
}

async function measureLarge(browser: Browser, client: MusterClient): Promise<void> {
  const { id } = await client.createTask({ ...plan(SUBTASKS, 40, 300), paused: true });
  const live = await open(browser, client, `tasks/${id}`);
  await until(live, 'window.drawn');
  await live.waitForTimeout(1_000);
  await live.evaluate('longest = 0');
  await client.resumeTask(id);
  for (const tab of ['Timeline', 'Subtasks', 'Events', 'Graph']) {
    await live.waitForTimeout(3_000);
    await live.getByRole('link', { name: tab, exact: true }).click();
  }
  await client.waitForTask(id);
  show('Longest frame while 1,000 run', await live.evaluate('longest'), 'ms', 'changing tabs meanwhile');
  await live.close();

  const times: number[] = [];
  for (let index = 0; index < OPENINGS; index++) {
    const page = await open(browser, client, `tasks/${id}`);
    await until(page, 'window.drawn');
    times.push(await page.evaluate('drawn'));
    await page.close();
  }
  show(
    '1,000 subtasks open, at worst',
    Math.max(...times),
    'ms',
    `median ${median(times).toFixed(0)}, of ${OPENINGS}`,
    2_000,
  );
}

const [model, browser] = await Promise.all([startModel(), launchChromium()]);
try {
  await withMuster(model.url, async ({ client }) => {
    await measureSmall(browser, client);
    await measureLarge(browser, client);
  });
} finally {
  await Promise.all([browser.close(), model.stop()]);
}
