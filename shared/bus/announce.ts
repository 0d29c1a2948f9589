import type { Ports } from '../ports/index.js';
import type { BusEvent } from '../ports/messaging.js';
import { SUBSCRIBER_NAMES, SUBSCRIBERS, type SubscriberName } from '../topology.js';
import type { Envelope } from './envelope.js';
import { isAmong, subscribedTypes } from './subscriptions.js';

/** Publishes envelopes, each addressed to the subscribers that want it. It reads once for each project and subscriber. */
export async function announce(
  { bus, records }: Pick<Ports, 'bus' | 'records'>,
  envelopes: readonly Envelope[],
): Promise<void> {
  const answers = new Map<string, readonly string[]>();
  async function wants(name: SubscriberName, { type, project }: Envelope): Promise<boolean> {
    const { types, optIn } = SUBSCRIBERS[name];
    if (!isAmong(types, type)) return false;
    if (!optIn) return true;
    const answer = answers.get(`${name} ${project}`) ?? (await subscribedTypes(records, project, name));
    answers.set(`${name} ${project}`, answer);
    return isAmong(answer, type);
  }

  const events: BusEvent[] = [];
  for (const envelope of envelopes) {
    const subscribers: SubscriberName[] = [];
    for (const name of SUBSCRIBER_NAMES) if (await wants(name, envelope)) subscribers.push(name);
    events.push({ type: envelope.type, detail: JSON.stringify(envelope), subscribers });
  }
  await bus.publish(events);
}
