/** Queues and timers in memory. A restart recovers from the ledger at once, so they need no storage. */
import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../shared/errors.js';
import { nextTurn } from '../../shared/next-turn.js';
import type { Ports } from '../../shared/ports/index.js';
import { assertMessageFits } from '../../shared/ports/limits.js';
import {
  DEDUPLICATION_MS,
  type QueueMessage,
  type Queues,
  type Timers,
} from '../../shared/ports/messaging.js';
import { idsIn } from '../../shared/telemetry/ids.js';
import { QUEUES, type QueueName } from '../../shared/topology.js';
import { backOff } from './backoff.js';
import { Holds } from './holds.js';
import { promised } from './promised.js';
import { createTimers } from './timers.js';

/** Forgetting an id early only lets a duplicate through, which consumers must bear anyway. */
const MAX_REMEMBERED_IDS = 50_000;

export type Consumers = Readonly<Record<QueueName, (bodies: string[]) => Promise<void>>>;
export type DeadLetter = (queue: QueueName, body: string) => Promise<void>;

export interface QueuePumps {
  readonly queues: Queues;
  readonly timers: Timers;
  /** Messages sent earlier wait for this. */
  readonly start: (consumers: Consumers, deadLetter: DeadLetter) => void;
  /** Resolves once the messages that were being held back have been consumed, so that no reader sees their lag. */
  readonly hurry: () => Promise<void>;
  /** Drops timers and waiting messages, and resolves when the running consumers have returned. */
  readonly stop: () => Promise<void>;
}

interface Group {
  readonly key: string;
  readonly queue: QueueName;
  /** Oldest first. A body stays here until it has been consumed. */
  readonly bodies: string[];
  /** Whether its first message can wait. */
  readonly canWait: boolean;
}

interface Handlers {
  readonly consumers: Consumers;
  readonly deadLetter: DeadLetter;
}

export function createQueuePumps({ clock, logger }: Pick<Ports, 'clock' | 'logger'>): QueuePumps {
  const groups = new Map<string, Group>();
  const sentAt = new LRUCache<string, number>({ max: MAX_REMEMBERED_IDS });
  const running = new Set<Promise<void>>();
  const holds = new Holds(clock);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let handlers: Handlers | undefined;

  function enqueue(queue: QueueName, { group, deduplicationId, body, canWait = false }: QueueMessage): void {
    if (stopping.signal.aborted) return;
    const key = `${queue} ${group}`;
    // Like high-throughput SQS, this deduplicates within a group.
    const id = `${key} ${deduplicationId}`;
    if (clock.now() - (sentAt.peek(id) ?? -Infinity) < DEDUPLICATION_MS) return;
    sentAt.set(id, clock.now());

    const waiting = groups.get(key);
    if (waiting) {
      waiting.bodies.push(body);
      if (!canWait) holds.release(key);
    } else {
      const created = { key, queue, bodies: [body], canWait };
      groups.set(key, created);
      if (handlers) pump(created, handlers);
    }
  }

  function pump(group: Group, to: Handlers): void {
    const draining = drain(group, to).finally(() => running.delete(draining));
    running.add(draining);
  }

  async function drain(
    { key, queue, bodies, canWait }: Group,
    { consumers, deadLetter }: Handlers,
  ): Promise<void> {
    const { batchSize, maxReceives } = QUEUES[queue];
    let failures = 0;
    if (canWait && bodies.length === 1) await holds.hold(key);
    while (bodies.length > 0) {
      // Messages sent in the same turn share a batch, and a busy group cannot starve I/O.
      await nextTurn();
      if (stopping.signal.aborted) break;

      // After a failure the oldest goes alone, so that a poison message takes no others with it.
      const batch = bodies.slice(0, failures === 0 ? batchSize : 1);
      try {
        await consumers[queue]([...batch]);
        bodies.splice(0, batch.length);
        failures = 0;
      } catch (error) {
        failures++;
        logger.error('A delivery failed', {
          ...idsIn(batch),
          queue,
          receives: failures,
          error: messageOf(error),
        });
        if (failures < maxReceives) {
          await backOff(clock, failures, stopping.signal);
        } else {
          for (const body of bodies.splice(0, 1)) await giveUp(queue, body, deadLetter);
          failures = 0;
        }
      }
    }
    groups.delete(key);
  }

  async function giveUp(queue: QueueName, body: string, deadLetter: DeadLetter): Promise<void> {
    try {
      await deadLetter(queue, body);
    } catch (error) {
      logger.error('A dead letter was left to the sweeper', {
        ...idsIn([body]),
        queue,
        error: messageOf(error),
      });
    }
  }

  return {
    queues: {
      send: promised((queue: QueueName, messages: readonly QueueMessage[]) => {
        messages.forEach(assertMessageFits);
        for (const message of messages) enqueue(queue, message);
      }),
    },
    timers: createTimers(clock, (message) => enqueue('reports', message), stopping.signal),
    start(consumers, deadLetter) {
      handlers = { consumers, deadLetter };
      for (const group of groups.values()) pump(group, handlers);
    },
    async hurry() {
      // One turn to take the messages, and one for the commit to be made.
      if (holds.releaseAll()) await nextTurn().then(nextTurn);
    },
    async stop() {
      stopping.abort();
      holds.releaseAll();
      await Promise.all(running);
    },
  };
}
