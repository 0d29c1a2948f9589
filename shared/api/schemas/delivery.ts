import { z } from 'zod';
import { pageQuerySchema, time } from './common.js';

const CHANNEL_EVENTS = [
  'escalation.opened',
  'budget.warning',
  'task.completed',
  'task.failed',
  'task.cancelled',
  'schedule.failed',
] as const;

const DAY_SECONDS = 86_400;
const description = z.string().max(200);
const url = z.string().max(2_000).describe('HTTPS and public, unless its host is in `MUSTER_ALLOW_HOSTS`.');
const filters = z
  .array(z.string().max(100))
  .min(1)
  .max(100)
  .describe('Types, families such as `task.*`, or `*`.');
const channelEvents = z.array(z.enum(CHANNEL_EVENTS)).min(1).max(100);
const status = z.enum(['pending', 'delivered', 'failed']);

export const webhookRequestSchema = z.strictObject({
  url,
  events: filters.default(['*']),
  description: description.default(''),
});

export const webhookChangeSchema = z
  .strictObject({ url, events: filters, description, enabled: z.boolean() })
  .partial();

export const rotationRequestSchema = z.strictObject({
  overlap_seconds: z
    .int()
    .min(0)
    .max(7 * DAY_SECONDS)
    .default(DAY_SECONDS)
    .describe('How long the old secret goes on signing, beside the new.'),
});

export const channelRequestSchema = z.strictObject({
  slack_secret: z
    .string()
    .max(120)
    .optional()
    .describe("The name of the secret that holds a Slack webhook's URL."),
  email: z.email().max(254).optional(),
  events: channelEvents.default([...CHANNEL_EVENTS]),
  description: description.default(''),
});

export const channelChangeSchema = z
  .strictObject({ events: channelEvents, description, enabled: z.boolean() })
  .partial();

const destinationSchema = z.object({
  id: z.string(),
  events: z.array(z.string()),
  description: z.string(),
  enabled: z.boolean(),
  disabled_reason: z.string().nullable(),
  failure: z
    .object({ since: time, error: z.string(), remedy: z.string() })
    .nullable()
    .describe('Null unless its latest attempts all failed.'),
  created_at: time,
});

export const webhookSchema = destinationSchema
  .extend({ url: z.string(), old_secret_expires_at: time.nullable() })
  .meta({ id: 'Webhook' });

export const webhookWithSecretSchema = webhookSchema
  .extend({ secret: z.string().describe('Shown only here.') })
  .meta({ id: 'WebhookWithSecret' });

export const channelSchema = destinationSchema
  .extend({
    kind: z.enum(['slack', 'email']),
    target: z.string().describe("The secret's name, or the address."),
  })
  .meta({ id: 'Channel' });

export const deliverySchema = z
  .object({
    id: z.string().describe('The `webhook-id` of every attempt.'),
    type: z.string(),
    subject: z.string(),
    status,
    created_at: time,
    next_attempt_at: time.nullable(),
    error: z.string().nullable(),
    attempts: z.array(
      z.object({
        at: time,
        ms: z.number(),
        status: z.int().nullable().describe('Null if nothing answered.'),
        reply: z.string().describe('The start of the answer.'),
        error: z.string().nullable(),
      }),
    ),
  })
  .meta({ id: 'Delivery' });

export const deliveryDetailSchema = deliverySchema
  .extend({ body: z.unknown() })
  .meta({ id: 'DeliveryDetail' });
export const deliveryQuerySchema = pageQuerySchema.extend({ status: status.optional() });
export const destinationDeletionSchema = z.object({ id: z.string(), deleted: z.literal(true) });

export const replayRequestSchema = z.strictObject({
  after: z
    .string()
    .regex(/^msg_\w{1,60}$/)
    .optional()
    .describe("The last answer's `continue_after`."),
});
export const replaySchema = z.object({ replayed: z.int(), continue_after: z.string().nullable() });

export type WebhookRequest = z.input<typeof webhookRequestSchema>;
export type WebhookChange = z.infer<typeof webhookChangeSchema>;
export type RotationRequest = z.input<typeof rotationRequestSchema>;
export type ChannelRequest = z.input<typeof channelRequestSchema>;
export type ChannelChange = z.infer<typeof channelChangeSchema>;
export type DestinationView = z.infer<typeof destinationSchema>;
export type Webhook = z.infer<typeof webhookSchema>;
export type WebhookWithSecret = z.infer<typeof webhookWithSecretSchema>;
export type Channel = z.infer<typeof channelSchema>;
export type DeliveryView = z.infer<typeof deliverySchema>;
export type DeliveryDetail = z.infer<typeof deliveryDetailSchema>;
export type DeliveryQuery = z.infer<typeof deliveryQuerySchema>;
export type DestinationDeletion = z.infer<typeof destinationDeletionSchema>;
export type ReplayRequest = z.infer<typeof replayRequestSchema>;
export type Replay = z.infer<typeof replaySchema>;
