/** Archiving and deleting a finished task. Each can be cut off at any point, and done again. */
import { ProjectCache } from '../cache/store.js';
import { forEachAtOnce } from '../concurrency.js';
import { ContextStore } from '../context/store.js';
import { keys } from '../core/keys.js';
import { revokeLease } from '../core/lease.js';
import { removeRows } from '../core/listings.js';
import { removeSpan } from '../core/spans.js';
import type { Head } from '../core/task-log.js';
import type { TaskStore } from '../core/task-store.js';
import { DeliveryLog } from '../delivery/log.js';
import { requireAtRest } from '../domain/guards.js';
import { executionIdsOf, type Task } from '../domain/task.js';
import { hasCode } from '../errors.js';
import { RunRecord } from '../learning/history/store.js';
import { forgetLessonsOf } from '../learning/lessons/forget.js';
import { reflectionsOn } from '../learning/teaching/reflection-ids.js';
import type { Ports } from '../ports/index.js';
import type { TaskRef } from '../ports/storage.js';
import { scheduleChore, SETTLE_MS, type Chore } from './chores.js';
import { inventoryKey } from './inventory.js';

const DAY_MS = 86_400_000;
/** Longer than a queue keeps a message. */
const LATE_MESSAGES_MS = 14.5 * DAY_MS;
const RELEASE_MS = 15 * DAY_MS;
const EXECUTIONS_PER_CHORE = 1_000;
const EXECUTIONS_AT_ONCE = 8;

export class Disposal {
  constructor(
    private readonly tasks: TaskStore,
    private readonly ports: Pick<Ports, 'ledger' | 'records' | 'clock'>,
  ) {}

  /** From then on the task is not found. Deleting is a commit, so it cannot cross with a retry that reopens it. */
  async delete({ project, task_id }: TaskRef): Promise<void> {
    const { records, clock } = this.ports;
    requireAtRest((await this.tasks.require({ project, task_id })).task);
    await scheduleChore(records, { kind: 'erase', project, task_id }, clock.now() + SETTLE_MS);
    await this.#unlearn(await this.tasks.update({ project, task_id }, { command: { type: 'delete' } }));
    await this.#dropCached({ project, task_id });
  }

  /** Says whether it did. The last commit stays, so that the ledger can go on from it. */
  async archive({ task, seq }: Head): Promise<boolean> {
    const { log } = this.tasks;
    const entries = (await log.entries(task, 0, seq)) ?? [];
    const last = entries.at(-1);
    // A writer that read an earlier state would find its number free again, and its commit would be lost.
    if (!last || Date.parse((await log.open(last)).at) > this.ports.clock.now() - SETTLE_MS) return false;

    const journals = await log.archives.journals(task, executionIdsOf(task));
    await log.archives.write(task, { ledger: entries.map(({ body }) => body), journals });
    await this.#dropJournals(task);
    await this.ports.ledger.trim(task, seq - 1);
    return true;
  }

  perform(chore: Chore): Promise<void> {
    switch (chore.kind) {
      case 'erase':
        return this.#erase(chore);
      case 'forget':
        return this.#forget(chore, chore.executions);
      case 'release':
        return this.#release(chore);
    }
  }

  async #erase(ref: TaskRef): Promise<void> {
    const { records, ledger, clock } = this.ports;
    const { log } = this.tasks;
    const remains = await log.loadRemains(ref);
    if (typeof remains === 'object') {
      const { task } = remains;
      if (!task.deleted) return;
      await this.#unlearn(task);
      await this.#dropJournals(task);
      await removeRows(records, task);
      await DeliveryLog.forget(records, task);
      await this.#dropCached(task);
      for await (const span of log.spansOf(task)) await removeSpan(records, task, span);
      await new ContextStore(this.ports, task).erase();
      const counters = Array.from({ length: task.budget.epoch + 1 }, (_, epoch) => keys.counter(task, epoch));
      for (const key of [...counters, inventoryKey(task)]) await records.delete(key);
    }
    const seq = await log.deletionOf(ref);
    if (seq === undefined) return;
    await scheduleChore(records, { ...ref, kind: 'release' }, clock.now() + RELEASE_MS);
    await ledger.trim(ref, seq - 1);
    for (const record of await records.query(keys.ofTask(ref))) await records.delete(record);
    log.evict(ref);
  }

  /** Done at once, and again on erasing, in case the learner was at work. A reflection quotes its task, so it goes too. */
  async #unlearn(task: Task): Promise<void> {
    await forgetLessonsOf(this.ports, task);
    if (task.learning) await new RunRecord(this.ports.records, task).forget();
    for (const reflection of task.learning?.practice === false ? reflectionsOn(task) : []) {
      await this.delete(reflection).catch((error: unknown) => {
        if (!hasCode(error, 'not_found', 'wrong_state')) throw error;
      });
    }
  }

  async #forget(ref: TaskRef, executions: readonly string[]): Promise<void> {
    await forEachAtOnce(executions, EXECUTIONS_AT_ONCE, async (id) => {
      await this.#dropJournal(ref, id);
      await this.ports.records.delete(keys.lease(ref.project, id));
    });
  }

  async #release(ref: TaskRef): Promise<void> {
    const seq =
      (await this.tasks.log.loadRemains(ref)) === 'erased' && (await this.tasks.log.deletionOf(ref));
    if (seq) await this.ports.ledger.trim(ref, seq);
  }

  /** With its journal gone, a dispatch still in a queue would run again from the start. A revoked lease stops it. */
  async #dropJournals(task: Task): Promise<void> {
    const { records, clock } = this.ports;
    const { project, task_id } = task;
    const ids = executionIdsOf(task);
    const dueMs = clock.now() + LATE_MESSAGES_MS;
    for (let start = 0; start < ids.length; start += EXECUTIONS_PER_CHORE) {
      const executions = ids.slice(start, start + EXECUTIONS_PER_CHORE);
      await scheduleChore(records, { kind: 'forget', project, task_id, executions }, dueMs, start);
    }
    await forEachAtOnce(ids, EXECUTIONS_AT_ONCE, async (id) => {
      await revokeLease(records, keys.lease(project, id));
      await this.#dropJournal(task, id);
    });
  }

  #dropCached({ project, task_id }: TaskRef): Promise<void> {
    const cache = new ProjectCache(this.ports, this.tasks.contents.of(project), project);
    return cache.prune((entry) => entry.task_id === task_id);
  }

  async #dropJournal({ project }: TaskRef, executionId: string): Promise<void> {
    const { records } = this.ports;
    for (const row of await records.query(keys.journal(project, executionId))) await records.delete(row);
  }
}
