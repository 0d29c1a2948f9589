import { assertMessageFits } from '../../../shared/ports/limits.js';
import type { QueueMessage } from '../../../shared/ports/messaging.js';
import { FUNCTIONS, QUEUES, type QueueName } from '../../../shared/topology.js';
import type { World } from './world.js';

const DEDUPLICATION_MS = 300_000;
const MAX_DELAY_MS = 200_000;

export type Ending = 'returned' | 'threw' | 'died';

export interface Consumers {
  deliver(queue: QueueName, bodies: string[]): Promise<Ending>;
  deadLetter(queue: QueueName, body: string): Promise<Ending>;
}

interface Waiting {
  readonly body: string;
  receives: number;
}

function visibilityMs(queue: QueueName): number {
  const { timeoutSeconds } = FUNCTIONS[QUEUES[queue].consumer];
  return Math.min(6 * timeoutSeconds, timeoutSeconds + 60) * 1_000;
}

/** FIFO queues and timers as SQS runs them, and worse: it would not lose a message or reorder a group. */
export class Queues {
  readonly #groups = new Map<string, Waiting[]>();
  readonly #acceptedAtMs = new Map<string, number>();
  #copies = 0;
  #isClosed = false;

  /** Nothing is delivered until `ready` resolves. */
  constructor(
    private readonly world: World,
    private readonly consumers: Consumers,
    private readonly ready: Promise<unknown> = Promise.resolve(),
  ) {}

  /** Every message and timer vanishes. */
  close(): void {
    this.#isClosed = true;
  }

  send(queue: QueueName, message: QueueMessage): void {
    assertMessageFits(message);
    const { world } = this;
    const { scheduler, random } = world;
    const { group, deduplicationId, body } = message;
    const id = `${queue} ${deduplicationId}`;
    if (scheduler.nowMs < (this.#acceptedAtMs.get(id) ?? 0) + DEDUPLICATION_MS) return;
    this.#acceptedAtMs.set(id, scheduler.nowMs);

    const later = (to: string): void =>
      void scheduler.after(random.spread(10, MAX_DELAY_MS), () => this.#enqueue(queue, to, body));
    if (world.strikes('message lost')) return;
    // In a group of its own, the copy can run beside the original.
    if (world.strikes('message duplicated')) later(`copy ${++this.#copies}`);
    if (world.strikes('message delayed')) later(group);
    else this.#enqueue(queue, group, body);
  }

  schedule(message: QueueMessage, atMs: number): void {
    const { scheduler, random } = this.world;
    scheduler.after(atMs - scheduler.nowMs + random.between(0, 1_000), () => this.send('reports', message));
  }

  #enqueue(queue: QueueName, group: string, body: string): void {
    const key = `${queue} ${group}`;
    const waiting = this.#groups.get(key) ?? [];
    if (waiting.push({ body, receives: 0 }) > 1) return;
    this.#groups.set(key, waiting);
    void this.#drain(queue, waiting);
  }

  async #drain(queue: QueueName, waiting: Waiting[]): Promise<void> {
    const { scheduler, random } = this.world;
    const { batchSize, maxReceives } = QUEUES[queue];
    await this.ready;
    while (waiting.length > 0) {
      await scheduler.sleep(random.spread(1, 200));
      if (this.#isClosed) return;
      if (waiting[0]!.receives >= maxReceives) {
        void this.#bury(queue, waiting.shift()!.body);
        continue;
      }
      const batch = waiting.slice(0, random.between(1, batchSize));
      for (const message of batch) message.receives += 1;
      const visibleAtMs = scheduler.nowMs + visibilityMs(queue);
      const bodies = batch.map(({ body }) => body);
      const ending = await this.consumers.deliver(queue, bodies);

      if (ending === 'returned') waiting.splice(0, batch.length);
      // A handler that fails asks for an early redelivery. One that dies cannot.
      else if (ending === 'threw')
        await scheduler.sleep(Math.min(2 * 3 ** (batch[0]!.receives - 1), 60) * 1_000);
      else if (!this.#isClosed) await scheduler.sleep(visibleAtMs - scheduler.nowMs);
    }
  }

  async #bury(queue: QueueName, body: string): Promise<void> {
    this.world.note(queue === 'reports' ? 'dead report' : 'dead dispatch');
    while (!this.#isClosed && (await this.consumers.deadLetter(queue, body)) !== 'returned')
      await this.world.scheduler.sleep(60_000);
  }
}
