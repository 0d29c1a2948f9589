/** Posts to a Slack incoming webhook with Slack's SDK, over the guarded connection that webhooks use. */
import { IncomingWebhook, type IncomingWebhookSendArguments } from '@slack/webhook';
import type { Failure, Outcome } from '../delivery/delivery.js';
import type { SlackTarget } from '../delivery/destination.js';
import { post, unanswered, type Answer } from '../delivery/post.js';
import type { ChannelHost } from './carrier.js';
import type { Message, Send } from './message.js';

const SLACKS_ERROR = /^[a-z_]{1,60}$/;
const REMEDIES: Readonly<Record<string, string>> = {
  channel_is_archived: 'Unarchive the channel in Slack.',
  action_prohibited: "Ask the workspace's admin to let the app post in that channel.",
  posting_to_general_channel_denied: "Ask the workspace's admin to let the app post in that channel.",
};

const storeRemedy = (name: string): string =>
  `Store the URL of a Slack incoming webhook as ${name}: locally in .env, and then restart; in AWS with \`muster secrets set ${name}\`.`;

/** Slack reads `<!channel>` and `<@U1>` as mentions, and `<url|text>` as a link, only with these three intact. */
const escaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Others' text goes only into `plain_text`, which Slack does not read as markup. */
function payloadOf({ subject, items }: Message): IncomingWebhookSendArguments {
  return {
    text: subject,
    unfurl_links: false,
    unfurl_media: false,
    blocks: items.flatMap(({ title, lines, url }) => [
      { type: 'section', text: { type: 'mrkdwn', text: `*<${escaped(url)}|${title}>*`, verbatim: true } },
      ...lines.map((text) => ({
        type: 'section',
        text: { type: 'plain_text', text: escaped(text), emoji: false },
      })),
    ]),
  };
}

function failureOf({ status, reply, retryAfterMs }: Answer, secretName: string): Failure {
  const error = `Slack answered with HTTP ${status}${SLACKS_ERROR.test(reply) ? `, ${reply}` : ''}.`;
  if (status === 429 || status >= 500)
    return { error, remedy: 'Wait for Slack to take messages again.', then: 'retry', retryAfterMs };
  const remedy = Object.hasOwn(REMEDIES, reply) ? REMEDIES[reply] : undefined;
  return { error, remedy: remedy ?? storeRemedy(secretName), then: 'fail' };
}

export function slackSender({ secret_name: name }: SlackTarget, host: ChannelHost): Send {
  return async (message, signal): Promise<Outcome> => {
    // Whoever asks for a test may have stored the secret a moment ago.
    const address = (await host.secrets(message.isTest ? 0 : undefined))[name];
    if (address === undefined || !URL.canParse(address)) {
      const error = `The secret ${name} ${address === undefined ? 'is not set' : 'is not a URL'}.`;
      return { status: null, reply: '', failure: { error, remedy: storeRemedy(name), then: 'retry' } };
    }

    const url = new URL(address);
    // The SDK's errors leave out Retry-After, so the outcome is taken from the exchange itself.
    const exchange: { answer?: Answer; cause?: unknown } = {};
    const webhook = new IncomingWebhook(address, {
      async fetch(_, init) {
        const request = { headers: init?.headers ?? {}, body: init?.body as string };
        try {
          exchange.answer = await post(url, request, host, signal);
        } catch (cause) {
          throw (exchange.cause = cause);
        }
        return new Response(exchange.answer.reply, { status: exchange.answer.status });
      },
    });
    const isSent = await webhook.send(payloadOf(message)).then(
      ({ text }) => text === 'ok',
      () => false,
    );
    const { answer, cause } = exchange;
    if (!answer) return unanswered(url, cause);
    // Any other server might echo the URL, which is the secret.
    const said = { status: answer.status, reply: SLACKS_ERROR.test(answer.reply) ? answer.reply : '' };
    return isSent ? said : { ...said, failure: failureOf(answer, name) };
  };
}
