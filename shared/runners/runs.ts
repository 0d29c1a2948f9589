/**
 * A run is one job for a runner. Its record is the truth about it, and changes only by compare-and-set, so a
 * result and a withdrawal cannot both win. It is offered once and claimed once.
 */
import { keys } from '../core/keys.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { RanOn } from '../domain/checks.js';
import { NO_USAGE, type Usage } from '../domain/usage.js';
import { derivedId } from '../hash.js';
import type { RecordKey, Records, TaskRef } from '../ports/storage.js';
import type { FinishRequest } from './protocol.js';

/** How long a claim lasts with no heartbeat. */
export const CLAIM_MS = 45_000;

export interface Address {
  readonly task_id: string;
  readonly subtask_id: string;
  readonly execution_id: string;
}

export interface Holder {
  readonly token_sha256: string;
  readonly profile: string;
  readonly ran_on: RanOn;
  readonly expires_ms: number;
  /** Set by the first heartbeat. Until then nothing can have been spent. */
  readonly started_ms: number | null;
  /** The claim had expired when it was last looked at, and has had a last chance since. */
  readonly doubted: boolean;
  readonly activity: string | null;
}

export interface Finish extends Pick<FinishRequest, 'outcome' | 'isolation'> {
  readonly model: string | null;
  /** What it is known to have spent. */
  readonly usage: Usage;
  /** Whether that is all. */
  readonly complete: boolean;
  readonly duration_ms: number;
}

export interface Run extends Address {
  readonly id: string;
  /** The blob that says what to do. */
  readonly order: string;
  readonly offered_ms: number;
  /** This long after it began, no heartbeat renews its claim, so a runner that is stuck cannot hold it for ever. */
  readonly limit_ms: number;
  readonly holder: Holder | null;
  /** Null while it is open. */
  readonly end: Finish | 'withdrawn' | null;
}

export function runIdOf(taskId: string, ...parts: readonly (string | number)[]): string {
  return `${taskId}-${derivedId(...parts)}`;
}

/** Beside the task's other records, so that it keeps the blobs that it names, and goes when the task does. */
function keyOf(project: string, runId: string): RecordKey {
  const task: TaskRef = { project, task_id: runId.replace(/-[^-]*$/, '') };
  return { partition: keys.ofTask(task), sort: `run#${runId}` };
}

export class Runs {
  constructor(
    private readonly records: Records,
    private readonly project: string,
  ) {}

  async get(id: string): Promise<Run | undefined> {
    return (await this.#read(id))?.run;
  }

  /** Does nothing if the run exists. */
  async create(run: Run): Promise<void> {
    await this.#write(run, 1);
  }

  /** Resolves to the run as it then stands. `change` may be called again, and gives undefined to change nothing. */
  async update(id: string, change: (run: Run) => Partial<Run> | undefined): Promise<Run | undefined> {
    for (let stored; (stored = await this.#read(id));) {
      const changed = change(stored.run);
      const run = { ...stored.run, ...changed };
      if (!changed || (await this.#write(run, stored.version + 1))) return run;
    }
    return undefined;
  }

  /** From now on no result is taken, unless one is already in. */
  withdraw(id: string): Promise<Run | undefined> {
    return this.update(id, ({ end }) => (end ? undefined : { end: 'withdrawn' }));
  }

  async #read(id: string): Promise<{ run: Run; version: number } | undefined> {
    const record = await this.records.get(keyOf(this.project, id));
    return record && { run: (decodeRecord(record.body) as { run: Run }).run, version: record.version };
  }

  #write(run: Run, version: number): Promise<boolean> {
    return this.records.put({ ...keyOf(this.project, run.id), version, body: encodeRecord({ run }) });
  }
}

/** What a run that has ended costs. An unknown outcome is charged its reservation, or more if more was seen. */
export function chargeFor(run: Run | undefined, reservation: Usage, capsDollars: boolean): Usage {
  const finish = run?.end === 'withdrawn' ? null : run?.end;
  if (!finish) return (run?.holder?.started_ms ?? null) === null ? NO_USAGE : reservation;
  const { usage, complete } = finish;
  const spare = reservation.input_tokens - usage.input_tokens - usage.output_tokens;
  const overshoot = (spare < 0 || usage.cost_nano_usd > reservation.cost_nano_usd) && { over_cap_calls: 1 };
  // A program may not know its model's price. To charge nothing would let run after run pass a cap in dollars.
  if (complete && capsDollars && usage.unpriced_calls)
    return {
      ...usage,
      cost_nano_usd: reservation.cost_nano_usd,
      unpriced_calls: 0,
      estimated_calls: 1,
      ...overshoot,
    };
  if (complete) return { ...usage, ...overshoot };
  return {
    ...reservation,
    input_tokens: usage.input_tokens + Math.max(0, spare),
    output_tokens: usage.output_tokens,
    cost_nano_usd: Math.max(usage.cost_nano_usd, reservation.cost_nano_usd),
    ...overshoot,
  };
}
