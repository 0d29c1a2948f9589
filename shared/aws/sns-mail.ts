/** Mail through one SNS topic. Each subscription's filter passes only what one project sends to one address. */
import {
  paginateListSubscriptionsByTopic,
  PublishCommand,
  SNSClient,
  SNSServiceException,
  SubscribeCommand,
} from '@aws-sdk/client-sns';
import type { Failure, Outcome } from '../delivery/delivery.js';
import type { EmailTarget } from '../delivery/destination.js';
import { ATTEMPT_TIMEOUT_MS } from '../delivery/post.js';
import { messageOf } from '../errors.js';
import { derivedId } from '../hash.js';
import type { Message, Send } from '../notifications/message.js';
import { clientConfig } from './clients.js';

const CHECK_ACCESS =
  "See that the topic exists and that the deployment's AWS credentials may use it. Locally, MUSTER_MAIL_TOPIC names it.";

const refusal = (failure: Failure, status: number | null = null): Outcome => ({ status, reply: '', failure });

function outcomeOf(cause: unknown, address: string): Outcome {
  const error = `SNS failed: ${messageOf(cause).slice(0, 300)}`;
  if (!(cause instanceof SNSServiceException)) return refusal({ error, remedy: CHECK_ACCESS, then: 'retry' });
  const status = cause.$metadata.httpStatusCode ?? null;
  if (cause.name === 'FilterPolicyLimitExceededException')
    return refusal({ error, remedy: 'Remove unused subscriptions from the topic.', then: 'disable' }, status);
  if (!/already exists/i.test(cause.message))
    return refusal({ error, remedy: CHECK_ACCESS, then: 'retry' }, status);
  return refusal(
    {
      error: `${address} is subscribed to the topic for something else, such as another project.`,
      remedy: 'Use another address, such as name+project@example.com, or end that subscription in SNS.',
      then: 'disable',
    },
    status,
  );
}

const textOf = ({ items }: Message): string =>
  items.map(({ title, lines, url }) => [title, ...lines, url].join('\n')).join('\n\n');

/** SNS accepts a message whether or not anybody is subscribed, so only this shows that mail would arrive. */
async function isConfirmed(
  client: SNSClient,
  TopicArn: string,
  address: string,
  abortSignal: AbortSignal,
): Promise<boolean> {
  for await (const page of paginateListSubscriptionsByTopic({ client }, { TopicArn }, { abortSignal })) {
    const own = page.Subscriptions?.filter(
      ({ Protocol, Endpoint }) => Protocol === 'email' && Endpoint === address,
    );
    if (own?.some(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:'))) return true;
  }
  return false;
}

export function emailSender(project: string, { address }: EmailTarget, TopicArn: string | undefined): Send {
  const recipient = derivedId(project, address);
  return async (message, signal) => {
    if (TopicArn === undefined)
      return refusal({ error: 'MUSTER_MAIL_TOPIC is not set.', remedy: CHECK_ACCESS, then: 'retry' });
    const sns = new SNSClient({ ...clientConfig({ maxAttempts: 1 }), region: TopicArn.split(':')[3] ?? '' });
    const abortSignal = AbortSignal.any([signal, AbortSignal.timeout(ATTEMPT_TIMEOUT_MS)]);
    try {
      // Only a test subscribes, so somebody who has unsubscribed is not asked again by every event.
      if (message.isTest) {
        const Attributes = { FilterPolicy: JSON.stringify({ recipient: [recipient] }) };
        await sns.send(new SubscribeCommand({ TopicArn, Protocol: 'email', Endpoint: address, Attributes }), {
          abortSignal,
        });
      }
      if (!(await isConfirmed(sns, TopicArn, address, abortSignal))) {
        const error = `${address} has not confirmed its subscription, or has ended it.`;
        const remedy = 'Follow the link in the mail from AWS Notifications. A test sends that mail again.';
        return refusal({ error, remedy, then: 'retry' }, 200);
      }
      const MessageAttributes = { recipient: { DataType: 'String', StringValue: recipient } };
      const mail = { TopicArn, Subject: message.subject, Message: textOf(message), MessageAttributes };
      const { MessageId = '' } = await sns.send(new PublishCommand(mail), { abortSignal });
      return { status: 200, reply: MessageId };
    } catch (error) {
      return outcomeOf(error, address);
    } finally {
      sns.destroy();
    }
  };
}
