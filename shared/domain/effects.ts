import type { Escalation } from './escalation.js';
import { isAbout, type TaskEvent } from './events.js';
import { subtaskOf } from './graph.js';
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
    }
  }

  const cameToRest =
    isAtRest(task) && events.some((event) => isAbout(event, 'task') || event.type === 'execution.closed');
  return {
    dispatches,
    wakeUps: [...wakeUps],
    revocations,
    // The sweeper stops looking at a task that is at rest, so this is the last chance to repair a row.
    escalations: task.escalations.filter(({ id }) => cameToRest || escalationIds.has(id)),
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
  return [...new Set([...backoffs, ...openEscalations(task).map(({ deadline }) => deadline)])].filter(
    (time) => time !== null,
  );
}
