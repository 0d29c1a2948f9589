/** What SNS does with email subscriptions: confirming, filtering, paging, and its limits on a subject. */

export interface Mail {
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

interface Subscription {
  readonly topic: string;
  readonly address: string;
  readonly filter: string | undefined;
  isConfirmed: boolean;
}

type Input = Record<string, string | undefined>;

const PAGE_SIZE = 100;

export const SNS_OPERATIONS = ['Subscribe', 'ListSubscriptionsByTopic', 'Publish'] as const;

const element = (name: string, ...content: string[]) => `<${name}>${content.join('')}</${name}>`;
const invalid = (message: string) => ({
  status: 400,
  body: element(
    'ErrorResponse',
    element('Error', element('Code', 'InvalidParameter'), element('Message', message)),
  ),
});

export class Sns {
  readonly mail: Mail[] = [];
  readonly subscriptions: Subscription[] = [];

  /** As if its owner had followed the link. */
  confirm(address: string): void {
    for (const subscription of this.subscriptions)
      subscription.isConfirmed ||= subscription.address === address;
  }

  answer(operation: string, input: Input): { status: number; body: string } {
    const result =
      operation === 'Subscribe'
        ? this.#subscribe(input)
        : operation === 'Publish'
          ? this.#publish(input)
          : this.#list(input);
    if (typeof result !== 'string') return result;
    return { status: 200, body: element(`${operation}Response`, element(`${operation}Result`, result)) };
  }

  #subscribe({ TopicArn: topic = '', Endpoint: address = '', ...input }: Input) {
    const filter =
      input['Attributes.entry.1.key'] === 'FilterPolicy' ? input['Attributes.entry.1.value'] : undefined;
    const known = this.subscriptions.find((one) => one.topic === topic && one.address === address);
    if (known && known.filter !== filter)
      return invalid('Subscription already exists with different attributes');
    if (!known) this.subscriptions.push({ topic, address, filter, isConfirmed: false });
    return element('SubscriptionArn', 'pending confirmation');
  }

  #list({ TopicArn, NextToken = '0' }: Input) {
    const all = this.subscriptions.filter(({ topic }) => topic === TopicArn);
    const end = Number(NextToken) + PAGE_SIZE;
    const members = all
      .slice(Number(NextToken), end)
      .map(({ address, isConfirmed }, index) =>
        element(
          'member',
          element('Protocol', 'email'),
          element('Endpoint', address),
          element('SubscriptionArn', isConfirmed ? `${TopicArn}:${index}` : 'PendingConfirmation'),
        ),
      );
    return element('Subscriptions', ...members) + (end < all.length ? element('NextToken', String(end)) : '');
  }

  #publish({ TopicArn, Subject: subject = '', Message: text = '', ...input }: Input) {
    if (!/^[\x20-\x7e]{1,99}$/.test(subject)) return invalid('Invalid parameter: Subject');
    if (Buffer.byteLength(text) > 256 * 1024) return invalid('Invalid parameter: Message too long');
    const attributes = {
      [input['MessageAttributes.entry.1.Name'] ?? '']: input['MessageAttributes.entry.1.Value.StringValue'],
    };
    for (const { topic, address, filter = '{}', isConfirmed } of this.subscriptions) {
      const passes = Object.entries<unknown[]>(JSON.parse(filter)).every(([name, values]) =>
        values.includes(attributes[name]),
      );
      if (topic === TopicArn && isConfirmed && passes) this.mail.push({ to: address, subject, text });
    }
    return element('MessageId', `message-${this.mail.length}`);
  }
}
