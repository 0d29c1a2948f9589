import type { Decision } from './decision.js';
import { passGate } from './gate.js';
import { isOutOfBudget, releaseReady } from './schedule.js';
import { isFinished, openEscalations, type Task } from './task.js';

/** Whether any subtask is with a worker, or will go to one with no help from a person. */
export function isMoving(task: Task): boolean {
  return task.graph.activeCount > 0 || (task.graph.ready.length > 0 && !isOutOfBudget(task));
}

/** Runs after every input, so that an unfinished task is always moving, paused or blocked on an escalation. */
export function advance(decision: Decision): void {
  if (isFinished(decision.task) || decision.task.status === 'paused') return;
  concludeIfIdle(decision);
  if (isFinished(decision.task)) return;
  releaseReady(decision);

  const { task } = decision;
  const isPlanning = task.graph.subtasks.at(-1)?.kind === 'plan';
  const status = !isMoving(task) ? 'blocked' : isPlanning ? 'planning' : 'running';
  if (status !== task.status) decision.record({ type: `task.${status}` });
}

/** When nothing can run and nobody is being asked, either fails the task or takes it on through the gate. */
export function concludeIfIdle(decision: Decision): void {
  const { task } = decision;
  if (isMoving(task) || openEscalations(task).length > 0) return;

  const { subtasks } = task.graph;
  const broken =
    subtasks.find(({ status }) => status === 'failed') ??
    subtasks.find(({ status }) => status === 'cancelled');
  const last = subtasks.at(-1);
  if (broken) {
    const fate = broken.status === 'failed' ? `failed: ${broken.last_error ?? ''}` : 'was cancelled.';
    decision.record({ type: 'task.failed', error: `Subtask "${broken.id}" ${fate}` });
  } else if (last) {
    passGate(decision, last);
  }
}
