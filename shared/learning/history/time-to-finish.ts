/** How long a task has left, from the predictions in its own ledger. */
import { subtaskOf, type Graph } from '../../domain/graph.js';
import { membersOf } from '../../domain/groups.js';
import {
  isActive,
  isGateStep,
  isOpen,
  isPlanned,
  openExecution,
  type Subtask,
} from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { timelineOf, type Job } from './timeline.js';

/** Work that has overrun is not about to end: this share of what it has taken so far is taken to be left. */
const OVERRUN_SHARE = 0.1;

function secondsLeft(predicted: number, since: string | null | undefined, nowMs: number): number {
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

/** Undefined for a group that has never run before, since nobody knows what it will add. */
function secondsLeftOf(graph: Graph, subtask: Subtask, nowMs: number): number | undefined {
  const { kind, status, flow, predicted } = subtask;
  if (kind === 'flow')
    return flow?.is_approval || membersOf(graph, subtask).length > 0 ? 0 : predicted?.seconds;
  return secondsLeft(
    predicted?.seconds ?? 0,
    status === 'running' ? openExecution(subtask)?.started_at : null,
    nowMs,
  );
}

/** Null for a task that has no predictions, or that is not running. Waits for people are not foreseen. */
export function secondsToFinish(
  { learning, status, graph, max_parallel }: Task,
  nowMs: number,
): number | null {
  const { subtasks } = graph;
  if (!learning || status !== 'running' || !subtasks.some(({ predicted }) => predicted)) return null;
  const open = subtasks.filter((subtask) => isOpen(subtask) && isPlanned(subtask));
  const times = new Map(open.map((subtask) => [subtask, secondsLeftOf(graph, subtask, nowMs)]));
  if ([...times.values()].includes(undefined)) return null;
  const jobs = jobsOf(open, (subtask) => times.get(subtask) ?? 0).map((job) => ({
    ...job,
    isRunning: isActive(subtaskOf(graph, job.id)),
  }));
  const gate = subtasks.reduce((most, { predicted }) => Math.max(most, predicted?.gate_seconds ?? 0), 0);
  const seconds =
    timelineOf(jobs, max_parallel).seconds + secondsLeft(gate, subtasks.find(isGateStep)?.created_at, nowMs);
  return Math.round(seconds * 100) / 100;
}
