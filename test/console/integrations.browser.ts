import { expect, it } from 'vitest';
import { verify } from '../delivery/support/receiver.js';
import { startWithWiki } from '../integrations/support/with-wiki.js';
import { startModelServer } from '../support/model-server.js';
import { planned, startMuster, step } from '../support/muster.js';
import { act, follow, press, sees, useBrowser } from './support/browser.js';

const { open } = useBrowser();

it('adds a service, gives the remedy for a wrong token, and retries a failed publish', async () => {
  const { muster, wiki, origin } = await startWithWiki();
  const page = await open(muster, 'integrations');
  await act(page, 'Add a service', {
    Kind: 'wiki',
    Name: 'other',
    'Secret that holds its token': 'INTEGRATION_WRONG',
    Settings: 'space=team',
    Address: `${origin}/wiki`,
  });
  await sees(page.getByRole('status'), 'Store a new token.');

  const { id } = await muster.run(planned([step('a')], { parameters: { package: true } }));
  wiki.once(/^PUT /, () => ({ status: 404, json: {} }));
  await page.goto(`tasks/${id}/result`);
  await press(page, 'Publish');
  await page.getByLabel('To', { exact: true }).selectOption('wiki');
  await page.getByLabel('Options').fill('title=Our report');
  await press(page, 'Publish it');
  await sees(page, 'Share the space with the token.');
  await page.getByRole('button', { name: 'Download' }).waitFor();
  await press(page, 'Retry');

  await page.getByRole('link', { name: /wiki\.example/ }).waitFor();
  expect([...wiki.pages.values()]).toMatchObject([{ title: 'Our report' }]);
});

it('adds a webhook, shows its secret once, tests it and logs the delivery', async ({ onTestFinished }) => {
  const receiver = await startModelServer(() => ({ status: 200, json: { thanks: true } }));
  onTestFinished(receiver.close);
  const page = await open(
    await startMuster(() => 'ok', { MUSTER_ALLOW_HOSTS: new URL(receiver.url).host }),
    'integrations',
  );
  await act(page, 'Add a webhook', { Address: receiver.url, Events: 'task.completed, escalation.*' });
  const secret = await page.getByRole('dialog').locator('code').innerText();
  await page.keyboard.press('Escape');

  await follow(page, receiver.url);
  await press(page, 'Send a test');
  await sees(page, 'Delivered');
  await page.getByRole('table').locator('.link').click();

  await sees(page.getByRole('dialog'), 'thanks');
  const [{ body, headers }] = receiver.requests as any[];
  expect(verify(secret, { text: JSON.stringify(body), headers })).toEqual(body);
});
