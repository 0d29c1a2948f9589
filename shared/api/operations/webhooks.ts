import type { Destination, Target, WebhookTarget } from '../../delivery/destination.js';
import { checkWebhook } from '../../webhooks/check.js';
import { webhookBody } from '../../webhooks/events.js';
import { newSecret } from '../../webhooks/signature.js';
import type { Webhook, WebhookChange, WebhookWithSecret } from '../schemas/delivery.js';
import { Destinations, destinationView, timeOf } from './destinations.js';

export class Webhooks extends Destinations<WebhookTarget, Webhook> {
  protected readonly noun = 'webhook';
  protected readonly testBodyOf = webhookBody;

  async create(request: { url: string; events: string[]; description: string }): Promise<WebhookWithSecret> {
    await checkWebhook(request, this.courier);
    const secret = newSecret();
    const created = await this.add({ kind: 'webhook', url: request.url, secret, old_secret: null }, request);
    return { ...this.viewOf(created), secret };
  }

  async change(id: string, change: WebhookChange): Promise<Webhook> {
    await this.require(id);
    await checkWebhook(change, this.courier);
    return this.viewOf(
      await this.update(id, change, (target) => ({ ...target, url: change.url ?? target.url })),
    );
  }

  /** The secret before last stops signing at once. */
  async rotate(id: string, overlapSeconds: number): Promise<WebhookWithSecret> {
    const secret = newSecret();
    const until_ms = this.caller.ports.clock.now() + overlapSeconds * 1_000;
    const rotated = await this.update(id, {}, (target) => ({
      ...target,
      secret,
      old_secret: overlapSeconds > 0 ? { secret: target.secret, until_ms } : null,
    }));
    return { ...this.viewOf(rotated), secret };
  }

  protected isOwn(target: Target): target is WebhookTarget {
    return target.kind === 'webhook';
  }

  protected viewOf(webhook: Destination<WebhookTarget>): Webhook {
    const { url, old_secret } = webhook.target;
    const untilMs = old_secret?.until_ms ?? 0;
    const old_secret_expires_at = untilMs > this.caller.ports.clock.now() ? timeOf(untilMs) : null;
    return { ...destinationView(webhook), url, old_secret_expires_at };
  }
}
