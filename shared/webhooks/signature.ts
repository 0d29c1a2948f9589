/** Symmetric signatures, as the Standard Webhooks specification has them. */
import { createHmac, randomBytes } from 'node:crypto';
import type { WebhookTarget } from '../delivery/destination.js';

const PREFIX = 'whsec_';

export const newSecret = (): string => PREFIX + randomBytes(32).toString('base64');

/** The time is the attempt's, since receivers refuse an old one. */
export function signedHeaders(
  { secret, old_secret }: WebhookTarget,
  id: string,
  body: string,
  nowMs: number,
): Record<string, string> {
  const timestamp = String(Math.floor(nowMs / 1_000));
  const secrets = old_secret && old_secret.until_ms > nowMs ? [secret, old_secret.secret] : [secret];
  const signatures = secrets.map((one) => {
    const key = Buffer.from(one.slice(PREFIX.length), 'base64');
    return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  });
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures.join(' ') };
}
