import { wakeCourierAt, type WakeUp } from '../../shared/aws/courier-queue.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import type { Envelope } from '../../shared/bus/envelope.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { decodeRecord } from '../../shared/core/versions.js';
import { carriersOf } from '../../shared/delivery/carriers.js';
import { Courier } from '../../shared/delivery/courier.js';
import { takeIn } from '../../shared/delivery/intake.js';
import { ATTEMPT_TIMEOUT_MS } from '../../shared/delivery/post.js';
import { takeSeat } from '../../shared/delivery/seat.js';
import { parseSettings } from '../../shared/settings.js';
import { integrationSecrets } from '../support/integration-secrets.js';
import { createSqsHandler, type SqsHandler } from '../support/sqs-handler.js';
import { logger } from '../support/telemetry.js';

/** Left for recording the last attempts, and for giving up the seat. */
const WIND_DOWN_MS = 5_000;

const ports = createAwsPorts(logger);
const { clock } = ports;
const tasks = new TaskStore(ports);
const { allowHosts, publicUrl = requiredVariable(VARIABLES.apiUrl) } = parseSettings(process.env);
const mailTopic = requiredVariable(VARIABLES.mailTopicArn);
const carrierFor = carriersOf({
  clock,
  allowHosts,
  mailer: async (project, to) =>
    (await import('../../shared/aws/sns-mail.js')).emailSender(project, to, mailTopic),
  publicUrl,
  secrets: integrationSecrets(ports),
});
const courier = new Courier({ ports, carrierFor });
const wakeAt = (atMs: number): Promise<void> => wakeCourierAt(atMs, clock);

export const handler: SqsHandler = createSqsHandler(async ({ bodies, context }) => {
  for (const body of bodies) {
    const message = decodeRecord(body) as Envelope | WakeUp;
    if (!('wake_ms' in message)) await takeIn(message, ports, tasks);
    else if (message.wake_ms > clock.now()) await wakeAt(message.wake_ms);
  }
  const leftMs = context.getRemainingTimeInMillis();
  const untilMs = clock.now() + leftMs;
  const signal = AbortSignal.timeout(Math.max(0, leftMs - WIND_DOWN_MS));
  const closingMs = untilMs - ATTEMPT_TIMEOUT_MS - 2 * WIND_DOWN_MS;
  courier.nudge();
  await takeSeat(ports, { untilMs, round: () => courier.round(signal, closingMs), wakeAt });
});
