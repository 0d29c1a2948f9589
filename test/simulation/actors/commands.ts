import { isDeadEnd, isOpen, type Subtask } from '../../../shared/domain/subtask.js';
import { isFinished, type Escalation, type Task } from '../../../shared/domain/task.js';
import type { Cap } from '../../../shared/domain/usage.js';
import type { Random } from '../world/random.js';
import { tightBudget } from './plans.js';

export interface Command {
  readonly name: string;
  readonly task_id: string;
  readonly path: string;
  readonly body: object;
  /** What an acknowledgement tells its sender about the task. */
  readonly holds: (task: Task) => boolean;
}

const STATUS_AFTER = {
  cancel: ({ status }: Task) => status === 'cancelled',
  pause: ({ status }: Task) => status === 'paused',
  resume: ({ status }: Task) => status !== 'paused',
  step: (task: Task) => task.status === 'paused' || isFinished(task),
};

export function steer({ task_id }: Task, name: keyof typeof STATUS_AFTER): Command {
  return { name, task_id, path: `/tasks/${task_id}/${name}`, body: {}, holds: STATUS_AFTER[name] };
}

export function changeBudget({ task_id }: Task, cap: Partial<Cap>): Command {
  const holds = ({ budget }: Task): boolean =>
    Object.entries(cap).every(([field, value]) => budget.cap[field as keyof Cap] === value);
  return { name: 'budget', task_id, path: `/tasks/${task_id}/budget`, body: cap, holds };
}

export function resolve({ task_id }: Task, { id }: Escalation, answer: string): Command {
  const holds = ({ escalations }: Task): boolean =>
    escalations.some((escalation) => escalation.id === id && escalation.answer === answer);
  return { name: 'answer', task_id, path: `/escalations/${id}/resolve`, body: { answer }, holds };
}

function steerSubtask(
  { task_id }: Task,
  { id }: Subtask,
  action: string,
  body: object,
  holds: (subtask: Subtask) => boolean,
): Command {
  return {
    name: `${action} subtask`,
    task_id,
    path: `/tasks/${task_id}/subtasks/${id}/${action}`,
    body,
    holds: ({ graph }) => graph.subtasks.some((subtask) => subtask.id === id && holds(subtask)),
  };
}

export function retry(task: Task, subtask: Subtask): Command {
  return steerSubtask(task, subtask, 'retry', {}, (after) => after.manual && isOpen(after));
}

/** Any command, whether or not it makes sense now. Cancelling the task is rare, since that ends the fun. */
export function randomCommand(random: Random, task: Task): Command {
  const { subtasks } = task.graph;
  const preferring = (test: (subtask: Subtask) => boolean): Subtask =>
    random.pick(subtasks.some(test) ? subtasks.filter(test) : subtasks);
  const priority = random.between(-5, 5);
  if (random.chance(0.05)) return steer(task, 'cancel');
  if (task.status === 'paused' && random.chance(0.7)) return steer(task, random.pick(['resume', 'step']));
  return random.pick([
    () => steer(task, random.pick(['pause', 'pause', 'resume', 'step'])),
    () => changeBudget(task, tightBudget(random)),
    () => retry(task, preferring(isDeadEnd)),
    () => steerSubtask(task, preferring(isOpen), 'cancel', {}, ({ status }) => status === 'cancelled'),
    () =>
      steerSubtask(
        task,
        preferring(isOpen),
        'prioritize',
        { priority },
        (after) => after.priority === priority,
      ),
  ])();
}
