import { derivedId } from '../hash.js';
import { activeCountOf, agentsOutOfBudget, slotsOf } from './budget.js';
import type { Decision } from './decision.js';
import { openingStep, readySubtasks, waitingSubtasks } from './graph.js';
import { awaitsGrant, awaitsTooMany, claimantOf, lockOf, rivalryTest, secureClaim } from './locks.js';
import { deadlinesOf } from './requests.js';
import { openExecution, type Subtask } from './subtask.js';
import type { Task } from './task.js';

/** Starts the subtask's next generation: in its open execution if it has one, or else in a new one. */
export function dispatch(decision: Decision, subtask: Subtask): void {
  const { project, task_id } = decision.task;
  const generation = subtask.generation + 1;
  const execution_id =
    openExecution(subtask)?.id ?? `exec_${derivedId(project, task_id, subtask.id, generation)}`;
  decision.record({ type: 'subtask.queued', subtask_id: subtask.id, execution_id, generation });
}

export function awaitsPlanApproval({ approvals, plan }: Task): boolean {
  return approvals.includes('plan') && !plan.approved;
}

/** The ready subtasks, most urgent first, but for those that wait for the baseline, a lock, or a person to approve or to pay. */
function* releasable(task: Task): Generator<Subtask> {
  const outOfBudget = agentsOutOfBudget(task);
  if (outOfBudget.includes(null)) return;
  const baseline = openingStep(task.graph, 'baseline');
  if (baseline && baseline.status !== 'completed') {
    if (baseline.status === 'pending') yield baseline;
    return;
  }
  const isQueueFull = awaitsTooMany(task);
  const hasRival = rivalryTest();
  const isLockedOut = (subtask: Subtask): boolean => {
    if (!claimantOf(task, subtask)) return false;
    const lock = lockOf(task, subtask);
    return lock || isQueueFull ? !lock?.held : hasRival(task, subtask);
  };
  for (const subtask of readySubtasks(task.graph)) {
    if (
      !isLockedOut(subtask) &&
      !outOfBudget.includes(subtask.agent) &&
      ((subtask.role === 'planner' && subtask.kind !== 'work') || !awaitsPlanApproval(task))
    )
      yield subtask;
  }
}

/** Whether any subtask is with a worker, or will go to one with no help from a person. */
export function isMoving(task: Task): boolean {
  if (task.graph.activeCount > 0 || !releasable(task).next().done || awaitsGrant(task)) return true;
  return waitingSubtasks(task.graph).some(({ wait }) => deadlinesOf(wait).length > 0);
}

/** Fills the free slots. In a paused task only what was stepped goes on, and one more if this is a step. */
export function releaseReady(decision: Decision, isStep = false): void {
  const { task } = decision;
  const isPaused = task.status === 'paused';
  let free = Math.min(
    isStep ? 1 : Infinity,
    Math.min(task.max_parallel, slotsOf(task, null)) - task.graph.activeCount,
  );
  const fullAgents = new Set<string>();
  const hasRival = rivalryTest();

  for (const subtask of releasable(task)) {
    const { id, agent, not_before } = subtask;
    if (free <= 0) return;
    if (isPaused && task.stepping.includes(id) === isStep) continue;
    if ((not_before !== null && not_before > decision.at) || fullAgents.has(agent)) continue;
    if (slotsOf(task, agent) !== Infinity && activeCountOf(decision.task, agent) >= slotsOf(task, agent)) {
      fullAgents.add(agent);
      continue;
    }
    if (hasRival(decision.task, subtask)) continue;
    if (task.stop_before.includes(id) && !openExecution(subtask)) {
      decision.record({ type: 'task.stop_reached', subtask_id: id });
      if (!isPaused) return decision.record({ type: 'task.paused' });
    }
    if (isStep) decision.record({ type: 'task.stepped', subtask_id: id });
    if (decision.starts >= decision.maxStarts) return;
    if (secureClaim(decision, subtask)) {
      dispatch(decision, subtask);
      decision.starts += 1;
    } else if (!isStep) continue;
    free -= 1;
  }
}
