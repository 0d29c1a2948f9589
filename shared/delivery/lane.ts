/** Works through one destination's queue, a batch at a time. */
import { allOf } from '../concurrency.js';
import type { Ports } from '../ports/index.js';
import {
  abandoned,
  afterAttempt,
  healthAfter,
  PATIENCE_MS,
  type Delivery,
  type Outcome,
} from './delivery.js';
import {
  changeDestination,
  readDestination,
  resubscribe,
  type Destination,
  type DestinationRef,
  type Health,
} from './destination.js';
import { DeliveryLog } from './log.js';

/** How deliveries get to one destination. */
export interface Carrier {
  readonly batchSize: number;
  /** Gives an outcome for each delivery, in order and within `ATTEMPT_TIMEOUT_MS`. It does not throw. */
  send(deliveries: readonly Delivery[], signal: AbortSignal): Promise<Outcome[]>;
  /** Lengthens the rest after a batch. Default: the next follows at once. */
  pace?(health: Health, nowMs: number): Health;
}

export interface LaneDependencies {
  readonly ports: Pick<Ports, 'records' | 'clock' | 'logger'>;
  readonly carrierFor: (destination: Destination) => Carrier;
}

const EXPIRED = 'It could not be sent within three days.';
/** The failure before may be a week old, so a new delivery has its first retries before the lapse counts. */
const GRACE_MS = 3_600_000;

function reasonToDisable(
  { failure }: Health,
  batch: readonly Delivery[],
  outcomes: readonly Outcome[],
  nowMs: number,
): string | null {
  const final = outcomes.find((outcome) => outcome.failure?.then === 'disable')?.failure;
  if (final) return final.error;
  const hasLapsed = failure !== null && nowMs - Date.parse(failure.since) > PATIENCE_MS;
  const mayRecover =
    batch.every(({ run }) => nowMs - run.began_ms < GRACE_MS) &&
    outcomes.every((outcome) => outcome.failure?.then === 'retry');
  return hasLapsed && !mayRecover ? 'Every attempt has failed for three days.' : null;
}

export class Lane {
  readonly #log: DeliveryLog;

  constructor(
    private readonly to: DestinationRef,
    private readonly dependencies: LaneDependencies,
  ) {
    this.#log = new DeliveryLog(dependencies.ports.records, to);
  }

  /** Sends one batch, if any is due. Resolves to when there may be more to do, or to undefined if there is nothing. */
  async step(signal: AbortSignal): Promise<number | undefined> {
    const { records, clock } = this.dependencies.ports;
    const destination = await readDestination(records, this.to);
    if (!destination) return undefined;
    const { health, disabled_reason } = destination;
    if (disabled_reason === null && health.resting_until_ms > clock.now()) return health.resting_until_ms;

    const carrier = this.dependencies.carrierFor(destination);
    const tickets = await this.#log.tickets(carrier.batchSize);
    const due = tickets.filter(({ due_ms }) => due_ms <= clock.now());
    if (due.length === 0) return tickets[0]?.due_ms;

    const redeemed = await Promise.all(due.map((ticket) => this.#log.redeem(ticket)));
    const batch: Delivery[] = [];
    for (const delivery of redeemed.filter((one) => one !== undefined)) {
      const isExpired = clock.now() - delivery.run.began_ms > PATIENCE_MS;
      if (disabled_reason === null && !isExpired) batch.push(delivery);
      else await this.#settle(delivery, abandoned(delivery, disabled_reason ?? EXPIRED));
    }
    if (batch.length > 0) await this.#attempt(batch, carrier, signal);
    await allOf(due.map((ticket) => this.#log.discard(ticket)));
    return clock.now();
  }

  async #attempt(batch: readonly Delivery[], carrier: Carrier, signal: AbortSignal): Promise<void> {
    const { records, clock, logger } = this.dependencies.ports;
    const beganMs = clock.now();
    const outcomes = await carrier.send(batch, signal);
    // An attempt that a shutdown cut off is nobody's failure. Its ticket stays.
    signal.throwIfAborted();
    const nowMs = clock.now();
    await allOf(
      batch.map(async (delivery, index) => {
        const outcome = outcomes[index];
        if (outcome) await this.#settle(delivery, afterAttempt(delivery, outcome, beganMs, nowMs));
      }),
    );

    const after = await changeDestination(records, this.to, (destination) => {
      const health = healthAfter(destination.health, outcomes, nowMs);
      const disabled_reason = destination.disabled_reason ?? reasonToDisable(health, batch, outcomes, nowMs);
      return { ...destination, disabled_reason, health: carrier.pace?.(health, nowMs) ?? health };
    });
    if (after?.disabled_reason) await resubscribe(records, this.to.project);
    const { project, id } = this.to;
    const error = after?.health.failure?.error;
    if (error) logger.info('A destination did not take its deliveries', { project, destination: id, error });
  }

  /** A replay that was asked for meanwhile stands. */
  async #settle({ id, run }: Delivery, settled: Delivery): Promise<void> {
    await this.#log.change(id, (stored) =>
      stored.run.number === run.number ? settled : { ...stored, attempts: settled.attempts },
    );
  }
}
