/** What a command needs to be true. Each failure gives the state that was found. */
import { MusterError } from '../errors.js';
import type { Escalation } from './escalation.js';
import { findSubtask } from './graph.js';
import { isOpen, type Subtask } from './subtask.js';
import { isAtRest, isFinished, type Task } from './task.js';

export function wrongState(message: string): MusterError {
  return new MusterError('wrong_state', message);
}

export function requireUnfinished(task: Task, action: string): void {
  if (isFinished(task)) throw wrongState(`The task is ${task.status}, so it cannot be ${action}.`);
}

export function requireOpen(subtask: Subtask, action: string): void {
  if (!isOpen(subtask))
    throw wrongState(`Subtask "${subtask.id}" is ${subtask.status}, so it cannot be ${action}.`);
}

export function requireSubtask(task: Task, id: string): Subtask {
  const subtask = findSubtask(task.graph, id);
  if (!subtask) throw new MusterError('not_found', `The task has no subtask ${JSON.stringify(id)}.`);
  return subtask;
}

/** For reading the files that it left. */
export function requireCompleted(task: Task, id: string): Subtask {
  const subtask = requireSubtask(task, id);
  if (subtask.status === 'completed') return subtask;
  throw wrongState(`Subtask "${id}" is ${subtask.status}. Its files can be read once it has completed.`);
}

export function requireEscalation(task: Task, id: string): Escalation {
  const escalation = task.escalations.find((candidate) => candidate.id === id);
  if (!escalation) throw new MusterError('not_found', `There is no escalation ${JSON.stringify(id)}.`);
  return escalation;
}

export function requireAtRest(task: Task): void {
  if (!isFinished(task)) throw wrongState(`The task is ${task.status}. Cancel it before deleting it.`);
  if (!isAtRest(task))
    throw wrongState(
      `The task is ${task.status}, but an agent is still stopping, or answering in its chat. Try again in a moment.`,
    );
}
