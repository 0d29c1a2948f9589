import type { Ports } from '../ports/index.js';
import type { BusEvent } from '../ports/messaging.js';
import { SUBSCRIBER_NAMES, SUBSCRIBERS, type SubscriberName } from '../topology.js';
import type { Envelope } from './envelope.js';
import { isAmong, subscribedTypes } from './subscriptions.js';

/** Serves one batch of events. It reads each subscription once, so one that was kept would miss a change. */
export class Announcement {
  readonly #wanted = new Map<string, readonly string[]>();

  constructor(private readonly ports: Pick<Ports, 'bus' | 'records'>) {}

  /** Whether anyone could want the project's events. */
  async hasAudience(project: string): Promise<boolean> {
    if (!this.ports.bus.isPrivate) return true;
    for (const name of SUBSCRIBER_NAMES) if ((await this.#wantedBy(name, project)).length > 0) return true;
    return false;
  }

  /** Publishes envelopes, each addressed to the subscribers that want it. */
  async publish(envelopes: readonly Envelope[]): Promise<void> {
    const addressees = new Map<string, SubscriberName[]>();
    const events: BusEvent[] = [];
    for (const envelope of envelopes) {
      const key = `${envelope.type} ${envelope.project}`;
      const subscribers = addressees.get(key) ?? (await this.#addresseesOf(envelope));
      addressees.set(key, subscribers);
      events.push({ type: envelope.type, detail: JSON.stringify(envelope), subscribers });
    }
    await this.ports.bus.publish(events);
  }

  async #addresseesOf({ type, project }: Envelope): Promise<SubscriberName[]> {
    const names: SubscriberName[] = [];
    for (const name of SUBSCRIBER_NAMES)
      if (isAmong(SUBSCRIBERS[name].types, type) && isAmong(await this.#wantedBy(name, project), type))
        names.push(name);
    return names;
  }

  async #wantedBy(name: SubscriberName, project: string): Promise<readonly string[]> {
    const { types, optIn } = SUBSCRIBERS[name];
    if (!optIn) return types;
    const key = `${name} ${project}`;
    const wanted = this.#wanted.get(key) ?? (await subscribedTypes(this.ports.records, project, name));
    this.#wanted.set(key, wanted);
    return wanted;
  }
}

export function announce(
  ports: Pick<Ports, 'bus' | 'records'>,
  envelopes: readonly Envelope[],
): Promise<void> {
  return new Announcement(ports).publish(envelopes);
}
