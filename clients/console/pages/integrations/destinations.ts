/** Webhooks and channels of notification are managed alike. */
import type {
  Channel,
  Delivery,
  DeliveryDetail,
  MusterClient,
  Page,
  Replay,
  RequestOptions,
  Webhook,
} from '../../../sdk/index.js';

export type Destination = Webhook | Channel;
export type DestinationKind = 'webhooks' | 'notifications';

interface Methods {
  list(query: { cursor: string | undefined }, options: RequestOptions): Promise<Page<Destination>>;
  get(id: string, options: RequestOptions): Promise<Destination>;
  change(id: string, change: { enabled: boolean }): Promise<unknown>;
  remove(id: string): Promise<unknown>;
  test(id: string): Promise<unknown>;
  deliveries(
    id: string,
    query: { cursor: string | undefined },
    options: RequestOptions,
  ): Promise<Page<Delivery>>;
  delivery(id: string, deliveryId: string, options: RequestOptions): Promise<DeliveryDetail>;
  replay(id: string, deliveryId: string): Promise<unknown>;
  replayFailed(id: string, from: { after: string | undefined }): Promise<Replay>;
}

export function methodsOf(kind: DestinationKind, muster: MusterClient): Methods {
  return kind === 'webhooks'
    ? {
        list: muster.listWebhooks.bind(muster),
        get: muster.getWebhook.bind(muster),
        change: muster.changeWebhook.bind(muster),
        remove: muster.deleteWebhook.bind(muster),
        test: muster.testWebhook.bind(muster),
        deliveries: muster.listWebhookDeliveries.bind(muster),
        delivery: muster.getWebhookDelivery.bind(muster),
        replay: muster.replayWebhookDelivery.bind(muster),
        replayFailed: muster.replayWebhook.bind(muster),
      }
    : {
        list: muster.listChannels.bind(muster),
        get: muster.getChannel.bind(muster),
        change: muster.changeChannel.bind(muster),
        remove: muster.deleteChannel.bind(muster),
        test: muster.testChannel.bind(muster),
        deliveries: muster.listChannelDeliveries.bind(muster),
        delivery: muster.getChannelDelivery.bind(muster),
        replay: muster.replayChannelDelivery.bind(muster),
        replayFailed: muster.replayChannel.bind(muster),
      };
}

export function targetOf(destination: Destination): string {
  if ('url' in destination) return destination.url;
  return destination.kind === 'slack' ? `Slack, by ${destination.target}` : destination.target;
}
