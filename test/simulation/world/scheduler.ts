import { setImmediate as turnOfEventLoop } from 'node:timers/promises';

const MAX_REAL_WAIT_MS = 30_000;

/** One chain of awaits in the product, such as an invocation. */
export interface Strand {
  /** How many simulated operations it is waiting for. */
  waits: number;
  done: boolean;
}

interface Entry {
  readonly atMs: number;
  readonly action: () => void;
}

/** Node runs a tick only when no microtask is left, and that costs far less than a turn of the event loop. */
const microtasksDrained = (): Promise<void> => new Promise((resolve) => process.nextTick(resolve));

/** Virtual time. It takes one step at a time, and lets all that the step sets off finish before the next. */
export class Scheduler {
  /** Counts steps, and so orders what happens within one millisecond. */
  step = 0;
  /** The latest first. */
  readonly #agenda: Entry[] = [];
  #running: Strand | undefined;

  constructor(public nowMs: number) {}

  /** When the next thing is due. */
  get nextMs(): number {
    return this.#agenda.at(-1)?.atMs ?? Infinity;
  }

  after(ms: number, action: () => void): () => void {
    const entry = { atMs: this.nowMs + Math.max(0, Math.ceil(ms)), action };
    this.#agenda.splice(this.#agenda.findLastIndex(({ atMs }) => atMs > entry.atMs) + 1, 0, entry);
    return () => {
      const place = this.#agenda.indexOf(entry);
      if (place >= 0) this.#agenda.splice(place, 1);
    };
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Must be the only strand that its step starts or resumes. */
  start(work: () => Promise<void>): void {
    const strand = (this.#running = { waits: 0, done: false as boolean });
    void work().finally(() => (strand.done = true));
  }

  /** Suspends the running strand until a later step calls `resume` with what it should return or throw. */
  suspend<Value>(arrange: (resume: (outcome: () => Value) => void) => void): Promise<Value> {
    const strand = this.#running;
    if (strand) strand.waits += 1;
    return new Promise((resolve, reject) =>
      arrange((outcome) => {
        this.#running = strand;
        if (strand) strand.waits -= 1;
        try {
          resolve(outcome());
        } catch (error) {
          reject(error);
        }
      }),
    );
  }

  /** Stops early at `maxStep`, so that a livelock ends too. */
  async runFor(ms: number, maxStep: number): Promise<void> {
    const endMs = this.nowMs + ms;
    while (this.nextMs <= endMs) {
      if (this.step >= maxStep) return;
      const { atMs, action } = this.#agenda.pop()!;
      this.nowMs = atMs;
      this.step += 1;
      action();
      await microtasksDrained();
      if (this.#isBusy()) await this.#waitForRealWork();
      this.#running = undefined;
    }
    this.nowMs = endMs;
  }

  #isBusy(): boolean {
    return this.#running?.waits === 0 && !this.#running.done;
  }

  /** A lazy import or a file read takes real time. Virtual time stands still for it, or no seed would replay. */
  async #waitForRealWork(): Promise<void> {
    const deadline = performance.now() + MAX_REAL_WAIT_MS;
    while (this.#isBusy()) {
      if (performance.now() > deadline) throw new Error('A handler waits for something that is not a port.');
      await turnOfEventLoop();
    }
  }
}
