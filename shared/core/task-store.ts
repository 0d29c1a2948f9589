import { EventEmitter } from 'node:events';
import { decide, decideCreation, type Decided, type Input, type NewTask } from '../domain/decide.js';
import type { Task } from '../domain/task.js';
import { messageOf, MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import type { TaskRef } from '../ports/storage.js';
import { Admission, type Admitted } from './admission.js';
import { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { LockTable } from './lock-table.js';
import { Outbox } from './outbox.js';
import { isRepeat, type Receipt } from './repeats.js';
import { cacheKey, TaskLog, type Head } from './task-log.js';
import { encodeRecord } from './versions.js';

/** Tells the sweeper of a task. It is written before the commit that opens the task, so that none is missed. */
export interface LiveMarker extends TaskRef {
  readonly life: number;
}

const MAX_CONFLICTS = 30;
const POLL_MS = 500;

/** Whether an input can do nothing to the task's places or to its turn in the line, but for what it starts or ends. */
const isRoutine = (input: Input): boolean =>
  'reports' in input && input.reports.every(({ type }) => type !== 'woken');

const uncapped = (decided: Decided): Admitted => ({ ...decided, settle: () => Promise.resolve() });

/** The one way to change a task: load, decide, append, perform the effects. On a conflict, decide again. */
export class TaskStore {
  readonly contents: ContentStore;
  readonly log: TaskLog;
  readonly outbox: Outbox;
  /** Undefined where the deployment has no cap on running executions. */
  readonly admission: Admission | undefined;
  readonly #ports: Ports;
  readonly #commits = new EventEmitter().setMaxListeners(0);

  constructor(ports: Ports) {
    this.#ports = ports;
    this.contents = new ContentStore(ports.blobs);
    this.log = new TaskLog(ports, this.contents);
    this.outbox = new Outbox(ports, this.contents, new LockTable(ports, this.contents, this.log));
    this.admission = ports.capacity && new Admission(ports, ports.capacity, this.contents);
  }

  async require(ref: TaskRef): Promise<Head> {
    const head = await this.log.load(ref);
    if (!head) throw new MusterError('not_found', `There is no task ${JSON.stringify(ref.task_id)}.`);
    return head;
  }

  /** Resolves to the task with that id, which is an earlier one if the id was taken. */
  async create(newTask: NewTask): Promise<Task> {
    const nowMs = this.#ports.clock.now();
    const within = (maxStarts: number): Decided => decideCreation(newTask, nowMs, maxStarts);
    const wanted = within(Infinity);
    await this.#markLive(newTask.spec, 1);
    const admitted = (await this.admission?.admit(undefined, wanted, within)) ?? uncapped(wanted);
    const head = await this.#commit(undefined, admitted, nowMs);
    return (head ?? (await this.require(newTask.spec))).task;
  }

  async update(ref: TaskRef, input: Input, receipt?: Receipt): Promise<Task> {
    const task = await this.#decideAndCommit(ref, input, receipt);
    // Other effects can be left to the relay, but a cap must bind running workers before it is acknowledged.
    if ('command' in input && input.command.type === 'change_budget') await this.outbox.shareCap(task);
    return task;
  }

  async #decideAndCommit(ref: TaskRef, input: Input, receipt: Receipt | undefined): Promise<Task> {
    const { clock } = this.#ports;
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const head = await this.require(ref);
      const nowMs = clock.now();
      const { task } = head;
      if (receipt && isRepeat(head.receipts, receipt)) return task;
      const within = (maxStarts: number): Decided => decide(task, input, nowMs, maxStarts);
      const wanted = within(Infinity);
      if (wanted.task.life > task.life) await this.#markLive(ref, wanted.task.life);
      const movesNoPlace = wanted.starts === 0 && wanted.task.graph.activeCount === task.graph.activeCount;
      const admission = movesNoPlace && isRoutine(input) ? undefined : this.admission;
      const admitted = (await admission?.admit(task, wanted, within)) ?? uncapped(wanted);
      const next = await this.#commit(head, admitted, nowMs, receipt);
      if (next) return next.task;
      if (conflicts > 1) await clock.sleep(conflicts * 2);
    }
    throw new MusterError('unavailable', 'The task is changing too fast to take this. Try again.', {
      retryable: true,
    });
  }

  /** Resolves to the head once `isDue` holds for it, or when the time is up. */
  async waitFor(
    ref: TaskRef,
    isDue: (head: Head) => boolean,
    waitMs: number,
    signal: AbortSignal,
  ): Promise<Head> {
    const { clock } = this.#ports;
    const deadline = clock.now() + waitMs;
    for (;;) {
      // A commit made in this process wakes the reader; one made elsewhere is found by polling.
      let wake = (): void => undefined;
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const onCommit = (head: Head): void => {
        if (head.task.deleted || isDue(head)) wake();
      };
      let stopTimer = (): void => undefined;
      this.#commits.on(cacheKey(ref), onCommit);
      try {
        const head = await this.require(ref);
        if (isDue(head) || clock.now() >= deadline || signal.aborted) return head;
        stopTimer = clock.after(Math.min(POLL_MS, deadline - clock.now()), wake);
        await woken;
      } finally {
        stopTimer();
        this.#commits.off(cacheKey(ref), onCommit);
      }
    }
  }

  /** Resolves to undefined if another writer came first. */
  async #commit(
    head: Head | undefined,
    { task, events, settle }: Admitted,
    nowMs: number,
    receipt?: Receipt,
  ): Promise<Head | undefined> {
    const next = events.length === 0 ? head : await this.log.append(task, head, events, nowMs, receipt);
    const isNew = next !== undefined && next !== head;
    // The change is made, so its caller must not be told otherwise. The relay and the sweeper make up for these.
    const results = await Promise.allSettled([
      settle(next !== undefined),
      isNew && this.log.sealSpans(head, next),
      isNew && this.outbox.performOwn(next, events).then(() => this.log.snapshotIfDue(next, events.length)),
    ]);
    for (const result of results.filter((outcome) => outcome.status === 'rejected')) {
      const fields = { project: task.project, task_id: task.task_id, error: messageOf(result.reason) };
      this.#ports.logger.error('Effects of a commit were left to the relay', fields);
    }
    if (isNew) this.#commits.emit(cacheKey(task), next);
    return next;
  }

  async #markLive({ project, task_id }: TaskRef, life: number): Promise<void> {
    const marker: LiveMarker = { project, task_id, life };
    // The version is the time, from which the sweeper can tell that a marker's commit never came.
    await this.#ports.records.put({
      ...keys.liveMarker(marker, life),
      version: this.#ports.clock.now(),
      body: encodeRecord(marker),
    });
  }
}
