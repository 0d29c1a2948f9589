/** How long a task has left, from the predictions in its own ledger. */
import { isActive, isGateStep, isOpen, openExecution, type Subtask } from '../../domain/subtask.js';
import { isFinished, type Task } from '../../domain/task.js';
import { timelineOf, type Job } from './timeline.js';

/** Work that has overrun is not about to end: this share of what it has taken so far is taken to be left. */
const OVERRUN_SHARE = 0.1;

function left(predicted: number, since: string | null | undefined, nowMs: number): number {
  const taken = since ? Math.max(0, nowMs - Date.parse(since)) / 1_000 : 0;
  return Math.max(predicted - taken, taken * OVERRUN_SHARE);
}

/** Dependencies outside these subtasks count as met. */
export function jobsOf(subtasks: readonly Subtask[], secondsOf: (subtask: Subtask) => number): Job[] {
  const ids = new Set(subtasks.map(({ id }) => id));
  return subtasks.map((subtask) => ({
    id: subtask.id,
    priority: subtask.priority,
    depends_on: subtask.depends_on.filter((id) => ids.has(id)),
    seconds: secondsOf(subtask),
  }));
}

/** Null for a task that has no predictions, or that is finished, or that waits for a person. */
export function secondsToFinish(task: Task, nowMs: number): number | null {
  const { subtasks, positions } = task.graph;
  if (
    !task.learning ||
    isFinished(task) ||
    task.status !== 'running' ||
    !subtasks.some(({ predicted }) => predicted)
  )
    return null;
  const open = subtasks.filter((subtask) => isOpen(subtask) && !subtask.origin && !isGateStep(subtask));
  const jobs = jobsOf(open, (subtask) => {
    const since = subtask.status === 'running' ? openExecution(subtask)?.started_at : null;
    return left(subtask.predicted?.seconds ?? 0, since, nowMs);
  }).map((job) => ({
    ...job,
    isRunning: isActive(subtasks[positions.get(job.id) ?? -1] ?? { status: 'pending' }),
  }));
  const gate = subtasks.reduce((most, { predicted }) => Math.max(most, predicted?.gate_seconds ?? 0), 0);
  const seconds =
    timelineOf(jobs, task.max_parallel).seconds + left(gate, subtasks.find(isGateStep)?.created_at, nowMs);
  return Math.round(seconds * 100) / 100;
}
