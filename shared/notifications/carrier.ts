/** A channel is sent few messages however much happens: what comes while it rests joins the next. */
import { TEST_TYPE } from '../delivery/delivery.js';
import type { Destination, EmailTarget, Health, SlackTarget } from '../delivery/destination.js';
import type { Carrier } from '../delivery/lane.js';
import type { Reach } from '../delivery/post.js';
import type { Secrets } from '../integrations/secrets.js';
import type { Clock } from '../ports/clock.js';
import { compose, type Send } from './message.js';
import type { Notice } from './notice.js';

export interface ChannelHost extends Reach {
  readonly clock: Clock;
  /** Where people reach the deployment, with no trailing slash. */
  readonly publicUrl: string;
  readonly mailer: (project: string, to: EmailTarget) => Promise<Send>;
  readonly secrets: (maxAgeMs?: number) => Promise<Secrets>;
}

const NOTICES_A_MESSAGE = 100;
/** Slack takes one message a second. */
const GAP_MS = 1_000;
const BURST = { messages: 5, ms: 60_000 } as const;

function pace(health: Health, nowMs: number): Health {
  const sent_ms = [...health.sent_ms, nowMs].slice(-BURST.messages);
  const burstEndMs = (sent_ms.at(-BURST.messages) ?? 0) + BURST.ms;
  return {
    ...health,
    sent_ms,
    resting_until_ms: Math.max(health.resting_until_ms, nowMs + GAP_MS, burstEndMs),
  };
}

type Channel = Destination<SlackTarget | EmailTarget>;

/** Each service's SDK is loaded when its first message is sent. */
async function senderOf({ project, target }: Channel, host: ChannelHost): Promise<Send> {
  return target.kind === 'slack'
    ? (await import('./slack.js')).slackSender(target, host)
    : host.mailer(project, target);
}

export function channelCarrier(channel: Channel, host: ChannelHost): Carrier {
  return {
    batchSize: NOTICES_A_MESSAGE,
    pace,
    async send(deliveries, signal) {
      const notices = deliveries.map(({ body }) => body as Notice);
      const isTest = deliveries.some(({ type }) => type === TEST_TYPE);
      const send = await senderOf(channel, host);
      const outcome = await send({ ...compose(notices, channel.project, host.publicUrl), isTest }, signal);
      return deliveries.map(() => outcome);
    },
  };
}
