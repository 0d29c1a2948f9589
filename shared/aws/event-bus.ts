import { PutEventsCommand, type EventBridgeClient } from '@aws-sdk/client-eventbridge';
import type { Clock } from '../ports/clock.js';
import { assertBodyFits } from '../ports/limits.js';
import type { Bus, BusEvent } from '../ports/messaging.js';
import type { SubscriberName } from '../topology.js';
import { sendInBatches, type BatchApi } from './retry.js';

export const EVENT_SOURCE = 'muster';

/** Among an event's `resources`, where a subscriber's rule finds it and the envelope stays free of it. */
export const addressOf = (name: SubscriberName): string => `muster:subscriber:${name}`;

const TRANSIENT_CODES = new Set(['InternalException', 'InternalFailure', 'ThrottlingException']);

/** EventBridge accepts events for a bus that does not exist, so the name must come from the stack. */
export function createEventBus(eventBridge: EventBridgeClient, busName: string, clock: Clock): Bus {
  const batchApi: BatchApi<BusEvent> = {
    name: 'The event bus',
    bytesOf: ({ type, detail, subscribers = [] }) =>
      Buffer.byteLength([type, detail, ...subscribers.map(addressOf)].join('')),
    async send(batch) {
      const Entries = batch.map(({ type, detail, subscribers = [] }) => ({
        EventBusName: busName,
        Source: EVENT_SOURCE,
        DetailType: type,
        Detail: detail,
        ...(subscribers.length > 0 && { Resources: subscribers.map(addressOf) }),
      }));
      const { Entries: results = [] } = await eventBridge.send(new PutEventsCommand({ Entries }));
      return results.flatMap(({ ErrorCode: reason }, index) =>
        reason ? [{ index, reason, retryable: TRANSIENT_CODES.has(reason) }] : [],
      );
    },
  };

  return {
    async publish(events) {
      for (const { detail } of events) assertBodyFits(detail);
      await sendInBatches(events, batchApi, clock);
    },
  };
}
