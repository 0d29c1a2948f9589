/** Turns an event into a delivery for each destination that wants it. It sends nothing, so it never waits. */
import type { Envelope } from '../bus/envelope.js';
import { isAmong } from '../bus/subscriptions.js';
import { allOf } from '../concurrency.js';
import type { TaskStore } from '../core/task-store.js';
import { noticeOf } from '../notifications/notice.js';
import type { Ports } from '../ports/index.js';
import { isForWebhooks, webhookBody } from '../webhooks/events.js';
import { newDelivery } from './delivery.js';
import { listDestinations, typesFor } from './destination.js';
import { DeliveryLog } from './log.js';
import { remind } from './reminders.js';

const CLOCK_SKEW_MS = 500;

export async function takeIn(
  envelope: Envelope,
  { records, clock }: Pick<Ports, 'records' | 'clock'>,
  tasks: TaskStore,
): Promise<void> {
  if (envelope.practice || !isForWebhooks(envelope.type)) return;
  const destinations = await listDestinations(records, envelope.project);
  const wanting = destinations.filter((destination) => isAmong(typesFor(destination), envelope.type));
  const isNotified = wanting.some(({ target }) => target.kind !== 'webhook');
  const notice = isNotified ? await noticeOf(envelope, tasks) : undefined;
  await allOf(
    wanting.map(async (to) => {
      const body = to.target.kind === 'webhook' ? webhookBody(envelope) : notice;
      const log = new DeliveryLog(records, to);
      if (!body || !(await log.add(newDelivery(to, envelope, body, clock.now())))) return;
      // The lane has most likely left this very reminder, so a dead endpoint's events cause it no visits.
      const { project, id, health } = to;
      const at_ms = health.resting_until_ms;
      if (at_ms > clock.now()) await remind(records, { project, id, at_ms, cause: 'lane' });
      if (at_ms < clock.now() + CLOCK_SKEW_MS) await log.remind(clock.now());
    }),
  );
}
