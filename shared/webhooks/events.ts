import type { Envelope } from '../bus/envelope.js';

/** `schedule.due` is the scheduler's own alarm clock, and rings until it is heard. */
export const isForWebhooks = (type: string): boolean => type !== 'schedule.due';

/** The bus's envelope, with its time also under the name that Standard Webhooks gives it. */
export const webhookBody = (envelope: Envelope): object => ({ ...envelope, timestamp: envelope.time });
