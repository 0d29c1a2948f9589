import { decodeEnvelope, type Envelope } from '../../shared/bus/envelope.js';
import type { Subscriber } from '../../shared/bus/subscriber.js';
import { createSqsHandler, type SqsHandler } from './sqs-handler.js';

/** Left for a subscriber to put things in order, and for its failure to be reported. */
const WIND_DOWN_MS = 3_000;

/** Serves the queue that a subscriber's rule fills with envelopes. */
export function createSubscriberHandler(
  subscriber: Subscriber,
  decode: (body: string) => Envelope = decodeEnvelope,
): SqsHandler {
  return createSqsHandler(async ({ bodies, context }) => {
    const signal = AbortSignal.timeout(Math.max(0, context.getRemainingTimeInMillis() - WIND_DOWN_MS));
    for (const body of bodies) await subscriber(decode(body), signal);
  });
}
