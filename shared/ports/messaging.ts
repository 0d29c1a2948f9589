import type { QueueName, SubscriberName } from '../topology.js';

/** How long a queue remembers a message's `deduplicationId`. */
export const DEDUPLICATION_MS = 5 * 60_000;

export interface QueueMessage {
  /** Messages of one group arrive in order, one batch at a time. At most 128 ASCII characters. */
  readonly group: string;
  /** A second message with this id within five minutes may be dropped. At most 128 ASCII characters. */
  readonly deduplicationId: string;
  readonly body: string;
  /** No work waits for it, so a queue may keep it for a few milliseconds, to share a batch with the next. */
  readonly canWait?: boolean;
}

/** FIFO queues that deliver at least once. */
export interface Queues {
  /** Sends any number of messages. Throws unless every one was accepted. */
  send(queue: QueueName, messages: readonly QueueMessage[]): Promise<void>;
}

export interface Timers {
  /** Puts the message on the reports queue, no earlier than `atMs` (milliseconds since the epoch). */
  schedule(message: QueueMessage, atMs: number): Promise<void>;
}

export interface BusEvent {
  /** Such as `task.completed`. */
  readonly type: string;
  /** Its envelope, as JSON of at most `MAX_BODY_BYTES`. */
  readonly detail: string;
  /** Which of Muster's own subscribers are to get it. Default: none. */
  readonly subscribers?: readonly SubscriberName[];
}

/** Events for subscribers and other systems: at least once, in no order. */
export interface Bus {
  /** True if only Muster's own subscribers listen, so that an event which none of them wants need not be published. */
  readonly isPrivate?: boolean;
  /** Publishes any number of events. Throws unless every one was accepted. */
  publish(events: readonly BusEvent[]): Promise<void>;
}
