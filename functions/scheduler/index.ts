import { decodeEnvelope, type Envelope } from '../../shared/bus/envelope.js';
import { parseSettings } from '../../shared/settings.js';
import { outsideEnvelope } from '../../shared/triggers/outside.js';
import { createScheduler } from '../../shared/triggers/scheduler.js';
import type { SqsHandler } from '../support/sqs-handler.js';
import { createSubscriberHandler } from '../support/subscriber-handler.js';
import { createTaskServices } from '../support/task-services.js';

const services = createTaskServices(parseSettings(process.env));

/** The rules that `acceptEvents` makes hand on all of an event, and Muster's own only its detail. */
function decode(body: string): Envelope {
  const event = JSON.parse(body) as object;
  return 'detail-type' in event ? outsideEnvelope(event, services.ports.clock.now()) : decodeEnvelope(body);
}

export const handler: SqsHandler = createSubscriberHandler(createScheduler(services), decode);
