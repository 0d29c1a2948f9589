import type { Delivery, Failure, Outcome } from '../delivery/delivery.js';
import type { WebhookTarget } from '../delivery/destination.js';
import type { Carrier } from '../delivery/lane.js';
import { post, unanswered, type Answer, type Reach } from '../delivery/post.js';
import type { Clock } from '../ports/clock.js';
import { signedHeaders } from './signature.js';

const AT_ONCE = 8;
const HEADERS = { 'content-type': 'application/json', 'user-agent': 'Muster' };

function remedyFor(status: number): string {
  if (status < 400) return 'Redirects are not followed, so give the final URL.';
  if (status === 404 || status === 405 || status === 410) return 'Give a URL that takes a POST.';
  if (status === 400 || status === 401 || status === 403)
    return "See that the receiver has this webhook's secret, and verifies the body as it was sent.";
  return "Read the receiver's log.";
}

function failureOf({ host }: URL, { status, retryAfterMs }: Answer): Failure {
  const error = `${host} answered with HTTP ${status}.`;
  return { error, remedy: remedyFor(status), then: status === 410 ? 'disable' : 'retry', retryAfterMs };
}

export function webhookCarrier(target: WebhookTarget, reach: Reach, clock: Clock): Carrier {
  const url = new URL(target.url);

  async function attempt(delivery: Delivery, signal: AbortSignal): Promise<Outcome> {
    const body = JSON.stringify(delivery.body);
    const headers = { ...HEADERS, ...signedHeaders(target, delivery.id, body, clock.now()) };
    try {
      const answer = await post(url, { headers, body }, reach, signal);
      const { status, reply } = answer;
      return status >= 200 && status < 300
        ? { status, reply }
        : { status, reply, failure: failureOf(url, answer) };
    } catch (error) {
      return unanswered(url, error);
    }
  }

  return {
    batchSize: AT_ONCE,
    send: (deliveries, signal) => Promise.all(deliveries.map((delivery) => attempt(delivery, signal))),
  };
}
