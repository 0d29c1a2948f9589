/** What follows the package: a subtask for each target. None is ever added to a task that has released nothing. */
import type { Decision } from './decision.js';
import { unusedId } from './graph.js';
import { isDeadEnd, type Subtask } from './subtask.js';
import { identityOf, type Target } from './target.js';
import type { Task } from './task.js';

/** For one worker. A publish that takes longer goes on from its last step, in its next attempt. */
const TIMEOUT_SECONDS = 3_600;

export function publishingOf({ graph }: Task, target: Target): Subtask | undefined {
  const identity = identityOf(target);
  return graph.subtasks.find((one) => one.target && !one.retired && identityOf(one.target) === identity);
}

export function hasFailed(task: Task, target: Target): boolean {
  const subtask = publishingOf(task, target);
  return subtask !== undefined && isDeadEnd(subtask);
}

/** Says whether it added any. */
export function addPublishers(decision: Decision): boolean {
  const { task } = decision;
  const targets = (task.publish ?? []).filter((target) => !publishingOf(task, target));
  const packager =
    targets[0] && task.graph.subtasks.findLast(({ kind, retired }) => kind === 'package' && !retired);
  if (!task.released || !packager) return false;
  for (const target of targets) {
    const { graph } = decision.task;
    decision.addSubtask({
      id: unusedId(graph, `_publish-${graph.subtasks.filter(({ kind }) => kind === 'publish').length + 1}`),
      kind: 'publish',
      role: 'publisher',
      instructions: `Publish to ${target.to}.`,
      depends_on: [packager.id],
      timeout_seconds: TIMEOUT_SECONDS,
      target,
    });
  }
  return true;
}
