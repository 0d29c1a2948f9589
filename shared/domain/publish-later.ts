/** Gives a finished task one more target. */
import type { Decision } from './decision.js';
import { addValidation, evidenceOf, hasWork } from './gate.js';
import { finalSubtasks } from './graph.js';
import { wrongState } from './guards.js';
import { addPublishers, hasFailed, publishingOf } from './publishing.js';
import { identityOf, MAX_TARGETS, type Target } from './target.js';
import { isFinished, type Task } from './task.js';

/** Whether the task has the target already, and has not failed at it. */
export function isUnderWay(task: Task, target: Target): boolean {
  const isListed = task.publish?.some((other) => identityOf(other) === identityOf(target)) ?? false;
  return isListed && !hasFailed(task, target);
}

export function requirePublishable(task: Task): void {
  if (task.learning?.practice) throw wrongState('The task is practice, which is never published.');
  if (task.status !== 'completed' && !(isFinished(task) && task.released))
    throw wrongState(
      `The task is ${task.status}. Only one that has completed, or has ended with a package, can be published.`,
    );
}

/** It takes the place of any target of the same integration that failed. */
export function publishLater(decision: Decision, target: Target): void {
  const { task } = decision;
  if (isUnderWay(task, target)) return;
  requirePublishable(task);
  const earlier = task.publish ?? [];
  const replaced = earlier.filter((other) => other.to === target.to && hasFailed(task, other));
  const targets = [...earlier.filter((other) => !replaced.includes(other)), target];
  if (targets.length > MAX_TARGETS) throw wrongState(`A task may have ${MAX_TARGETS} targets.`);

  decision.record({ type: 'task.reopened' });
  const retired = replaced.flatMap((other) => publishingOf(task, other)?.id ?? []);
  decision.record({ type: 'task.targets_set', targets, retired });
  if (addPublishers(decision)) return;
  // Its checks were run before its text was a file. Any other task without a package goes on from where the gate left it.
  if (!hasWork(task) && evidenceOf(task).validation)
    addValidation(
      decision,
      finalSubtasks(task.graph).map(({ id }) => id),
    );
}
