import { describe, expect, it } from 'vitest';
import { aLocalSns, TOPIC } from '../delivery/support/local-sns.js';
import { verify } from '../delivery/support/receiver.js';
import { Slack, SLACK_PATH, textsOf } from '../delivery/support/slack.js';
import { secretPrefixOf } from '../../shared/integrations/secrets.js';
import type { ModelServerRequest } from '../support/model-server.js';
import { hang, planned, step } from '../support/muster.js';
import { startJourney, type Journey } from './support/journey.js';
import { controls, isRehearsal } from './support/rehearsed-host.js';

const SOON = { timeout: 30_000, interval: 250 };

async function mailboxesOf({ host }: Journey) {
  if (isRehearsal) return { confirm: controls.confirmMail, read: controls.mail };
  const sns = await aLocalSns();
  await host.storeSecret('MUSTER_MAIL_TOPIC', TOPIC);
  return { confirm: async (address: string) => sns.confirm(address), read: async () => sns.mail };
}

// A function can reach only the model's server, so that plays the endpoints too.
describe('a webhook', () => {
  it('is tried again within ten seconds, under one id, while three others hang', async () => {
    const attempts: (ModelServerRequest & { atMs: number })[] = [];
    let release = () => {};
    const released = new Promise<string>((resolve) => (release = () => resolve('ok')));
    const muster = await startJourney((request) => {
      if (request.path === '/hanging') return Promise.race([hang(request), released]);
      if (request.path !== '/hook') return 'ok';
      return { status: attempts.push({ ...request, atMs: Date.now() }) === 1 ? 503 : 200, json: 'Heard.' };
    });
    const add = (path: string, more = {}) =>
      muster.post('/webhooks', { url: muster.host.modelOrigin + path, ...more });
    const hanging = [await add('/hanging'), await add('/hanging'), await add('/hanging')];
    const { id, secret } = await add('/hook', { events: ['task.completed'] });

    const task = await muster.run(planned([step('a'), step('b', ['a'])]));

    await expect
      .poll(async () => (await muster.get(`/webhooks/${id}/deliveries`)).items, SOON)
      .toMatchObject([
        { status: 'delivered', attempts: [{ status: 503 }, { status: 200, reply: '"Heard."' }] },
      ]);
    expect(attempts[1]!.atMs - attempts[0]!.atMs).toBeLessThan(10_000);
    expect(attempts[1]!.headers['webhook-id']).toBe(attempts[0]!.headers['webhook-id']);
    for (const { body, headers } of attempts)
      expect(verify(secret, { text: JSON.stringify(body), headers })).toMatchObject({
        type: 'task.completed',
        data: { task_id: task.id },
      });
    for (const webhook of hanging) await muster.delete(`/webhooks/${webhook.id}`);
    release();
  });
});

describe('a finished task', () => {
  it("is announced in Slack and by mail, with a link, and not to another project's subscriber", async () => {
    const slack = new Slack();
    const muster = await startJourney((request) => {
      if (request.path !== SLACK_PATH) return 'ok';
      const { status, text = '' } = slack.answer(request);
      return { status, chunks: [text] };
    });
    const mailboxes = await mailboxesOf(muster);
    const slack_secret = `${secretPrefixOf(muster.project)}SLACK`;
    await muster.host.storeSecret(slack_secret, muster.host.modelOrigin + SLACK_PATH);
    const neighbour = muster.as(
      (await muster.owner.post('/projects', { name: `n${muster.project}` })).key.secret,
    );
    for (const [api, email] of [
      [muster, 'ours@example.test'],
      [neighbour, 'theirs@example.test'],
    ] as const) {
      const { id } = await api.post('/notifications', { email });
      await expect
        .poll(async () => (await api.get(`/notifications/${id}`)).failure?.remedy, SOON)
        .toMatch(/Follow the link/);
      await mailboxes.confirm(email);
    }
    await muster.post('/notifications', { slack_secret });

    const task = await muster.run(planned([step('a')]));

    const link = `${isRehearsal ? muster.host.url : ''}/console/tasks/${task.id}`;
    await expect
      .poll(() => slack.messages.flatMap(textsOf).join(), SOON)
      .toContain(`${link}|A task completed>`);
    await expect.poll(mailboxes.read, SOON).toEqual([
      {
        to: 'ours@example.test',
        subject: `Muster (${muster.project}): A task completed`,
        text: expect.stringContaining(link),
      },
    ]);
  });
});
