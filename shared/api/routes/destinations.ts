/** Webhooks and notifications. Even reading them takes an admin, since a URL or a reply may hold a token. */
import type { z } from 'zod';
import type { Target } from '../../delivery/destination.js';
import type { Destinations } from '../operations/destinations.js';
import { route, type Route, type Visitor } from '../route.js';
import { emptyRequestSchema, pageQuerySchema, pageSchema } from '../schemas/common.js';
import {
  channelChangeSchema,
  channelRequestSchema,
  channelSchema,
  deliveryDetailSchema,
  deliveryQuerySchema,
  deliverySchema,
  destinationDeletionSchema,
  replayRequestSchema,
  replaySchema,
  rotationRequestSchema,
  webhookChangeSchema,
  webhookRequestSchema,
  webhookSchema,
  webhookWithSecretSchema,
} from '../schemas/delivery.js';

const webhooks = async (caller: Visitor) => new (await import('../operations/webhooks.js')).Webhooks(caller);
const channels = async (caller: Visitor) => new (await import('../operations/channels.js')).Channels(caller);

function sharedRoutes<To extends Target, View>(
  base: '/webhooks' | '/notifications',
  Noun: string,
  schema: z.ZodType<View>,
  open: (caller: Visitor) => Promise<Destinations<To, View>>,
): Route[] {
  const noun = Noun.toLowerCase();
  const path = `${base}/{destination_id}` as const;
  const sending = {
    method: 'post',
    body: emptyRequestSchema,
    status: 202,
    response: deliverySchema,
  } as const;
  return [
    route({
      method: 'get',
      path: base,
      name: `list${Noun}s`,
      summary: `List the ${noun}s, oldest first`,
      query: pageQuerySchema,
      response: pageSchema(schema),
      handle: async ({ query }, caller) => (await open(caller)).list(query),
    }),
    route({
      method: 'get',
      path,
      name: `get${Noun}`,
      summary: `Read a ${noun}`,
      response: schema,
      handle: async ({ params }, caller) => (await open(caller)).get(params.destination_id),
    }),
    route({
      ...sending,
      path: `${path}/test`,
      name: `test${Noun}`,
      summary: 'Queue a test, which is tried once',
      handle: async ({ params }, caller) => (await open(caller)).test(params.destination_id),
    }),
    route({
      method: 'get',
      path: `${path}/deliveries`,
      name: `list${Noun}Deliveries`,
      summary: `List a ${noun}'s deliveries with their attempts, newest first`,
      query: deliveryQuerySchema,
      response: pageSchema(deliverySchema),
      handle: async ({ params, query }, caller) =>
        (await open(caller)).listDeliveries(params.destination_id, query),
    }),
    route({
      method: 'get',
      path: `${path}/deliveries/{delivery_id}`,
      name: `get${Noun}Delivery`,
      summary: 'Read a delivery, with its body',
      response: deliveryDetailSchema,
      handle: async ({ params }, caller) =>
        (await open(caller)).getDelivery(params.destination_id, params.delivery_id),
    }),
    route({
      ...sending,
      path: `${path}/deliveries/{delivery_id}/replay`,
      name: `replay${Noun}Delivery`,
      summary: 'Send a delivery again now, under the same id',
      handle: async ({ params }, caller) =>
        (await open(caller)).replay(params.destination_id, params.delivery_id),
    }),
    route({
      ...sending,
      path: `${path}/replay`,
      name: `replay${Noun}`,
      summary: 'Send again the deliveries that failed, 200 at a time',
      body: replayRequestSchema,
      response: replaySchema,
      handle: async ({ params, body }, caller) =>
        (await open(caller)).replayFailed(params.destination_id, body),
    }),
    route({
      method: 'delete',
      path,
      name: `delete${Noun}`,
      summary: `Delete a ${noun}, with its log and all that is pending`,
      response: destinationDeletionSchema,
      handle: async ({ params }, caller) => (await open(caller)).delete(params.destination_id),
    }),
  ];
}

export const destinationRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/webhooks',
    name: 'createWebhook',
    summary: "Send the project's events to a URL. The answer has the secret that signs them",
    body: webhookRequestSchema,
    status: 201,
    response: webhookWithSecretSchema,
    handle: async ({ body }, caller) => (await webhooks(caller)).create(body),
  }),
  route({
    method: 'put',
    path: '/webhooks/{destination_id}',
    name: 'changeWebhook',
    summary: 'Change, disable or enable a webhook. What is left out stays as it is',
    body: webhookChangeSchema,
    response: webhookSchema,
    handle: async ({ params, body }, caller) => (await webhooks(caller)).change(params.destination_id, body),
  }),
  route({
    method: 'post',
    path: '/webhooks/{destination_id}/rotate',
    name: 'rotateWebhookSecret',
    summary: 'Make a new secret. For a while, both sign',
    body: rotationRequestSchema,
    response: webhookWithSecretSchema,
    handle: async ({ params, body }, caller) =>
      (await webhooks(caller)).rotate(params.destination_id, body.overlap_seconds),
  }),
  ...sharedRoutes('/webhooks', 'Webhook', webhookSchema, webhooks),
  route({
    method: 'post',
    path: '/notifications',
    name: 'createChannel',
    summary: 'Notify a Slack channel or an email address, and queue a test',
    body: channelRequestSchema,
    status: 201,
    response: channelSchema,
    handle: async ({ body }, caller) => (await channels(caller)).create(body),
  }),
  route({
    method: 'put',
    path: '/notifications/{destination_id}',
    name: 'changeChannel',
    summary: 'Change, disable or enable a channel. What is left out stays as it is',
    body: channelChangeSchema,
    response: channelSchema,
    handle: async ({ params, body }, caller) => (await channels(caller)).change(params.destination_id, body),
  }),
  ...sharedRoutes('/notifications', 'Channel', channelSchema, channels),
].map((one) => ({ ...one, role: 'admin' }));
