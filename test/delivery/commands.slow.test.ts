/** The built program, as its user meets it. */
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { aUser } from '../clients/user.js';
import { step } from '../support/muster.js';
import { aReceiver, verify } from './support/receiver.js';
import { Slack, SLACK_PATH, textsOf } from './support/slack.js';

const ALLOWING = { MUSTER_ALLOW_HOSTS: '127.0.0.1' };

describe('muster webhooks', () => {
  it("reaches the manual's receiver with no server running, which refuses another secret", async () => {
    const user = await aUser(() => 'ok');
    const muster = (...args: string[]) => user.muster(args, ALLOWING);
    const { id, secret } = JSON.parse(
      (await muster('webhooks', 'add', 'http://127.0.0.1:1', '--json')).stdout,
    );
    const example = [resolve('examples/webhook-receiver.mjs')];
    const receiver = user.launch(process.execPath, example, { WEBHOOK_SECRET: secret, PORT: '0' });
    await muster(
      'webhooks',
      'change',
      id,
      '--url',
      await receiver.says(/http:\S+/),
      '--events',
      'task.completed',
    );

    await muster('run', 'A goal', ...user.plan(step('a')));

    await receiver.says(/task\.completed task_\w+/);
    expect((await muster('webhooks', 'log', id)).stdout).toMatch(/task\.completed +delivered +1/);
    expect((await muster('webhooks', 'rotate', id, '--overlap-hours', '0')).stdout).toMatch(/^whsec_\S+\n$/);
    expect(await muster('webhooks', 'test', id)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/HTTP 401\. See that the receiver has this webhook's secret/),
    });
  }, 120_000);

  it('sends again, under the same id, what SIGKILL cut off', async () => {
    const user = await aUser(() => 'ok');
    let requests = 0;
    const receiver = await aReceiver(() => (++requests > 1 ? { status: 200 } : undefined));
    const server = await user.serve([], ALLOWING);
    const { stdout: secret } = await user.muster([
      'webhooks',
      'add',
      receiver.url,
      '--events',
      'task.completed',
    ]);
    await user.muster(['run', 'A goal', ...user.plan(step('a'))]);
    await receiver.has(1);

    await server.stop('SIGKILL');
    await user.serve([], ALLOWING);

    const [first, second] = await receiver.has(2);
    expect([second!.id, verify(secret.trim(), second!)]).toEqual([first!.id, first!.body]);
  }, 120_000);
});

describe('muster notifications', () => {
  it('says that a secret is missing, and notifies once it is there', async () => {
    const user = await aUser(() => 'ok');
    const slack = new Slack();
    const { url } = await aReceiver((request) => slack.answer(request));

    const added = await user.muster(['notifications', 'add', '--slack', 'INTEGRATION_SLACK_URL']);
    await user.serve([], { ...ALLOWING, INTEGRATION_SLACK_URL: url + SLACK_PATH });
    const tested = await user.muster(['notifications', 'test', added.stdout.trim()]);

    expect(added.stderr).toMatch(/INTEGRATION_SLACK_URL is not set\. Store the URL/);
    expect(tested).toMatchObject({ code: 0, stderr: expect.stringContaining('The test was delivered.') });
    expect(textsOf(slack.messages[0])[0]).toBe('*<http://127.0.0.1:7411/console/|This channel works>*');
  }, 120_000);
});
