import { derivedId } from '../hash.js';
import type { Decision } from './decision.js';
import { readySubtasks } from './graph.js';
import { openExecution, type Subtask } from './subtask.js';
import { openEscalations, type Task } from './task.js';

/** Starts the subtask's next generation: in its open execution if it has one, or else in a new one. */
export function dispatch(decision: Decision, subtask: Subtask): void {
  const { project, task_id } = decision.task;
  const generation = subtask.generation + 1;
  const execution_id =
    openExecution(subtask)?.id ?? `exec_${derivedId(project, task_id, subtask.id, generation)}`;
  decision.record({ type: 'subtask.queued', subtask_id: subtask.id, execution_id, generation });
}

export function isOutOfBudget(task: Task): boolean {
  return openEscalations(task).some(({ kind }) => kind === 'budget');
}

/** Dispatches the most urgent ready subtasks, as many as there are free slots and at most `limit`. */
export function releaseReady(decision: Decision, limit = Infinity): void {
  const { graph, max_parallel, budget } = decision.task;
  if (isOutOfBudget(decision.task)) return;

  let free = Math.min(limit, Math.min(max_parallel, budget.slots ?? Infinity) - graph.activeCount);
  for (const subtask of readySubtasks(graph)) {
    if (free <= 0) return;
    if (subtask.not_before !== null && subtask.not_before > decision.at) continue;
    dispatch(decision, subtask);
    free -= 1;
  }
}
