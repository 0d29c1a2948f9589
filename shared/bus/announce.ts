import type { Ports } from '../ports/index.js';
import type { BusEvent } from '../ports/messaging.js';
import { SUBSCRIBER_NAMES, SUBSCRIBERS, type SubscriberName } from '../topology.js';
import type { Envelope } from './envelope.js';
import { isAmong, isSubscribed, subscribedTypes } from './subscriptions.js';

/** Whether anyone could want the project's events. */
export async function hasAudience(
  { bus, records }: Pick<Ports, 'bus' | 'records'>,
  project: string,
): Promise<boolean> {
  if (!bus.isPrivate) return true;
  for (const name of SUBSCRIBER_NAMES)
    if (!SUBSCRIBERS[name].optIn || (await isSubscribed(records, project, name))) return true;
  return false;
}

/** Publishes envelopes, each addressed to the subscribers that want it. It reads once for each project and subscriber. */
export async function announce(
  { bus, records }: Pick<Ports, 'bus' | 'records'>,
  envelopes: readonly Envelope[],
): Promise<void> {
  const asked = new Map<string, readonly string[]>();
  async function addresseesOf({ type, project }: Envelope): Promise<SubscriberName[]> {
    const names: SubscriberName[] = [];
    for (const name of SUBSCRIBER_NAMES) {
      const { types, optIn } = SUBSCRIBERS[name];
      if (!isAmong(types, type)) continue;
      const key = `${name} ${project}`;
      const wanted = asked.get(key) ?? (optIn ? await subscribedTypes(records, project, name) : types);
      asked.set(key, wanted);
      if (isAmong(wanted, type)) names.push(name);
    }
    return names;
  }

  const addressees = new Map<string, SubscriberName[]>();
  const events: BusEvent[] = [];
  for (const envelope of envelopes) {
    const key = `${envelope.type} ${envelope.project}`;
    const subscribers = addressees.get(key) ?? (await addresseesOf(envelope));
    addressees.set(key, subscribers);
    events.push({ type: envelope.type, detail: JSON.stringify(envelope), subscribers });
  }
  await bus.publish(events);
}
