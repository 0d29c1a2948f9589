/** A destination's deliveries, and the queue of those that are pending. Any method may be cut off, and called again. */
import { randomUUID } from 'node:crypto';
import { eachRecord, readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { RecordKey, Records, StoredRecord, TaskRef } from '../ports/storage.js';
import { inRun, type Delivery } from './delivery.js';
import type { DestinationRef } from './destination.js';
import { remind } from './reminders.js';

/** A place in the queue. It is written before the delivery that claims it, and is void once that has moved on. */
export interface Ticket {
  readonly id: string;
  readonly run: number;
  readonly due_ms: number;
}

const deliveryOf = ({ body }: StoredRecord) => (decodeRecord(body) as { delivery: Delivery }).delivery;
const ticketOf = ({ body }: StoredRecord) => (decodeRecord(body) as { ticket: Ticket }).ticket;
const indexOf = (project: string, subject: string): string => `${project}#deliveries-about/${subject}`;

export class DeliveryLog {
  readonly #log: string;
  readonly #queue: string;

  constructor(
    private readonly records: Records,
    private readonly to: DestinationRef,
  ) {
    this.#log = `${to.project}#deliveries/${to.id}`;
    this.#queue = `${to.project}#tickets/${to.id}`;
  }

  /** Says whether it is pending, and so needs a reminder. One that is there already stays as it is. */
  async add(delivery: Delivery): Promise<boolean> {
    // The news that a task was deleted holds only its id, and must outlive it.
    if (delivery.type !== 'task.deleted')
      await this.records.put({ ...this.#indexKey(delivery), version: 1, body: encodeRecord({}) });
    const stored = (await this.#put(delivery, 1)) ? delivery : await this.get(delivery.id);
    if (stored?.status !== 'pending') return false;
    await this.#enqueue(stored);
    return true;
  }

  /** Has the courier look at this destination. */
  remind(nowMs: number): Promise<void> {
    const { project, id } = this.to;
    return remind(this.records, { project, id, at_ms: nowMs, cause: randomUUID() });
  }

  async get(id: string): Promise<Delivery | undefined> {
    const record = await this.records.get({ partition: this.#log, sort: id });
    return record && deliveryOf(record);
  }

  page(query: PageQuery & { descending?: boolean }, status?: Delivery['status']): Promise<Page<Delivery>> {
    return readPage(this.records, this.#log, query, (record) => {
      const delivery = deliveryOf(record);
      return (status ?? delivery.status) === delivery.status ? delivery : undefined;
    });
  }

  /** By compare-and-set. A delivery that `change` leaves pending gets its ticket. */
  async change(id: string, change: (delivery: Delivery) => Delivery): Promise<Delivery | undefined> {
    for (;;) {
      const record = await this.records.get({ partition: this.#log, sort: id });
      if (!record) return undefined;
      const before = deliveryOf(record);
      const after = change(before);
      if (after === before) return before;
      await this.#enqueue(after);
      if (await this.#put(after, record.version + 1)) return after;
    }
  }

  /** Makes it due now, under the same id. */
  replay({ id, run }: Delivery, nowMs: number): Promise<Delivery | undefined> {
    return this.change(id, (delivery) => inRun(delivery, run.number + 1, nowMs));
  }

  /** Soonest first. */
  async tickets(limit: number): Promise<Ticket[]> {
    return (await this.records.query(this.#queue, { limit })).map(ticketOf);
  }

  /** The ticket's delivery, unless the ticket is void. A replay that has only got as far as its ticket is finished here. */
  async redeem({ id, run, due_ms }: Ticket): Promise<Delivery | undefined> {
    const delivery = await this.change(id, (stored) => inRun(stored, run, due_ms));
    return delivery?.run.number === run && delivery.due_ms === due_ms ? delivery : undefined;
  }

  discard(ticket: Ticket): Promise<void> {
    return this.records.delete(this.#ticketKey(ticket));
  }

  async remove(delivery: Delivery): Promise<void> {
    await this.records.delete(this.#indexKey(delivery));
    await this.records.delete({ partition: this.#log, sort: delivery.id });
  }

  async erase(): Promise<void> {
    for await (const record of eachRecord(this.records, this.#log)) await this.remove(deliveryOf(record));
    for await (const record of eachRecord(this.records, this.#queue)) await this.records.delete(record);
  }

  /** Removes all that was, or was to be, sent about a task. */
  static async forget(records: Records, { project, task_id }: TaskRef): Promise<void> {
    for await (const row of eachRecord(records, indexOf(project, task_id))) {
      const [id = '', sort = ''] = row.sort.split('#');
      await records.delete({ partition: new DeliveryLog(records, { project, id }).#log, sort });
      await records.delete(row);
    }
  }

  #put(delivery: Delivery, version: number): Promise<boolean> {
    const body = encodeRecord({ delivery });
    return this.records.put({ partition: this.#log, sort: delivery.id, version, body });
  }

  async #enqueue({ id, run, due_ms }: Delivery): Promise<void> {
    if (due_ms === null) return;
    const ticket = { id, run: run.number, due_ms };
    await this.records.put({ ...this.#ticketKey(ticket), version: 1, body: encodeRecord({ ticket }) });
  }

  #ticketKey({ id, run, due_ms }: Ticket): RecordKey {
    return { partition: this.#queue, sort: `${new Date(due_ms).toISOString()}#${id}#${run}` };
  }

  #indexKey({ subject, id }: Delivery): RecordKey {
    return { partition: indexOf(this.to.project, subject), sort: `${this.to.id}#${id}` };
  }
}
