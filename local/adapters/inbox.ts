/** The local stand-in for a subscriber's queue. An envelope is a record until its subscriber has dealt with it. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { decodeEnvelope } from '../../shared/bus/envelope.js';
import type { Subscriber } from '../../shared/bus/subscriber.js';
import { eachRecord } from '../../shared/core/pages.js';
import { messageOf } from '../../shared/errors.js';
import { derivedId } from '../../shared/hash.js';
import type { Ports } from '../../shared/ports/index.js';
import type { RecordKey } from '../../shared/ports/storage.js';
import { idsIn } from '../../shared/telemetry/ids.js';
import { DELIVERY, FUNCTIONS, type SubscriberName } from '../../shared/topology.js';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 60_000;
const DAY_MS = 86_400_000;

export type InboxPorts = Pick<Ports, 'records' | 'clock' | 'logger' | 'metrics'>;

interface Letter extends RecordKey {
  readonly failures: number;
}

export class Inbox {
  readonly #partition: string;
  /** Oldest first. One that waits for a retry is not here, so it holds up no other. */
  readonly #ready = new Map<string, Letter>();
  readonly #running = new Set<Promise<void>>();
  readonly #retries = new Set<() => void>();
  readonly #stopping = new AbortController();
  #subscriber: Subscriber | undefined;

  constructor(
    private readonly name: SubscriberName,
    private readonly ports: InboxPorts,
  ) {
    this.#partition = `#inbox#${name}`;
  }

  /** The write joins the caller's transaction, so the relay's cursor never reaches the disk before it. */
  async add(body: string): Promise<void> {
    const { records, clock } = this.ports;
    const key = {
      partition: this.#partition,
      sort: `${new Date(clock.now()).toISOString()}#${derivedId(body)}`,
    };
    if (await records.put({ ...key, version: clock.now(), body })) this.#offer({ ...key, failures: 0 });
  }

  /** Begins with what the last process left, which includes what it gave up on. */
  async start(subscriber: Subscriber): Promise<void> {
    const { records, clock } = this.ports;
    for await (const { partition, sort, version: addedMs } of eachRecord(records, this.#partition)) {
      if (clock.now() - addedMs > DELIVERY.keptDays * DAY_MS) await records.delete({ partition, sort });
      else this.#offer({ partition, sort, failures: 0 });
    }
    this.#subscriber = subscriber;
    this.#pump();
  }

  /** Starts if it has not, and resolves once all that is left waits for a retry. */
  async drain(subscriber: Subscriber): Promise<void> {
    if (!this.#subscriber) await this.start(subscriber);
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const cancel of this.#retries) cancel();
    await Promise.all(this.#running);
  }

  #offer(letter: Letter): void {
    this.#ready.set(letter.sort, letter);
    this.#pump();
  }

  #pump(): void {
    for (const letter of this.#ready.values()) {
      if (!this.#subscriber || this.#stopping.signal.aborted || this.#running.size >= DELIVERY.concurrency)
        return;
      this.#ready.delete(letter.sort);
      const delivery = this.#deliver(letter, this.#subscriber).finally(() => {
        this.#running.delete(delivery);
        this.#pump();
      });
      this.#running.add(delivery);
    }
  }

  async #deliver(letter: Letter, subscriber: Subscriber): Promise<void> {
    const { records } = this.ports;
    let body: string | undefined;
    try {
      // The publisher goes on first, and a long backlog cannot starve I/O.
      await nextTurn();
      body = (await records.get(letter))?.body;
      if (body === undefined) return;
      const envelope = decodeEnvelope(body);
      await this.#withinTime((signal) => subscriber(envelope, signal));
      await records.delete(letter);
    } catch (error) {
      if (!this.#stopping.signal.aborted)
        this.#fail({ ...letter, failures: letter.failures + 1 }, body, error);
    }
  }

  /** As in Lambda, work that outstays its time is abandoned, whether or not it heeds the signal. */
  #withinTime(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { timeoutSeconds } = FUNCTIONS[this.name];
    const stopping = this.#stopping.signal;
    stopping.throwIfAborted();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const cancel = this.ports.clock.after(timeoutSeconds * 1_000, end);
    stopping.addEventListener('abort', end);
    return new Promise<void>((resolve, reject) => {
      ending.signal.addEventListener('abort', () =>
        reject(new Error(`It ran for ${timeoutSeconds} seconds.`)),
      );
      work(ending.signal).then(resolve, reject);
    }).finally(() => {
      cancel();
      stopping.removeEventListener('abort', end);
    });
  }

  #fail(letter: Letter, body: string | undefined, error: unknown): void {
    const { clock, logger, metrics } = this.ports;
    const receives = letter.failures;
    const fields = { ...idsIn([body ?? '{}']), subscriber: this.name, receives, error: messageOf(error) };
    metrics?.count('FailedDeliveries');
    if (receives >= DELIVERY.maxReceives) {
      logger.error('An event was set aside until the next start', fields);
      return;
    }
    logger.error('A delivery failed', fields);
    const cancel = clock.after(Math.min(FIRST_RETRY_MS * 3 ** (receives - 1), MAX_RETRY_MS), () => {
      this.#retries.delete(cancel);
      this.#offer(letter);
    });
    this.#retries.add(cancel);
  }
}
