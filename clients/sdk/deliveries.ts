/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging -- The loop below supplies the methods. */
import type {
  Channel,
  ChannelChange,
  ChannelRequest,
  DeliveryDetail,
  DeliveryView as Delivery,
  DestinationDeletion,
  Replay,
  ReplayRequest,
  RotationRequest,
  Webhook,
  WebhookChange,
  WebhookRequest,
  WebhookWithSecret,
} from '../../shared/api/schemas/delivery.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions, Transport } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type {
  Channel,
  ChannelChange,
  ChannelRequest,
  Delivery,
  DeliveryDetail,
  DestinationDeletion,
  Replay,
  ReplayRequest,
};
export type { RotationRequest, Webhook, WebhookChange, WebhookRequest, WebhookWithSecret };
export type DeliveryQuery = PageQuery & { readonly status?: Delivery['status'] | undefined };

/** What webhooks and channels have alike. `$` stands for `Webhook` or `Channel`. */
interface Shared<View, Change> {
  list$s(query?: PageQuery, options?: RequestOptions): Promise<Page<View>>;
  iterate$s(query?: PageQuery, options?: RequestOptions): AsyncGenerator<View>;
  get$(id: string, options?: RequestOptions): Promise<View>;
  change$(id: string, body: Change, options?: RequestOptions): Promise<View>;
  delete$(id: string, options?: RequestOptions): Promise<DestinationDeletion>;
  /** The delivery is still pending. Read it again for its result. */
  test$(id: string, options?: RequestOptions): Promise<Delivery>;
  list$Deliveries(id: string, query?: DeliveryQuery, options?: RequestOptions): Promise<Page<Delivery>>;
  iterate$Deliveries(id: string, query?: DeliveryQuery, options?: RequestOptions): AsyncGenerator<Delivery>;
  get$Delivery(id: string, deliveryId: string, options?: RequestOptions): Promise<DeliveryDetail>;
  replay$Delivery(id: string, deliveryId: string, options?: RequestOptions): Promise<Delivery>;
  /** Sends again what failed. Call it with `after` for as long as it gives `continue_after`. */
  replay$(id: string, body?: ReplayRequest, options?: RequestOptions): Promise<Replay>;
}

type Named<Group, Noun extends string> = {
  [
    Name in keyof Group as Name extends `${infer Verb}$${infer Rest}` ? `${Verb}${Noun}${Rest}` : never
  ]: Group[Name];
};

function sharedOf(base: string, transport: Pick<Transport, 'json'>): Shared<unknown, object> {
  const shared: Shared<unknown, object> = {
    list$s: (query, options) => transport.json('GET', [base], { query, ...options }),
    iterate$s: (query, options) =>
      itemsOf((cursor) => shared.list$s({ ...query, cursor }, options), query?.cursor),
    get$: (id, options) => transport.json('GET', [base, id], { ...options }),
    change$: (id, body, options) => transport.json('PUT', [base, id], { body, ...options }),
    delete$: (id, options) => transport.json('DELETE', [base, id], { ...options }),
    test$: (id, options) => transport.json('POST', [base, id, 'test'], { ...options }),
    list$Deliveries: (id, query, options) =>
      transport.json('GET', [base, id, 'deliveries'], { query, ...options }),
    iterate$Deliveries: (id, query, options) =>
      itemsOf((cursor) => shared.list$Deliveries(id, { ...query, cursor }, options), query?.cursor),
    get$Delivery: (id, deliveryId, options) =>
      transport.json('GET', [base, id, 'deliveries', deliveryId], { ...options }),
    replay$Delivery: (id, deliveryId, options) =>
      transport.json('POST', [base, id, 'deliveries', deliveryId, 'replay'], { ...options }),
    replay$: (id, body = {}, options) => transport.json('POST', [base, id, 'replay'], { body, ...options }),
  };
  return shared;
}

/** Webhooks, and the channels in which people are notified. All need an admin's key. */
export class DeliveryMethods extends Methods {
  /** Keep the secret: it is not shown again. */
  createWebhook(body: WebhookRequest, options?: RequestOptions): Promise<WebhookWithSecret> {
    return this.transport.json('POST', ['webhooks'], { body, ...options });
  }

  rotateWebhookSecret(
    id: string,
    body: RotationRequest = {},
    options?: RequestOptions,
  ): Promise<WebhookWithSecret> {
    return this.transport.json('POST', ['webhooks', id, 'rotate'], { body, ...options });
  }

  /** It also queues a test. */
  createChannel(body: ChannelRequest, options?: RequestOptions): Promise<Channel> {
    return this.transport.json('POST', ['notifications'], { body, ...options });
  }
}

export interface DeliveryMethods
  extends
    Named<Shared<Webhook, WebhookChange>, 'Webhook'>,
    Named<Shared<Channel, ChannelChange>, 'Channel'> {}

for (const [noun, base] of Object.entries({ Webhook: 'webhooks', Channel: 'notifications' })) {
  // Only the names are wanted here, so nothing is sent through this transport.
  const names = Object.keys(sharedOf(base, {} as Pick<Transport, 'json'>));
  for (const name of names as (keyof Shared<unknown, object>)[]) {
    Reflect.set(
      DeliveryMethods.prototype,
      name.replace('$', noun),
      function (this: DeliveryMethods, ...args: never[]): unknown {
        const shared: Record<typeof name, (...given: never[]) => unknown> = sharedOf(base, this.transport);
        return shared[name](...args);
      },
    );
  }
}
