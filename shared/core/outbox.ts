import { auditDenials } from '../access/audit.js';
import { ProjectCache } from '../cache/store.js';
import { verdictsOf } from '../domain/caching.js';
import { dispatchOf } from '../domain/dispatch.js';
import { effectsOf } from '../domain/effects.js';
import type { TaskEvent } from '../domain/events.js';
import type { Subtask } from '../domain/subtask.js';
import type { Task } from '../domain/task.js';
import type { Ports } from '../ports/index.js';
import type { ContentStore } from './contents.js';
import { keys } from './keys.js';
import { revokeLease } from './lease.js';
import { removeRows, writeEscalationRow, writeTaskRow } from './listings.js';
import type { LockTable } from './lock-table.js';
import { writeMailRow } from './mail-rows.js';
import { dispatchMessage, reportMessage } from './messages.js';
import { writeSpendRows } from './spend.js';
import type { Head } from './task-log.js';
import { encodeRecord } from './versions.js';

/** A wake-up that came a moment early would find nothing due, and leave the task to the sweeper. */
const CLOCK_SKEW_MS = 20;

/** Performs what commits imply. Their writer does so at once, for speed; the relay does so again, for certain. */
export class Outbox {
  constructor(
    private readonly ports: Ports,
    private readonly contents: ContentStore,
    private readonly locks: LockTable,
  ) {}

  async perform(head: Head, events: readonly TaskEvent[]): Promise<void> {
    const { records } = this.ports;
    const { task } = head;
    if (task.deleted) return removeRows(records, task);
    const effects = effectsOf(task, events);

    const cache = new ProjectCache(this.ports, this.contents.of(task.project), task.project);

    await Promise.all([
      this.send(task, effects.dispatches),
      this.wake(task, effects.wakeUps),
      ...effects.revocations.map((id) => revokeLease(records, keys.lease(task.project, id))),
      ...effects.escalations.map((escalation) =>
        writeEscalationRow(records, this.contents.of(task.project), head, escalation),
      ),
      ...effects.mail.map((mail) => writeMailRow(records, this.contents.of(task.project), task, mail)),
      effects.locksChanged && this.shareLocks(task),
      effects.listingChanged && writeTaskRow(records, head),
      // Between changes of status, the relay alone keeps these up, off the busy path.
      effects.listingChanged && writeSpendRows(records, head),
      auditDenials(records, task, events),
      cache.settle(verdictsOf(task, events)),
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
