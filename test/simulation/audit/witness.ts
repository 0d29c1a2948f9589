import { evolve } from '../../../shared/domain/evolve.js';
import type { Task } from '../../../shared/domain/task.js';
import type { BusEvent } from '../../../shared/ports/messaging.js';
import { departuresFromCatalogue } from '../../support/catalogue.js';
import type { ModelRequest, TokenCount } from '../../../shared/ports/models.js';
import type { RecordKey, StoredRecord } from '../../../shared/ports/storage.js';
import { ServiceError, type Invocation, type Process } from '../world/process.js';
import type { LoggedCommit } from '../world/storage.js';
import type { World } from '../world/world.js';

const INJECTED = new ServiceError().message;
const CONTENDED = 'changing too fast';

/** A request that reached the model. */
export interface Call {
  readonly id: number;
  readonly request: ModelRequest;
  /** Names the point in an execution's conversation that it answers. */
  readonly turn: string;
  readonly invocation: Invocation;
  /** When its budget was reserved, or when it was made if none was. */
  readonly reservedStep: number;
  readonly reservedMs: number;
  /** The same for the project's budget, which is reserved after the task's; or when it was found to have no cap. */
  readonly projectStep: number;
  readonly step: number;
  readonly atMs: number;
  endedStep?: number;
  billed: TokenCount;
  /** Whether the reply is one to act on: not an error, and not a fragment. */
  isWhole?: boolean;
  approves?: boolean | undefined;
  journaledStep?: number;
}

export interface CheckRun {
  readonly task_id: string;
  readonly name: string;
  readonly files: string;
  readonly invocation: Invocation;
  /** Undefined unless it ran to its end. */
  passed?: boolean;
  journaledStep?: number;
}

/** A task as one commit left it. */
export interface Moment {
  readonly step: number;
  readonly task: Task;
  /** One commit may hold a command's effect and then its end, as when a resumed task runs into a stop. */
  readonly afterEachEvent: readonly Task[];
}

/** The world's own record of a run, taken at the ports. The audit trusts this, and not what the product says. */
export class Witness {
  readonly calls: Call[] = [];
  readonly checkRuns: CheckRun[] = [];
  readonly zips: { bytes: Uint8Array; step: number; execution_id: string }[] = [];
  /** By task id. */
  readonly histories = new Map<string, Moment[]>();
  /** A task id and an event's number. */
  readonly published = new Set<string>();
  /** Errors that no injected fault explains. */
  readonly errors: string[] = [];
  readonly #unjournaled = new Map<Process, CheckRun[]>();

  constructor(private readonly world: World) {}

  get tasks(): Task[] {
    return [...this.histories.values()].map((history) => history.at(-1)!.task);
  }

  taskAt(taskId: string, step = Infinity): Task | undefined {
    return this.histories.get(taskId)?.findLast((moment) => moment.step <= step)?.task;
  }

  sawCommit({ entry: { task_id }, step, at, events }: LoggedCommit): void {
    let task = this.taskAt(task_id)!;
    const afterEachEvent = events.map((event) => (task = evolve(task, event, at)));
    const history = this.histories.get(task_id) ?? [];
    history.push({ step, task, afterEachEvent });
    this.histories.set(task_id, history);
    for (const event of events) {
      const { occurred } = this.world;
      occurred.add(event.type === 'escalation.opened' ? `escalation: ${event.kind}` : event.type);
      if ('by' in event) occurred.add(`${event.type} by ${event.by}`);
      if ('scope' in event && event.scope) occurred.add(`${event.type} for the ${event.scope}`);
    }
  }

  sawReservation({ invocation }: Process, { partition }: RecordKey): void {
    const { step, nowMs } = this.world.scheduler;
    if (!partition.endsWith('#budget')) invocation!.reserved = { step, atMs: nowMs };
    else if (invocation!.reserved) invocation!.reserved.projectStep = step;
  }

  sawRead({ invocation }: Process, { partition, sort }: RecordKey): void {
    const isProjectCap = partition.endsWith('#budget') && sort === 'cap';
    if (isProjectCap && invocation?.reserved) invocation.reserved.capReadStep = this.world.scheduler.step;
  }

  sawBlob({ invocation }: Process, bytes: Uint8Array): void {
    if (bytes[0] === 0x50 && bytes[1] === 0x4b)
      this.zips.push({
        bytes,
        step: this.world.scheduler.step,
        execution_id: invocation!.dispatch!.execution_id,
      });
  }

  sawCall(process: Process, request: ModelRequest): Call {
    const { step, nowMs } = this.world.scheduler;
    const invocation = process.invocation!;
    const reserved = invocation.reserved ?? { step, atMs: nowMs };
    const messages = [...request.messages];
    // Counted from the latest reply, so that a prompt which was cut to fit is still the same turn.
    const latest = messages.findLastIndex(({ role }) => role === 'assistant');
    const reply = { ...messages[latest], provider_data: undefined };
    const turn = JSON.stringify([request.attribution.execution, reply, messages.length - latest]);
    const call: Call = {
      id: this.calls.length + 1,
      request: { ...request, messages },
      turn,
      invocation,
      reservedStep: reserved.step,
      reservedMs: reserved.atMs,
      projectStep: reserved.projectStep ?? reserved.capReadStep ?? reserved.step,
      step,
      atMs: nowMs,
      billed: { input_tokens: 0, output_tokens: 0 },
    };
    delete invocation.reserved;
    this.calls.push(call);
    this.world.trace?.(`  call ${call.id}, for ${request.attribution.subtask}`);
    return call;
  }

  sawCheck(process: Process, check: Pick<CheckRun, 'task_id' | 'name' | 'files'>): CheckRun {
    const run = { ...check, invocation: process.invocation! };
    const earlier = this.#unjournaled.get(process)?.filter(({ invocation }) => invocation === run.invocation);
    this.checkRuns.push(run);
    this.#unjournaled.set(process, [...(earlier ?? []), run]);
    return run;
  }

  sawPut(process: Process, { partition, sort, body }: StoredRecord, landed: boolean): void {
    if (sort === 'snapshot') this.world.note('snapshot');
    if (partition.includes('#slots#')) this.world.occurred.add('calls limited after a 429');
    if (partition.endsWith('#endpoints') && body.includes('probe_ms'))
      this.world.occurred.add('breaker open');
    if (!partition.endsWith('#j')) return;
    const runs = this.#unjournaled.get(process) ?? [];
    this.#unjournaled.delete(process);
    if (!landed) return this.world.note('stale worker shut out');

    const { step } = this.world.scheduler;
    const { type, value } = JSON.parse(body);
    this.world.trace?.(`  journal: ${body.slice(0, 200)}`);
    if (type === 'result' && value === null) this.world.note('call written off');
    if (type === 'result' && value?.provider_data)
      this.calls[value.provider_data.reply_id - 1]!.journaledStep ??= step;
    for (const run of type === 'step' ? runs : []) {
      if (run.invocation === process.invocation) run.journaledStep = step;
    }
  }

  sawPublished(events: readonly BusEvent[]): void {
    for (const { detail } of events) {
      const { seq, data } = JSON.parse(detail);
      this.errors.push(...departuresFromCatalogue([JSON.parse(detail)]));
      this.published.add(`${data.task_id} ${seq}`);
    }
  }

  sawError({ name }: Process, error: string): void {
    if (!error.includes(INJECTED) && !error.includes(CONTENDED)) this.errors.push(`${name}: ${error}`);
  }
}
