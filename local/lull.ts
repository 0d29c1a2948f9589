import { setTimeout as sleep } from 'node:timers/promises';

/** Finds a moment for work that holds up the whole process. */
export class Lull {
  #busyAtMs = -Infinity;

  constructor(private readonly quietMs: number) {}

  /** The same handler, each call of which counts as work. */
  noting<Input, Result>(handler: (input: Input) => Result): (input: Input) => Result {
    return (input) => {
      this.#busyAtMs = performance.now();
      return handler(input);
    };
  }

  /** Resolves once no work has been noted for a while, or the patience has run out, or the signal aborts. */
  async wait(patienceMs: number, signal: AbortSignal): Promise<void> {
    const deadlineMs = performance.now() + patienceMs;
    while (!signal.aborted) {
      const leftMs = Math.min(deadlineMs, this.#busyAtMs + this.quietMs) - performance.now();
      if (leftMs <= 0) return;
      await sleep(leftMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
