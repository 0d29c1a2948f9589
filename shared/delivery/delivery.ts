/** One event on its way to one destination, and the rules for trying again. No I/O. */
import type { Envelope } from '../bus/envelope.js';
import { derivedId } from '../hash.js';
import type { DestinationRef, Health } from './destination.js';

export interface Attempt {
  readonly at: string;
  readonly ms: number;
  /** Null if nothing answered. */
  readonly status: number | null;
  /** The start of the answer. */
  readonly reply: string;
  readonly error: string | null;
}

export interface Delivery {
  readonly id: string;
  readonly type: string;
  readonly subject: string;
  /** What a webhook is sent, or a channel's notice. */
  readonly body: object;
  readonly created_at: string;
  readonly status: 'pending' | 'delivered' | 'failed';
  readonly error: string | null;
  /** The latest, oldest first. */
  readonly attempts: readonly Attempt[];
  /** A replay begins the next run, which has all its attempts and all its time again. */
  readonly run: { readonly number: number; readonly began_ms: number; readonly failures: number };
  /** Null unless it is pending. */
  readonly due_ms: number | null;
}

export interface Failure {
  readonly error: string;
  readonly remedy: string;
  /** Try again, give up on this delivery, or disable its destination as well. */
  readonly then: 'retry' | 'fail' | 'disable';
  readonly retryAfterMs?: number | undefined;
}

export interface Outcome extends Pick<Attempt, 'status' | 'reply'> {
  readonly failure?: Failure;
}

const [SECOND, MINUTE, HOUR] = [1_000, 60_000, 3_600_000];

/** The wait after each failed attempt. The attempt after the last wait is the last. */
export const RETRY_WAITS_MS: readonly number[] = [
  ...[2 * SECOND, 10 * SECOND, MINUTE, 5 * MINUTE, 30 * MINUTE],
  ...[2 * HOUR, 5 * HOUR, 10 * HOUR, 24 * HOUR],
];
/** A delivery that has waited so long fails, and a destination that has failed so long is disabled. */
export const PATIENCE_MS = 72 * HOUR;
export const TEST_TYPE = 'muster.test';
const MAX_RETRY_AFTER_MS = HOUR;
const MAX_REST_MS = 5 * MINUTE;
const ATTEMPTS_KEPT = 12;

/** Its id sorts by the event's time, and is the same however often the event arrives. */
export function newDelivery(to: DestinationRef, event: Envelope, body: object, nowMs: number): Delivery {
  const stamp = Date.parse(event.time).toString(36).padStart(9, '0');
  return {
    id: `msg_${stamp}${derivedId(to.id, event.id)}`,
    type: event.type,
    subject: event.subject,
    body,
    created_at: event.time,
    status: 'pending',
    error: null,
    attempts: [],
    run: { number: 1, began_ms: nowMs, failures: 0 },
    due_ms: nowMs,
  };
}

/** Changes nothing if that run has begun already. */
export function inRun(delivery: Delivery, number: number, atMs: number): Delivery {
  if (number <= delivery.run.number) return delivery;
  const run = { number, began_ms: atMs, failures: 0 };
  return { ...delivery, status: 'pending', error: null, run, due_ms: atMs };
}

export function abandoned(delivery: Delivery, error: string): Delivery {
  return { ...delivery, status: 'failed', error, due_ms: null };
}

const askedWaitMs = (failure?: Failure): number => Math.min(failure?.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);

export function afterAttempt(delivery: Delivery, outcome: Outcome, beganMs: number, nowMs: number): Delivery {
  const { status, reply, failure } = outcome;
  const error = failure?.error ?? null;
  const attempt = { at: new Date(beganMs).toISOString(), ms: nowMs - beganMs, status, reply, error };
  const tried = { ...delivery, error, attempts: [...delivery.attempts, attempt].slice(-ATTEMPTS_KEPT) };
  if (!failure) return { ...tried, status: 'delivered', due_ms: null };

  const { run } = delivery;
  const waitMs = RETRY_WAITS_MS[run.failures];
  // Whoever asked for a test is waiting for its result.
  if (failure.then !== 'retry' || waitMs === undefined || delivery.type === TEST_TYPE)
    return abandoned(tried, failure.error);
  // Up to a tenth more, so that deliveries which failed together do not all come back together.
  const spread = 1 + parseInt(delivery.id.slice(-2), 16) / 2_560;
  const due_ms = nowMs + Math.max(Math.round(waitMs * spread), askedWaitMs(failure));
  return { ...tried, run: { ...run, failures: run.failures + 1 }, due_ms };
}

/** A destination rests as a whole when it asks to, and for longer and longer while nothing answers there. */
export function healthAfter(health: Health, outcomes: readonly Outcome[], nowMs: number): Health {
  const silences = outcomes.every(({ status }) => status === null) ? health.silences + 1 : 0;
  const restMs = Math.max(
    silences && Math.min(SECOND * 2 ** (silences - 1), MAX_REST_MS),
    ...outcomes.map(({ failure }) => askedWaitMs(failure)),
  );
  const last = outcomes.every(({ failure }) => failure) ? outcomes.at(-1)?.failure : undefined;
  const since = health.failure?.since ?? new Date(nowMs).toISOString();
  return {
    ...health,
    failure: last ? { since, error: last.error, remedy: last.remedy } : null,
    silences,
    resting_until_ms: restMs > 0 ? nowMs + restMs : 0,
  };
}
