import { PutEventsCommand, type EventBridgeClient } from '@aws-sdk/client-eventbridge';
import type { Clock } from '../ports/clock.js';
import { assertBodyFits } from '../ports/limits.js';
import type { Bus, BusEvent } from '../ports/messaging.js';
import { sendInBatches, type BatchApi } from './retry.js';

export const EVENT_SOURCE = 'muster';

const TRANSIENT_CODES = new Set(['InternalException', 'InternalFailure', 'ThrottlingException']);

/** EventBridge accepts events for a bus that does not exist, so the name must come from the stack. */
export function createEventBus(eventBridge: EventBridgeClient, busName: string, clock: Clock): Bus {
  const batchApi: BatchApi<BusEvent> = {
    name: 'The event bus',
    bytesOf: ({ type, detail }) => Buffer.byteLength(type) + Buffer.byteLength(detail),
    async send(batch) {
      const Entries = batch.map(({ type, detail }) => ({
        EventBusName: busName,
        Source: EVENT_SOURCE,
        DetailType: type,
        Detail: detail,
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
