import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../../scripts/chromium.js';
import { apiOf } from '../../support/api.js';

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** The browser logs every refused or failed request, and the tests make many on purpose. */
const REQUEST_FAILED = /^Failed to load resource/;

interface Host {
  readonly url: string;
  readonly key: string;
}

/** One browser for a file of tests. Each test gets a profile of its own. */
export function useBrowser() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());

  /** A script error, a breach of the content security policy or a request to another origin fails the test. */
  async function newPage({ url }: Pick<Host, 'url'>, options: BrowserContextOptions = {}) {
    const context = await (
      await (browser ??= launchChromium())
    ).newContext({ ...DESKTOP, reducedMotion: 'reduce', baseURL: `${url}/console/`, ...options });
    const faults: string[] = [];
    context.setDefaultTimeout(30_000);
    context.on('weberror', (error) => faults.push(String(error.error().stack)));
    context.on(
      'console',
      (message) =>
        message.type() === 'error' && !REQUEST_FAILED.test(message.text()) && faults.push(message.text()),
    );
    context.on('request', (request) => !request.url().includes(`${url}/`) && faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return context.newPage();
  }

  /** Follows a one-time link to a place in the console. */
  async function open(host: Host, path: string, options?: BrowserContextOptions) {
    const page = await newPage(host, options);
    const { url } = await apiOf(host, host.key).post('/sign-ins');
    await page.goto(path + new URL(url).hash);
    await page.getByRole('heading', { level: 1 }).waitFor();
    return page;
  }

  return { newPage, open };
}

type Place = Page | Locator;

export const press = (place: Place, name: string) => place.getByRole('button', { name, exact: true }).click();
export const follow = (place: Place, name: string) => place.getByRole('link', { name, exact: true }).click();
/** A subtask in the graph. */
export const node = (page: Page, id: string, status: string) =>
  page.getByRole('button', { name: new RegExp(`^${status} ${id} `) });
export const sees = (place: Place, text: string | RegExp) => place.getByText(text).first().waitFor();

/** Opens a dialog by its button, fills it in by label, and sends it. */
export async function act(page: Page, button: string | Locator, fields: Record<string, string> = {}) {
  await (typeof button === 'string' ? press(page, button) : button.click());
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields))
    await dialog.getByLabel(label, { exact: true }).fill(value);
  const form = await dialog.locator('form').elementHandle();
  await dialog.locator('[type=submit]').click();
  await form!.waitForElementState('hidden');
}

/** Replaces all that the editor holds. */
export async function rewrite(page: Page, text: string) {
  await page.getByRole('textbox', { name: /^The definition of/ }).click();
  await page.keyboard.press('ControlOrMeta+a');
  // Typing over a selection makes Chromium try an inline style of its own, which the policy harmlessly refuses.
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText(text);
}

/** What axe finds of serious or critical impact. */
export async function seriousFaults(page: Page) {
  await page.evaluate(`globalThis.axe || (() => { ${axe.source} })(), 0`);
  const { violations } = await page.evaluate<axe.AxeResults>(
    'axe.run({ resultTypes: ["violations"], preload: false })',
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 2).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
    );
}
