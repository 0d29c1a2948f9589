import { Random } from './random.js';
import { Scheduler } from './scheduler.js';

/** The highest rate of each fault: per port operation for the first five, and per message for the rest. */
const MAX_RATES = {
  'crash before an operation': 0.01,
  'crash after a write': 0.02,
  stall: 0.02,
  throttle: 0.03,
  'error after a write': 0.02,
  'message lost': 0.1,
  'message delayed': 0.25,
  'message duplicated': 0.4,
} as const;

export type Fault = keyof typeof MAX_RATES;

export const FAULTS = Object.keys(MAX_RATES) as Fault[];

/** What every part of one run shares: time, chance, the faults in force, and a note of what occurred. */
export class World {
  readonly scheduler: Scheduler;
  readonly random: Random;
  /** Whether agents delegate, write to each other and claim paths, which makes a run several times as long. */
  readonly isSociable: boolean;
  /** Whether plans are saved as workflows, with conditions, fan-outs, loops and approvals. */
  readonly hasWorkflows: boolean;
  readonly occurred = new Set<string>();
  /** Undefined unless a trace is wanted, so that `trace?.()` does not even build its text. */
  readonly trace: ((line: string) => void) | undefined;
  readonly #rates = new Map<Fault, number>();
  #outage: { victim: string; untilMs: number } | undefined;

  constructor(seed: number, print?: (line: string) => void, isSociable?: boolean) {
    this.random = new Random(seed);
    this.hasWorkflows = seed % 5 === 0;
    this.isSociable = isSociable ?? this.random.chance(0.3);
    // Some runs cross into a new day and month, which renews a project's budget.
    const startMs = Date.UTC(2030, 1, 1) - (this.random.chance(0.3) ? this.random.spread(1_000, 300_000) : 0);
    this.scheduler = new Scheduler(startMs);
    const seconds = (): string => ((this.scheduler.nowMs - startMs) / 1_000).toFixed(3).padStart(9);
    this.trace = print && ((line) => print(`${seconds()} ${line}`));
    // Each run has only some faults. With all at once, the loud ones would hide what the quiet ones do.
    for (const fault of FAULTS) {
      if (this.random.chance(0.55)) this.#rates.set(fault, MAX_RATES[fault] * this.random.fraction());
    }
  }

  note(occurrence: string): void {
    this.occurred.add(occurrence);
    this.trace?.(`* ${occurrence}`);
  }

  strikes(fault: Fault): boolean {
    const rate = this.#rates.get(fault);
    if (rate === undefined || !this.random.chance(rate)) return false;
    this.note(fault);
    return true;
  }

  /** Throttles one function for long enough that its messages become dead letters. */
  beginOutage(victim: string, ms: number): void {
    this.note('outage');
    this.#outage = { victim, untilMs: this.scheduler.nowMs + ms };
  }

  isDown(name: string): boolean {
    const outage = this.#outage;
    return outage?.victim === name && this.scheduler.nowMs < outage.untilMs && this.random.chance(0.8);
  }

  calm(): void {
    this.#rates.clear();
    this.#outage = undefined;
  }
}
