import { activeChat, openTurn } from './chat.js';
import type { Escalation } from './escalation.js';
import { isAbout, type TaskEvent } from './events.js';
import { subtaskOf, waitingSubtasks } from './graph.js';
import type { Mail } from './mail.js';
import { deadlinesOf } from './requests.js';
import type { Subtask } from './subtask.js';
import { isAtRest, openEscalations, type Task } from './task.js';

/** What must happen outside the ledger because of a commit. Doing any of it twice is harmless. */
export interface Effects {
  readonly dispatches: readonly Subtask[];
  /** Times at which the task must be looked at again. */
  readonly wakeUps: readonly string[];
  /** Executions whose workers must stop. */
  readonly revocations: readonly string[];
  readonly escalations: readonly Escalation[];
  /** For the workers that are running now. */
  readonly mail: readonly Mail[];
  /** Whether other tasks on the repository must be told. */
  readonly locksChanged: boolean;
  readonly listingChanged: boolean;
  readonly capChanged: boolean;
  readonly cameToRest: boolean;
}

/** `task` may be later than the events, as it is for the relay. Effects that it has outlived are left out. */
export function effectsOf(task: Task, events: readonly TaskEvent[]): Effects {
  const dispatches: Subtask[] = [];
  const wakeUps = new Set<string>();
  const revocations: string[] = [];
  const escalationIds = new Set<string>();

  for (const event of events) {
    if (event.type === 'escalation.opened' && event.deadline !== null) wakeUps.add(event.deadline);
    if (isAbout(event, 'escalation')) escalationIds.add(event.escalation_id);
    else if (event.type === 'execution.revoked') revocations.push(event.execution_id);
    else if (event.type === 'subtask.queued') {
      const subtask = subtaskOf(task.graph, event.subtask_id);
      if (subtask.status === 'queued' && subtask.generation === event.generation) dispatches.push(subtask);
    } else if (event.type === 'subtask.retrying' || event.type === 'subtask.deferred') {
      const { not_before } = subtaskOf(task.graph, event.subtask_id);
      if (not_before !== null) wakeUps.add(not_before);
    } else if (event.type === 'chat.queued') {
      if (openTurn(task)?.number === event.turn)
        dispatches.push(...activeChat(task).filter(({ generation }) => generation === event.generation));
    } else if (event.type === 'chat.deferred') {
      wakeUps.add(event.not_before);
    } else if (event.type === 'subtask.waiting') {
      for (const time of deadlinesOf(subtaskOf(task.graph, event.subtask_id).wait)) wakeUps.add(time);
    }
  }

  const cameToRest =
    isAtRest(task) &&
    events.some((event) => isAbout(event, 'task', 'chat') || event.type === 'execution.closed');
  return {
    dispatches,
    wakeUps: [...wakeUps],
    revocations,
    // The sweeper stops looking at a task that is at rest, so this is the last chance to repair a row.
    escalations: task.escalations.filter(({ id }) => cameToRest || escalationIds.has(id)),
    mail: events.flatMap((event) => (event.type === 'message.sent' ? [event.message] : [])),
    locksChanged: events.some(({ type }) => type === 'lock.requested' || type === 'lock.released'),
    listingChanged: cameToRest || events.some((event) => isAbout(event, 'task')),
    capChanged: events.some(({ type }) => type === 'budget.changed'),
    cameToRest,
  };
}

/** Every time at which the task is waiting to be looked at. */
export function pendingWakeUps(task: Task): string[] {
  const backoffs = task.graph.subtasks.map(({ status, not_before }) =>
    status === 'pending' ? not_before : null,
  );
  const waits = waitingSubtasks(task.graph).flatMap(({ wait }) => deadlinesOf(wait));
  return [
    ...new Set([
      ...backoffs,
      ...waits,
      openTurn(task)?.not_before ?? null,
      ...openEscalations(task).map(({ deadline }) => deadline),
    ]),
  ].filter((time) => time !== null);
}
