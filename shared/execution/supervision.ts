import type { Lease, Standing } from '../core/lease.js';
import type { Outcome } from '../domain/report.js';
import { messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { RecordKey } from '../ports/storage.js';
import { Halt, HANDOVER } from './execution.js';

export interface Invocation {
  /** How long this worker may run. */
  readonly remainingMs: number;
  /** Aborts when the host is shutting down. Calls in flight then get a moment to finish. */
  readonly shutdown?: AbortSignal;
}

/** Calls back whenever the lease may have been written, until the returned function is called. */
export type WatchLease = (key: RecordKey, listener: () => void) => () => void;

/** Enough to write the journal and report, before Lambda ends the invocation. */
const REPORTING_MS = 10_000;
/** With less time than this left, the next model call is left to a fresh invocation. */
const CLOSING_MS = 400_000;
const SHUTDOWN_GRACE_MS = 3_000;

/** Watches over one dispatch: keeps its lease, and aborts it when it is revoked, replaced or out of time. */
export class Supervision {
  standing: Standing = 'held';
  readonly #abort = new AbortController();
  readonly #stops: (() => void)[] = [];
  readonly #closingAtMs: number;
  #stopPolling = (): void => undefined;
  #ended = false;

  constructor(
    private readonly ports: Pick<Ports, 'clock' | 'logger'>,
    private readonly lease: Lease,
    private readonly invocation: Invocation,
    private readonly pollMs: number,
    watch?: WatchLease,
  ) {
    const { remainingMs, shutdown } = invocation;
    this.#closingAtMs = ports.clock.now() + Math.max(remainingMs - CLOSING_MS, remainingMs / 2);
    if (Number.isFinite(remainingMs)) this.haltAfter(remainingMs - REPORTING_MS, HANDOVER);
    if (shutdown) {
      const windDown = (): void => this.haltAfter(SHUTDOWN_GRACE_MS, HANDOVER);
      shutdown.addEventListener('abort', windDown);
      this.#stops.push(() => shutdown.removeEventListener('abort', windDown));
    }
    if (watch) this.#stops.push(watch(lease.key, () => void this.#look()));
    this.#poll();
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  readonly isClosing = (): boolean =>
    this.invocation.shutdown?.aborted === true || this.ports.clock.now() > this.#closingAtMs;

  haltAfter(ms: number, outcome: Outcome): void {
    this.#stops.push(this.ports.clock.after(Math.max(0, ms), () => this.#abort.abort(new Halt(outcome))));
  }

  async checkLease(): Promise<void> {
    const standing = await this.lease.keep();
    if (standing === 'held') return;
    this.standing = standing;
    this.#abort.abort(new Halt({ kind: 'stopped' }));
  }

  end(): void {
    this.#ended = true;
    this.#stopPolling();
    for (const stop of this.#stops) stop();
  }

  #poll(): void {
    if (this.#ended || this.standing !== 'held') return;
    this.#stopPolling = this.ports.clock.after(this.pollMs, () => void this.#look().then(() => this.#poll()));
  }

  #look(): Promise<void> {
    return this.checkLease().catch((error: unknown) =>
      this.ports.logger.error('Could not renew a lease', { error: messageOf(error) }),
    );
  }
}
