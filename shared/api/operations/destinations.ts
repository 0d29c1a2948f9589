/** What the API does alike for webhooks and for channels. */
import { randomUUID } from 'node:crypto';
import { envelopeOf, type Envelope } from '../../bus/envelope.js';
import { forEachAtOnce } from '../../concurrency.js';
import { newDelivery, TEST_TYPE, type Delivery } from '../../delivery/delivery.js';
import {
  addDestination,
  changeDestination,
  HEALTHY,
  listDestinations,
  MAX_DESTINATIONS,
  newDestinationId,
  readDestination,
  resubscribe,
  type Destination,
  type Target,
} from '../../delivery/destination.js';
import { DeliveryLog } from '../../delivery/log.js';
import type { CourierOffice } from '../../delivery/office.js';
import { DISABLED_BY_A_PERSON } from '../../delivery/upkeep.js';
import { MusterError } from '../../errors.js';
import { pageQueryOf, pageView } from '../paging.js';
import type { Visitor } from '../route.js';
import type { Page } from '../schemas/common.js';
import type {
  DeliveryDetail,
  DeliveryQuery,
  DeliveryView,
  DestinationDeletion,
  DestinationView,
  Replay,
  ReplayRequest,
  WebhookChange,
} from '../schemas/delivery.js';

const REPLAYS_A_REQUEST = 200;
const REPLAYS_AT_ONCE = 16;

export const timeOf = (ms: number): string => new Date(ms).toISOString();

function deliveryView({
  id,
  type,
  subject,
  status,
  created_at,
  due_ms,
  error,
  attempts,
}: Delivery): DeliveryView {
  const next_attempt_at = due_ms === null ? null : timeOf(due_ms);
  return { id, type, subject, status, created_at, next_attempt_at, error, attempts: [...attempts] };
}

export function destinationView(destination: Destination): DestinationView {
  const { id, events, description, disabled_reason, health, created_at } = destination;
  const enabled = disabled_reason === null;
  return {
    id,
    events: [...events],
    description,
    enabled,
    disabled_reason,
    failure: health.failure,
    created_at,
  };
}

export abstract class Destinations<To extends Target, View> {
  protected abstract readonly noun: string;
  protected abstract isOwn(target: Target): target is To;
  protected abstract viewOf(destination: Destination<To>): View;
  protected abstract testBodyOf(event: Envelope): object;

  constructor(protected readonly caller: Visitor) {}

  /** Oldest first. */
  async list(query: Omit<DeliveryQuery, 'status'>): Promise<Page<View>> {
    const { after = '', limit } = pageQueryOf(query);
    const rest = (await this.#all()).filter(({ id }) => id > after);
    const next = rest.length > limit ? (rest[limit - 1]?.id ?? null) : null;
    return pageView({ items: rest.slice(0, limit).map((one) => this.viewOf(one)), next });
  }

  async get(id: string): Promise<View> {
    return this.viewOf(await this.require(id));
  }

  async delete(id: string): Promise<DestinationDeletion> {
    const { ports, project } = this.caller;
    const remains = { project, id, deleted_ms: ports.clock.now() };
    await changeDestination(ports.records, await this.require(id), () => remains);
    await resubscribe(ports.records, project);
    return { id, deleted: true };
  }

  async test(id: string): Promise<DeliveryView> {
    const { ports, project } = this.caller;
    const destination = await this.#requireEnabled(id);
    const nowMs = ports.clock.now();
    const occurrence = { id: randomUUID(), type: TEST_TYPE, project, subject: id, time: timeOf(nowMs) };
    const event = envelopeOf({ ...occurrence, data: {} });
    const delivery = newDelivery(destination, event, this.testBodyOf(event), nowMs);
    await this.#logOf(id).add(delivery);
    await this.#rouse(id);
    return deliveryView(delivery);
  }

  /** Newest first. */
  async listDeliveries(id: string, query: DeliveryQuery): Promise<Page<DeliveryView>> {
    await this.require(id);
    const { items, next } = await this.#logOf(id).page(pageQueryOf(query), query.status);
    return pageView({ items: items.map(deliveryView), next });
  }

  async getDelivery(id: string, deliveryId: string): Promise<DeliveryDetail> {
    await this.require(id);
    const delivery = await this.#requireDelivery(id, deliveryId);
    return { ...deliveryView(delivery), body: delivery.body };
  }

  async replay(id: string, deliveryId: string): Promise<DeliveryView> {
    await this.#requireEnabled(id);
    const delivery = await this.#requireDelivery(id, deliveryId);
    const replayed = await this.#logOf(id).replay(delivery, this.caller.ports.clock.now());
    await this.#rouse(id);
    return deliveryView(replayed ?? delivery);
  }

  /** Oldest first, and tests aside. */
  async replayFailed(id: string, { after }: ReplayRequest): Promise<Replay> {
    await this.#requireEnabled(id);
    const log = this.#logOf(id);
    const { items, next } = await log.page({ after, limit: REPLAYS_A_REQUEST, descending: false }, 'failed');
    const events = items.filter(({ type }) => type !== TEST_TYPE);
    const nowMs = this.caller.ports.clock.now();
    await forEachAtOnce(events, REPLAYS_AT_ONCE, (delivery) => log.replay(delivery, nowMs));
    await this.#rouse(id);
    return { replayed: events.length, continue_after: next };
  }

  protected get courier(): CourierOffice {
    if (this.caller.courier) return this.caller.courier;
    throw new MusterError('unavailable', 'This deployment has no courier.');
  }

  protected async add(
    target: To,
    { events, description }: Pick<Destination, 'events' | 'description'>,
  ): Promise<Destination<To>> {
    const { ports, project } = this.caller;
    if ((await this.#all()).length >= MAX_DESTINATIONS)
      throw new MusterError(
        'wrong_state',
        `A project may have ${MAX_DESTINATIONS} ${this.noun}s. Delete one first.`,
      );
    const nowMs = ports.clock.now();
    const destination = {
      project,
      id: newDestinationId(target, nowMs),
      target,
      events: [...new Set(events)],
      description,
      disabled_reason: null,
      health: HEALTHY,
      created_at: timeOf(nowMs),
    };
    await addDestination(ports.records, destination);
    await resubscribe(ports.records, project);
    return destination;
  }

  /** One that is enabled again, or given another address, starts with a clean record and at once. */
  protected async update(
    id: string,
    { url, events, description, enabled }: WebhookChange,
    retarget: (target: To) => To = (target) => target,
  ): Promise<Destination<To>> {
    const { ports, project } = this.caller;
    const startsAfresh = enabled === true || url !== undefined;
    const changed = await changeDestination(ports.records, await this.require(id), (before) => ({
      ...before,
      target: retarget(before.target as To),
      ...(events && { events: [...new Set(events)] }),
      ...(description !== undefined && { description }),
      ...(enabled !== undefined && { disabled_reason: enabled ? null : DISABLED_BY_A_PERSON }),
      ...(startsAfresh && { health: HEALTHY }),
    }));
    if (!changed) throw this.#missing(id);
    await resubscribe(ports.records, project);
    if (startsAfresh) await this.#rouse(id);
    return changed;
  }

  protected async require(id: string): Promise<Destination<To>> {
    const destination = await readDestination(this.caller.ports.records, {
      project: this.caller.project,
      id,
    });
    if (destination && this.isOwn(destination.target)) return { ...destination, target: destination.target };
    throw this.#missing(id);
  }

  #missing(id: string): MusterError {
    return new MusterError('not_found', `There is no ${this.noun} "${id}".`);
  }

  async #all(): Promise<Destination<To>[]> {
    const all = await listDestinations(this.caller.ports.records, this.caller.project);
    return all.filter((one): one is Destination<To> => this.isOwn(one.target));
  }

  async #requireEnabled(id: string): Promise<Destination<To>> {
    const destination = await this.require(id);
    if (destination.disabled_reason === null) return destination;
    throw new MusterError(
      'wrong_state',
      `The ${this.noun} is disabled. ${destination.disabled_reason} Enable it first.`,
    );
  }

  async #requireDelivery(id: string, deliveryId: string): Promise<Delivery> {
    const delivery = await this.#logOf(id).get(deliveryId);
    if (delivery) return delivery;
    throw new MusterError('not_found', `The log of ${id} has no delivery "${deliveryId}".`);
  }

  #logOf(id: string): DeliveryLog {
    return new DeliveryLog(this.caller.ports.records, { project: this.caller.project, id });
  }

  /** A person's request ends a rest, all but the second that a channel needs between messages. */
  async #rouse(id: string): Promise<void> {
    const { ports, project } = this.caller;
    await changeDestination(ports.records, { project, id }, ({ health, ...rest }) => {
      const resting_until_ms = Math.min(health.resting_until_ms, (health.sent_ms.at(-1) ?? 0) + 1_000);
      return { ...rest, health: { ...health, resting_until_ms } };
    });
    await this.#logOf(id).remind(ports.clock.now());
    await this.courier.wake();
  }
}
