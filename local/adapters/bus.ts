/** The bus in one process: an inbox for each subscriber, so that none waits for another. */
import type { Subscriber } from '../../shared/bus/subscriber.js';
import type { Bus } from '../../shared/ports/messaging.js';
import { SUBSCRIBER_NAMES, type SubscriberName } from '../../shared/topology.js';
import { Inbox, type InboxPorts } from './inbox.js';

export interface LocalBus extends Bus {
  /** Events published earlier, by this process or the last, wait for this. */
  readonly start: (subscribers: Readonly<Record<SubscriberName, Subscriber>>) => Promise<void>;
  /** Lets one subscriber deal with what it has been sent, whether or not the bus was started. */
  readonly drain: (name: SubscriberName, subscriber: Subscriber) => Promise<void>;
  /** Whatever a subscriber had not finished comes again after the next start. */
  readonly stop: () => Promise<void>;
}

/** `onward` is given every event as well. */
export function createLocalBus(ports: InboxPorts, onward?: Bus): LocalBus {
  const inboxes = new Map(SUBSCRIBER_NAMES.map((name) => [name, new Inbox(name, ports)]));
  return {
    isPrivate: !onward,
    async publish(events) {
      for (const { subscribers = [], detail } of events) {
        for (const name of subscribers) await inboxes.get(name)?.add(detail);
      }
      await onward?.publish(events);
    },
    async start(subscribers) {
      for (const [name, inbox] of inboxes) await inbox.start(subscribers[name]);
    },
    async drain(name, subscriber) {
      await inboxes.get(name)?.drain(subscriber);
    },
    async stop() {
      await Promise.all([...inboxes.values()].map((inbox) => inbox.stop()));
    },
  };
}
