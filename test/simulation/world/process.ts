import type { Clock } from '../../../shared/ports/clock.js';
import { FUNCTIONS, type FunctionName } from '../../../shared/topology.js';
import type { World } from './world.js';

const MAX_STALL_MS = 400_000;

/** One run of a handler, as the world sees it. */
export interface Invocation {
  readonly startedStep: number;
  /** For an agent, the dispatch that it was given. */
  readonly dispatch?: { readonly execution_id: string; readonly generation: number };
  /** Whether a fault has touched it. */
  disturbed: boolean;
  /** When it last reserved budget for a call that it has yet to make. */
  reserved?: { readonly step: number; readonly atMs: number; projectStep?: number; capReadStep?: number };
  readonly onDeath: () => void;
}

/** One instance of a function. Whatever it does outside itself takes virtual time, and may meet a fault. */
export class Process {
  invocation: Invocation | undefined;
  isDead = false;
  #stalledUntilMs = 0;

  readonly clock: Clock = {
    now: () => this.world.scheduler.nowMs,
    after: (ms, callback) => this.#after(ms, callback),
    sleep: (ms, signal) => this.#sleep(ms, signal),
  };

  constructor(
    private readonly world: World,
    readonly functionName: FunctionName,
    readonly name: string,
  ) {}

  /** None of its code runs again: no continuation, no `finally` and no timer. */
  kill(): void {
    if (this.isDead) return;
    this.world.trace?.(`${this.name} dies`);
    this.isDead = true;
    this.#disturb();
    this.invocation?.onDeath();
  }

  /** A `call` leaves the platform, for a port that has errors of its own. */
  perform<Value>(kind: 'read' | 'write' | 'call', what: string, effect: () => Value): Promise<Value> {
    const { world } = this;
    return world.scheduler.suspend((resume) => {
      const fail = (): void => {
        world.trace?.(`${this.name} ${what} throws`);
        this.#disturb();
        resume(() => {
          throw new ServiceError();
        });
      };
      this.#after(world.random.spread(1, world.random.chance(0.05) ? 600 : 20), () => {
        if (world.strikes('crash before an operation')) return this.kill();
        if (kind !== 'call' && (world.strikes('throttle') || world.isDown(this.functionName))) return fail();
        world.trace?.(`${this.name} ${what}`);
        const value = effect();
        if (value === false) world.trace?.(`${this.name} is refused`);
        if (kind !== 'read' && world.strikes('crash after a write')) return this.kill();
        if (kind === 'write' && world.strikes('error after a write')) return fail();
        if (!world.strikes('stall')) return resume(() => value);
        this.#stall();
        this.#after(0, () => resume(() => value));
      });
    });
  }

  #stall(): void {
    const longestMs = Math.min(MAX_STALL_MS, FUNCTIONS[this.functionName].timeoutSeconds * 1_100);
    this.#stalledUntilMs = this.clock.now() + this.world.random.between(0, longestMs);
    this.#disturb();
  }

  #disturb(): void {
    if (this.invocation) this.invocation.disturbed = true;
  }

  #after(ms: number, callback: () => void): () => void {
    const { scheduler } = this.world;
    const fire = (): void => {
      if (this.isDead) return;
      if (scheduler.nowMs >= this.#stalledUntilMs) callback();
      else cancel = scheduler.after(this.#stalledUntilMs - scheduler.nowMs, fire);
    };
    let cancel = scheduler.after(ms, fire);
    return () => cancel();
  }

  #sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return this.world.scheduler.suspend((resume) => {
      const wake = (): void => {
        signal?.removeEventListener('abort', interrupt);
        resume(() => signal?.throwIfAborted());
      };
      const cancel = this.#after(signal?.aborted ? 0 : ms, wake);
      const interrupt = (): void => {
        cancel();
        this.#after(0, wake);
      };
      signal?.addEventListener('abort', interrupt);
    });
  }
}

/** What an AWS client throws once its own retries are used. Any other error from a handler is a finding. */
export class ServiceError extends Error {
  constructor() {
    super('Simulated: the service is unavailable.');
    this.name = 'ServiceError';
  }
}
