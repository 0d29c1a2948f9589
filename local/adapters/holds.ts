import type { Clock } from '../../shared/ports/clock.js';
import { nextTurn } from '../../shared/next-turn.js';

const HOLD_MS = 5;

/** Lets a group whose messages can all wait do so for a moment, in case one that cannot comes to share their batch. */
export class Holds {
  readonly #releases = new Map<string, () => void>();

  constructor(private readonly clock: Clock) {}

  hold(group: string): Promise<void> {
    return new Promise((resolve) => {
      // On a busy server the time is up before replies that have come are read, so they are given a turn.
      const stopTimer = this.clock.after(HOLD_MS, () => void nextTurn().then(release));
      const release = (): void => {
        stopTimer();
        if (this.#releases.get(group) === release) this.#releases.delete(group);
        resolve();
      };
      this.#releases.set(group, release);
    });
  }

  release(group: string): void {
    this.#releases.get(group)?.();
  }

  /** Says whether any group was being held. */
  releaseAll(): boolean {
    const releases = [...this.#releases.values()];
    for (const release of releases) release();
    return releases.length > 0;
  }
}
