import { describe, expect, it } from 'vitest';
import { examineDestinations } from '../../shared/delivery/upkeep.js';
import { call, planned, startMuster, step } from '../support/muster.js';
import { aLocalSns, TOPIC } from './support/local-sns.js';
import { anOffice } from './support/office.js';
import { aReceiver, SOON } from './support/receiver.js';
import { Slack, SLACK_PATH, textsOf } from './support/slack.js';

const HOSTILE = '<!channel> <@U1> & <https://evil.test|*click*>\r\nBcc: all@evil.test';

async function aSlackChannel(secretOf: (url: string) => string | undefined = (url) => url + SLACK_PATH) {
  const slack = new Slack(() => office.state.nowMs);
  const secret = secretOf((await aReceiver((request) => slack.answer(request))).url);
  const office = anOffice({ secrets: async () => ({ ...(secret && { INTEGRATION_SLACK: secret }) }) });
  const channel = await office.add({ kind: 'slack', secret_name: 'INTEGRATION_SLACK' }, ['schedule.failed']);
  return { slack, office, channel };
}

describe('Slack', () => {
  it("gets others' text as plain text, beside a link to the right page", async () => {
    const { slack, office } = await aSlackChannel();

    await office.take(office.anEvent(HOSTILE));
    await office.playOut();

    const [{ text, blocks }] = slack.messages;
    expect(text).toBe('Muster (default): A schedule could not start its task');
    expect(blocks.map((block: any) => [block.text.type, block.text.text])).toEqual([
      ['mrkdwn', '*<https://muster.test/console/schedules/weekly|A schedule could not start its task>*'],
      ['plain_text', 'Schedule: weekly'],
      [
        'plain_text',
        'Reason: &lt;!channel&gt; &lt;@U1&gt; &amp; &lt;https://evil.test|*click*&gt; Bcc: all@evil.test',
      ],
    ]);
  });

  it('gets a burst as five messages a minute at most, within its limits, and none is lost', async () => {
    const { slack, office, channel } = await aSlackChannel();

    for (let second = 0; second < 30; second++, office.state.nowMs += 1_000) {
      for (let count = 0; count < 4; count++) await office.take(office.anEvent('&'.repeat(5_000)));
      await office.round();
    }
    expect(slack.messages).toHaveLength(5);
    await office.playOut();

    expect([slack.messages.length, slack.refusals]).toEqual([6, []]);
    expect(textsOf(slack.messages[5]).slice(-2)).toEqual([
      '*<https://muster.test/console/|And 90 more>*',
      'A schedule could not start its task: 90',
    ]);
    expect((await channel.deliveries()).map(({ status }) => status)).toEqual(Array(120).fill('delivered'));
  });

  it.each([
    ['rate_limited', 30_000],
    ['rollup_error', 2_000],
  ] as const)('is tried again after %s, and no sooner than it asks', async (trouble, waitMs) => {
    const { slack, office } = await aSlackChannel();
    const beganMs = office.state.nowMs;
    slack.trouble = trouble;
    await office.take(office.anEvent());
    await office.round();

    slack.trouble = undefined;
    await office.playOut();

    expect(slack.messages).toHaveLength(1);
    expect(office.state.nowMs - beganMs).toBeGreaterThanOrEqual(waitMs);
  });

  it.each([
    [/channel_is_archived/, /Unarchive/, (url: string) => url + SLACK_PATH],
    [/no_service/, /muster secrets set INTEGRATION_SLACK/, (url: string) => `${url}/services/revoked`],
    [/is not set/, /muster secrets set INTEGRATION_SLACK/, () => undefined],
    [/is not a URL/, /incoming webhook/, () => 'services-token'],
  ])('shows %s to the doctor with the remedy, and never the secret', async (detail, remedy, secretOf) => {
    const { slack, office, channel } = await aSlackChannel(secretOf);
    slack.trouble = 'channel_is_archived';

    await office.take(office.anEvent());
    await office.round();

    const diagnoses = await examineDestinations(office.ports, 'default');
    expect(diagnoses).toMatchObject([
      { status: 'warning', detail: expect.stringMatching(detail), remedy: expect.stringMatching(remedy) },
    ]);
    expect(JSON.stringify([diagnoses, await channel.deliveries()])).not.toContain('services');
  });
});

describe('a channel', () => {
  it('is told of a question, a budget and the end of a task, and of no practice task', async () => {
    const sns = await aLocalSns();
    const muster = await startMuster(
      ({ subtask }) =>
        subtask === 'ask'
          ? call('escalate', { question: HOSTILE })
          : { text: 'ok', usage: { input: 90_000, output: 1 } },
      { MUSTER_MAIL_TOPIC: TOPIC, MUSTER_PUBLIC_URL: 'https://muster.test/' },
    );
    const { id } = await muster.post('/notifications', { email: 'Team@example.test' });
    const log = async (): Promise<any[]> => (await muster.get(`/notifications/${id}/deliveries`)).items;
    await expect
      .poll(log, SOON)
      .toMatchObject([{ status: 'failed', error: expect.stringContaining('not confirmed') }]);
    sns.confirm('team@example.test');
    await muster.put('/learning', {
      enabled: true,
      reflection: false,
      budget: { max_tokens: 1e6, period: 'day' },
    });
    await muster.run(planned([step('a')], { learning: { practice: true } }));

    await muster.run(planned([step('ask')]));
    const task = await muster.run(planned([step('a')], { goal: HOSTILE, budget: { max_tokens: 100_000 } }));

    await expect
      .poll(async () => (await log()).filter(({ status }) => status === 'delivered'), SOON)
      .toHaveLength(3);
    const flat = HOSTILE.replace('\r\n', ' ');
    const link = `https://muster.test/console/tasks/${task.id}`;
    expect(sns.mail.flatMap(({ text }) => text.split('\n\n')).sort()).toEqual([
      `80% of a budget is spent\nGoal: ${flat}\nSpent: 90001 tokens and $0.00 of the task's budget\n${link}`,
      `A task completed\nGoal: ${flat}\n${link}`,
      `A task needs an answer\nGoal: A goal\nQuestion: ${flat}\nhttps://muster.test/console/inbox`,
    ]);
    expect(sns.mail.map(({ subject }) => subject).join()).not.toContain('evil');
  });

  it("cannot write to another project's subscriber", async () => {
    const sns = await aLocalSns();
    const muster = await startMuster(() => 'ok', { MUSTER_MAIL_TOPIC: TOPIC });
    const other = {
      authorization: `Bearer ${(await muster.post('/projects', { name: 'other' })).key.secret}`,
    };
    await muster.post('/notifications', { email: 'team@example.test' });
    await expect.poll(() => sns.subscriptions, SOON).toHaveLength(1);

    const { id } = (await muster.request('POST', '/notifications', { email: 'team@example.test' }, other))
      .body;

    await expect
      .poll(async () => (await muster.request('GET', `/notifications/${id}`, undefined, other)).body, SOON)
      .toMatchObject({ enabled: false, disabled_reason: expect.stringContaining('another project') });
  });

  it("is refused without a topic, with another project's secret, or with a URL in place of a name", async () => {
    const muster = await startMuster(() => 'ok');
    const refusalOf = async (body: object) => {
      const { status, body: problem } = await muster.request('POST', '/notifications', body);
      return status === 400 && problem.detail;
    };

    expect(await refusalOf({ email: 'team@example.test' })).toMatch(/MUSTER_MAIL_TOPIC/);
    expect(await refusalOf({ email: 'a@example.test\r\nBcc: b@example.test' })).toMatch(/^email/);
    expect(await refusalOf({})).toMatch(/one of slack_secret and email/);
    expect(await refusalOf({ slack_secret: 'INTEGRATION_A', events: ['task.created'] })).toMatch(
      /task.completed/,
    );
    for (const slack_secret of [
      'INTEGRATION_OTHER__SLACK',
      'OPENAI_API_KEY',
      'https://hooks.test/services/x',
    ])
      expect(await refusalOf({ slack_secret })).toMatch(/such as INTEGRATION_SLACK_URL$/);
    expect((await muster.get('/notifications')).items).toEqual([]);
  });
});
