import { LRUCache } from 'lru-cache';
import { isAtRest, type Task } from '../domain/task.js';

/** In subtasks. The largest plan fits either. */
const ROOM = { live: 60_000, atRest: 12_000 } as const;

interface Cached {
  readonly task: Task;
  readonly seq: number;
}

/**
 * The latest known state of each task. Those at rest have a small share of their own: they are seldom read
 * again, and neither a stream of them nor the janitor's pass should fill the heap or push out the live.
 */
export class HeadCache<Head extends Cached> {
  readonly #live = this.#create(ROOM.live);
  readonly #atRest = this.#create(ROOM.atRest);

  get(key: string): Head | undefined {
    return this.#live.get(key) ?? this.#atRest.get(key);
  }

  /** Keeps whichever is the later. */
  offer(key: string, head: Head): void {
    if ((this.get(key)?.seq ?? 0) >= head.seq) return;
    const [home, other] = isAtRest(head.task) ? [this.#atRest, this.#live] : [this.#live, this.#atRest];
    other.delete(key);
    home.set(key, head);
  }

  delete(key: string): void {
    this.#live.delete(key);
    this.#atRest.delete(key);
  }

  #create(maxSize: number): LRUCache<string, Head> {
    return new LRUCache({
      maxSize,
      sizeCalculation: ({ task }) => task.graph.subtasks.length + 10 + Math.floor(task.goal.length / 1_000),
    });
  }
}
