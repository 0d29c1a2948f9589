/** The progress of one publish. It is kept with the task, so it outlives the execution, and goes when the task does. */
import { keys } from '../core/keys.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { Execution } from '../execution/execution.js';
import { sha256 } from '../hash.js';
import type { Records } from '../ports/storage.js';
import type { StepAttempt } from './adapter.js';
import { AdapterError, faultIn, Pause } from './errors.js';

const MAX_RESULT_BYTES = 100_000;

type State = { readonly state: 'untried' | 'begun' } | { readonly state: 'done'; readonly value?: unknown };

const handover = (): Pause => new Pause('Continuing in another worker.', 0);

export class Steps {
  /** How many requests have been sent that may have changed something. */
  #effects = 0;

  constructor(
    private readonly records: Records,
    private readonly execution: Execution,
    private readonly key: string,
  ) {}

  readonly noteEffect = (): void => void (this.#effects += 1);

  readonly step = async <Value>(
    name: string,
    work: (attempt: StepAttempt) => Promise<Value>,
  ): Promise<Value> => {
    const { records, execution } = this;
    const place = { partition: keys.ofTask(execution.task), sort: `publish#${this.key}#${sha256(name)}` };
    const stored = await records.get(place);
    const before = (stored ? decodeRecord(stored.body) : { state: 'untried' }) as State;
    if (before.state === 'done') return before.value as Value;

    let version = stored?.version ?? 0;
    const write = async (state: State): Promise<string> => {
      const body = encodeRecord(state);
      if (Buffer.byteLength(body) > MAX_RESULT_BYTES)
        throw new AdapterError(`The result of the step "${name}" has more than ${MAX_RESULT_BYTES} bytes.`);
      // Another worker has taken the step over. Only its result may count.
      if (!(await records.put({ ...place, version: ++version, body }))) throw handover();
      return body;
    };

    execution.signal.throwIfAborted();
    if (execution.isClosing()) throw handover();
    await write({ state: 'begun' });
    await execution.flush();
    const effectsBefore = this.#effects;
    const value = await work({ mayHaveRun: before.state === 'begun' }).catch(async (error: unknown) => {
      // A step that was only told to wait has done nothing that its next try must look for.
      if (faultIn(error)?.name === 'Pause' && this.#effects === effectsBefore) await write(before);
      throw error;
    });
    // It is read back, so that the first run sees what a later one would.
    return (decodeRecord(await write({ state: 'done', value })) as { value: Value }).value;
  };
}
