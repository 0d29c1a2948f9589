/** One pass through a real browser. `npm run test:console` has the rest. */
import { expect, it } from 'vitest';
import { findChromium, NO_CHROMIUM } from '../../scripts/chromium.js';
import { planned, startMuster, step } from '../support/muster.js';
import { node, sees, useBrowser } from './support/browser.js';

const { open } = useBrowser();

it('opens a task in the console', async ({ skip }) => {
  skip(!findChromium(), `the console was not tried in a browser. ${NO_CHROMIUM}`);
  const muster = await startMuster(() => 'It is **done**.');
  const { id } = await muster.run(planned([step('a')]));
  const page = await open(muster, `tasks/${id}`);

  await node(page, 'a', 'completed').click();

  await sees(page.locator('.markdown strong'), 'done');
  expect(await page.title()).toBe('A goal · Muster');
});
