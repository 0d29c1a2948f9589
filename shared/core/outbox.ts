import { LRUCache } from 'lru-cache';
import { auditDenials } from '../access/audit.js';
import { ProjectCache } from '../cache/store.js';
import { verdictsOf } from '../domain/caching.js';
import { dispatchOf } from '../domain/dispatch.js';
import { effectsOf } from '../domain/effects.js';
import type { TaskEvent } from '../domain/events.js';
import type { Subtask } from '../domain/subtask.js';
import type { Task } from '../domain/task.js';
import type { Ports } from '../ports/index.js';
import type { LedgerEntry, TaskRef } from '../ports/storage.js';
import type { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { revokeLease } from './lease.js';
import { removeRows, writeEscalationRow, writeTaskRow } from './listings.js';
import type { LockTable } from './lock-table.js';
import { writeMailRow } from './mail-rows.js';
import { dispatchMessage, reportMessage } from './messages.js';
import { writeSpendRows } from './spend.js';
import { cacheKey, type Head } from './task-log.js';
import { encodeRecord } from './versions.js';

/** A wake-up that came a moment early would find nothing due, and leave the task to the sweeper. */
const CLOCK_SKEW_MS = 20;
const REMEMBERED_COMMITS = 10_000;

const commitKey = (task: TaskRef, seq: number): string => `${cacheKey(task)}#${seq}`;

/** Performs what commits imply. Their writer does so at once, for speed; the relay does so again, for certain. */
export class Outbox {
  /** The latest commits whose effects this process has performed. */
  readonly #performed = new LRUCache<string, true>({ max: REMEMBERED_COMMITS });

  constructor(
    private readonly ports: Ports,
    private readonly contents: ContentStore,
    private readonly locks: LockTable,
  ) {}

  /** For the writer of the commit that made `head`. */
  async performOwn(head: Head, events: readonly TaskEvent[]): Promise<void> {
    const key = commitKey(head.task, head.seq);
    // An erased task may have had this id, and so a commit of this number.
    this.#performed.delete(key);
    await this.perform(head, events);
    this.#performed.set(key, true);
  }

  /** For a relay that shares its process with the writers. It can pass such a commit over. In AWS the relay commits nothing, so it passes none over. */
  hasPerformed(entry: LedgerEntry): boolean {
    return this.#performed.has(commitKey(entry, entry.seq));
  }

  async perform(head: Head, events: readonly TaskEvent[]): Promise<void> {
    const { records } = this.ports;
    const { task } = head;
    if (task.deleted) return removeRows(records, task);
    const effects = effectsOf(task, events);
    const contents = this.contents.of(task.project);
    const verdicts = verdictsOf(task, events);

    await Promise.all([
      effects.dispatches.length > 0 && this.send(task, effects.dispatches),
      effects.wakeUps.length > 0 && this.wake(task, effects.wakeUps),
      ...effects.revocations.map((id) => revokeLease(records, keys.lease(task.project, id))),
      ...effects.escalations.map((escalation) => writeEscalationRow(records, contents, head, escalation)),
      ...effects.mail.map((mail) => writeMailRow(records, contents, task, mail)),
      effects.locksChanged && this.shareLocks(task),
      effects.listingChanged && writeTaskRow(records, head),
      // Between changes of status, the relay alone keeps these up, off the busy path.
      effects.listingChanged && writeSpendRows(records, head),
      auditDenials(records, task, events),
      verdicts && new ProjectCache(this.ports, contents, task.project).settle(verdicts),
      effects.capChanged && this.shareCap(task),
    ]);
    if (effects.cameToRest) await records.delete(keys.liveMarker(task, task.life));
  }

  async send(task: Task, subtasks: readonly Subtask[], occasion = ''): Promise<void> {
    const roles = new Set(subtasks.map(({ role }) => role));
    await Promise.all(
      [...roles].map(async (role) => {
        const dispatches = subtasks
          .filter((subtask) => subtask.role === role)
          .map((subtask) => dispatchOf(task, subtask));
        const messages = await Promise.all(
          dispatches.map((dispatch) => dispatchMessage(this.contents, task, dispatch, occasion)),
        );
        await this.ports.queues.send(role, messages);
      }),
    );
  }

  /** Puts the cap where running workers look for it. */
  async shareCap(task: Task): Promise<void> {
    const { cap, revision } = task.budget;
    await this.ports.records.put({ ...keys.cap(task), version: revision, body: encodeRecord({ cap }) });
  }

  /** Puts its locks where other tasks on its repository look for them. */
  async shareLocks(task: Task, { isRepair = false } = {}): Promise<void> {
    if (task.repository !== null) await this.locks.sync(task, task.repository, isRepair);
  }

  async wake(task: Task, times: readonly string[]): Promise<void> {
    await Promise.all(
      times.map(async (time) => {
        const message = await reportMessage(this.contents, task, { type: 'woken' }, time);
        await this.ports.timers.schedule(message, Date.parse(time) + CLOCK_SKEW_MS);
      }),
    );
  }
}
