import type { Destination, EmailTarget, SlackTarget, Target } from '../../delivery/destination.js';
import { invalidInput } from '../../errors.js';
import { belongsTo, secretPrefixOf } from '../../integrations/secrets.js';
import type { Notice } from '../../notifications/notice.js';
import type { Channel, ChannelChange, ChannelRequest } from '../schemas/delivery.js';
import { Destinations, destinationView } from './destinations.js';

type ChannelTarget = SlackTarget | EmailTarget;

const TEST_NOTICE: Notice = {
  title: 'This channel works',
  lines: ['Somebody asked Muster for a test.'],
  path: '/console/',
  is_urgent: false,
};

const addressOf = (target: ChannelTarget): string =>
  target.kind === 'slack' ? target.secret_name : target.address;

export class Channels extends Destinations<ChannelTarget, Channel> {
  protected readonly noun = 'channel';
  protected readonly testBodyOf = (): Notice => TEST_NOTICE;

  /** Its first test shows whether a secret works, and asks an address to confirm. */
  async create(request: ChannelRequest & { events: string[]; description: string }): Promise<Channel> {
    const target = this.#targetOf(request);
    const { items } = await this.list({ limit: 1_000 });
    const twin = items.find((channel) => channel.target === addressOf(target));
    if (twin)
      throw invalidInput([
        { field: '', message: `${twin.id} sends there already. Change its events instead.` },
      ]);
    const channel = await this.add(target, request);
    await this.test(channel.id);
    return this.viewOf(channel);
  }

  async change(id: string, change: ChannelChange): Promise<Channel> {
    const channel = await this.update(id, change);
    // Only a test finds out whether an address is this project's to write to.
    if (change.enabled && channel.target.kind === 'email') await this.test(id);
    return this.viewOf(channel);
  }

  protected isOwn(target: Target): target is ChannelTarget {
    return target.kind !== 'webhook';
  }

  protected viewOf(channel: Destination<ChannelTarget>): Channel {
    return { ...destinationView(channel), kind: channel.target.kind, target: addressOf(channel.target) };
  }

  #targetOf({ slack_secret, email }: ChannelRequest): ChannelTarget {
    const { project } = this.caller;
    if (email !== undefined && slack_secret === undefined) {
      if (this.courier.sendsMail) return { kind: 'email', address: email.toLowerCase() };
      const message =
        'mail goes through Amazon SNS. Set MUSTER_MAIL_TOPIC to the ARN of a topic, and restart';
      throw invalidInput([{ field: 'email', message }]);
    }
    if (slack_secret === undefined || email !== undefined)
      throw invalidInput([{ field: '', message: 'Give one of slack_secret and email.' }]);
    if (belongsTo(project, slack_secret)) return { kind: 'slack', secret_name: slack_secret };
    // What was given may be the URL itself, so it is not repeated.
    const message = `give the name of a secret that holds the URL, such as ${secretPrefixOf(project)}SLACK_URL`;
    throw invalidInput([{ field: 'slack_secret', message }]);
  }
}
