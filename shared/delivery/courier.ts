/** Serves every destination side by side in one process, so that waiting for one costs the others nothing. */
import { setTimeout as sleep } from 'node:timers/promises';
import { allOf } from '../concurrency.js';
import { messageOf } from '../errors.js';
import { Lane, type LaneDependencies } from './lane.js';
import { firstReminders, remind, reminderKey, type Reminder } from './reminders.js';

/** With eight connections each, they stay within Lambda's 1,024 file descriptors. */
const MAX_VISITS = 100;
const POLL_MS = 100;
const AFTER_FAULT_MS = 10_000;

/** One step of one destination's lane. */
interface Visit {
  /** It stays stored until the visit is closed, so a crash loses nothing. */
  readonly reminder: Reminder;
  readonly ended: Promise<void>;
  /** Whether another reminder came meanwhile, and was dropped on the promise of another visit. */
  isOwedAnother: boolean;
  result?: { readonly nextMs: number | undefined };
}

export class Courier {
  readonly #visits = new Map<string, Visit>();
  #nudged = new AbortController();

  constructor(private readonly dependencies: LaneDependencies) {}

  /** Has a round that is under way look for work now, and not at its next poll. */
  nudge(): void {
    this.#nudged.abort();
  }

  /** Resolves once nothing is due or in flight. It begins no batch after `closingMs`. Run one round at a time. */
  async round(signal: AbortSignal, closingMs = Infinity): Promise<void> {
    const { clock } = this.dependencies.ports;
    try {
      while (!signal.aborted) {
        const nudged = (this.#nudged = new AbortController()).signal;
        const isOpen = clock.now() < closingMs;
        await allOf([...this.#visits.values()].map((visit) => this.#follow(visit, isOpen, signal)));
        if (isOpen) await this.#heedReminders(signal);
        if (this.#visits.size === 0 && !nudged.aborted) return;
        await sleep(POLL_MS, undefined, { signal: nudged }).catch(() => undefined);
      }
    } finally {
      await Promise.all([...this.#visits.values()].map(({ ended }) => ended));
      this.#visits.clear();
    }
  }

  async #heedReminders(signal: AbortSignal): Promise<void> {
    const { records, clock } = this.dependencies.ports;
    const spare: Reminder[] = [];
    for (const reminder of await firstReminders(records, 2 * MAX_VISITS)) {
      if (reminder.at_ms > clock.now()) break;
      const visit = this.#visits.get(reminder.id);
      if (!visit && this.#visits.size < MAX_VISITS) this.#visit(reminder, signal);
      if (!visit || reminderKey(visit.reminder).sort === reminderKey(reminder).sort) continue;
      visit.isOwedAnother = true;
      spare.push(reminder);
    }
    await allOf(spare.map((reminder) => records.delete(reminderKey(reminder))));
  }

  #visit(reminder: Reminder, signal: AbortSignal): void {
    const { clock, logger } = this.dependencies.ports;
    const { project, id } = reminder;
    const ended = new Lane({ project, id }, this.dependencies)
      .step(signal)
      .catch((error: unknown) => {
        if (!signal.aborted)
          logger.error('A destination could not be served', { project, id, error: messageOf(error) });
        return clock.now() + AFTER_FAULT_MS;
      })
      .then((nextMs) => {
        visit.result = { nextMs };
        this.nudge();
      });
    const visit: Visit = { reminder, ended, isOwedAnother: false };
    this.#visits.set(id, visit);
  }

  /** After a visit has ended, begins the next or leaves a reminder for it. */
  async #follow(
    { reminder, result, isOwedAnother }: Visit,
    isOpen: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    if (!result) return;
    const { records, clock } = this.dependencies.ports;
    const { nextMs } = result;
    this.#visits.delete(reminder.id);
    if (isOwedAnother || (nextMs !== undefined && nextMs <= clock.now())) {
      if (isOpen) this.#visit(reminder, signal);
      return;
    }
    if (nextMs !== undefined) await remind(records, { ...reminder, at_ms: nextMs, cause: 'lane' });
    await records.delete(reminderKey(reminder));
  }
}
