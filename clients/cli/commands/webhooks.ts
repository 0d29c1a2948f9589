import type { MusterClient, WebhookWithSecret } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { toSeconds } from '../output/format.js';
import { say } from '../output/terminal.js';
import type { Kind } from './destinations.js';
import { report } from './report.js';

export const kind: Kind = {
  group: 'webhooks',
  callsOf: (client) => ({
    list: () => client.iterateWebhooks(),
    get: (id) => client.getWebhook(id),
    change: (id, change) => client.changeWebhook(id, change),
    remove: (id) => client.deleteWebhook(id),
    test: (id) => client.testWebhook(id),
    log: (id, query) => client.iterateWebhookDeliveries(id, query),
    delivery: (id, deliveryId) => client.getWebhookDelivery(id, deliveryId),
    replay: (id, deliveryId) => client.replayWebhookDelivery(id, deliveryId),
    replayFailed: (id, request) => client.replayWebhook(id, request),
  }),
};

/** The secret is all that goes to the standard output. */
function reveal(
  host: Host,
  flags: ClientFlags,
  call: (client: MusterClient) => Promise<WebhookWithSecret>,
): Promise<number> {
  return report(host, flags, call, ({ id, secret, old_secret_expires_at: until }) => {
    say(`This is the secret of ${id}. Give it to the receiver now: it is not shown again.`);
    say(until ? `The old one signs too until ${toSeconds(until)}.` : `Then try: muster webhooks test ${id}`);
    return secret;
  });
}

export function add(
  host: Host,
  flags: ClientFlags & { events?: string[]; description?: string },
  url: string,
): Promise<number> {
  const { events, description } = flags;
  return reveal(host, flags, (client) => client.createWebhook({ url, events, description }));
}

export function rotate(
  host: Host,
  flags: ClientFlags & { overlapHours: number },
  id: string,
): Promise<number> {
  return reveal(host, flags, (client) =>
    client.rotateWebhookSecret(id, { overlap_seconds: flags.overlapHours * 3_600 }),
  );
}
