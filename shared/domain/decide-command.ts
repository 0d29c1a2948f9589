/** What people can tell a task. Repeating a command changes nothing; one that cannot apply names the state. */
import { MusterError } from '../errors.js';
import { concludeIfIdle } from './advance.js';
import type { Decision } from './decision.js';
import { cancelSubtasks, skipDependants } from './endings.js';
import { currentRound } from './gate.js';
import { descendantsOf, findSubtask, subtaskOf } from './graph.js';
import { DEFAULTS } from './limits.js';
import { releaseReady } from './schedule.js';
import { isDeadEnd, isOpen, type Subtask } from './subtask.js';
import { isFinished, openEscalations, type Escalation, type Task } from './task.js';
import type { Cap } from './usage.js';

export type Command =
  | { readonly type: 'cancel' | 'pause' | 'resume' | 'step' }
  | { readonly type: 'change_budget'; readonly cap: Partial<Cap> }
  | { readonly type: 'resolve'; readonly escalation_id: string; readonly answer: string }
  | { readonly type: 'retry_subtask'; readonly subtask_id: string; readonly hint: string | null }
  | { readonly type: 'cancel_subtask'; readonly subtask_id: string }
  | { readonly type: 'prioritize_subtask'; readonly subtask_id: string; readonly priority: number };

export function decideCommand(decision: Decision, command: Command): void {
  const { task } = decision;
  switch (command.type) {
    case 'cancel':
      if (task.status === 'cancelled') return;
      requireUnfinished(task, 'cancelled');
      cancelSubtasks(decision, task.graph.subtasks.filter(isOpen), 'Its task was cancelled.');
      for (const { id } of openEscalations(decision.task))
        decision.record({ type: 'escalation.closed', escalation_id: id });
      return decision.record({ type: 'task.cancelled' });
    case 'pause':
      requireUnfinished(task, 'paused');
      if (task.status !== 'paused') decision.record({ type: 'task.paused' });
      return;
    case 'resume':
      requireUnfinished(task, 'resumed');
      if (task.status === 'paused') decision.record({ type: 'task.resumed' });
      return;
    case 'step':
      if (task.status !== 'paused') throw wrongState(`The task is ${task.status}. Pause it before stepping.`);
      concludeIfIdle(decision);
      return releaseReady(decision, 1);
    case 'change_budget':
      return changeBudget(decision, { ...task.budget.cap, ...command.cap });
    case 'resolve':
      return resolve(decision, requireEscalation(task, command.escalation_id), command.answer);
    case 'retry_subtask':
      return retry(decision, requireSubtask(task, command.subtask_id), command.hint);
    case 'cancel_subtask':
      return cancelSubtask(decision, requireSubtask(task, command.subtask_id));
    case 'prioritize_subtask':
      return prioritize(decision, requireSubtask(task, command.subtask_id), command.priority);
  }
}

function changeBudget(decision: Decision, cap: Cap): void {
  const { task } = decision;
  if (cap.max_tokens === task.budget.cap.max_tokens && cap.max_usd === task.budget.cap.max_usd) return;
  requireUnfinished(task, 'given a budget');
  decision.record({ type: 'budget.changed', cap });
  for (const escalation of openEscalations(task)) {
    if (escalation.kind === 'budget') resolve(decision, escalation, 'The budget was changed.');
  }
}

function resolve(decision: Decision, escalation: Escalation, answer: string): void {
  const { id, kind, status, subtask_id, request_id } = escalation;
  if (status === 'resolved' && escalation.answer === answer) return;
  if (status === 'resolved') throw wrongState('The escalation is resolved already, with another answer.');
  if (status === 'closed') throw wrongState('The escalation is closed: its subtask or task was cancelled.');

  decision.record({ type: 'escalation.resolved', escalation_id: id, answer });
  if (kind === 'gate') {
    const last_round = currentRound(decision.task) + DEFAULTS.gateRounds;
    decision.record({ type: 'gate.extended', last_round, guidance: answer });
  } else {
    decision.record({
      type: 'subtask.unblocked',
      subtask_id,
      answer: request_id === null ? null : { request_id, text: answer },
    });
  }
}

function retry(decision: Decision, subtask: Subtask, hint: string | null): void {
  const { task } = decision;
  if (subtask.manual && isOpen(subtask)) return;
  if (task.status === 'cancelled')
    throw wrongState('The task is cancelled, so its subtasks cannot be retried.');
  if (subtask.status !== 'failed' && subtask.status !== 'cancelled') {
    throw wrongState(
      `Subtask "${subtask.id}" is ${subtask.status}. Only a failed or cancelled one can be retried.`,
    );
  }
  const obstacle = subtask.depends_on.map((id) => subtaskOf(task.graph, id)).find(isDeadEnd);
  if (obstacle)
    throw wrongState(
      `Subtask "${subtask.id}" depends on "${obstacle.id}", which is ${obstacle.status}. Mend that first.`,
    );

  if (task.status === 'failed') decision.record({ type: 'task.reopened' });
  decision.record({ type: 'subtask.retried', subtask_id: subtask.id, hint });

  const { graph } = decision.task;
  const isSkipped = ({ status }: Subtask): boolean => status === 'skipped';
  const stillBroken = graph.subtasks
    .filter((other) => isDeadEnd(other) && !isSkipped(other))
    .map(({ id }) => id);
  const stillDoomed = descendantsOf(graph, stillBroken, isSkipped);
  const subtask_ids = [...descendantsOf(graph, [subtask.id], isSkipped)].filter((id) => !stillDoomed.has(id));
  if (subtask_ids.length > 0) decision.record({ type: 'subtasks.reopened', subtask_ids });
}

function cancelSubtask(decision: Decision, subtask: Subtask): void {
  if (subtask.status === 'cancelled') return;
  requireOpen(subtask, 'cancelled');
  cancelSubtasks(decision, [subtask], 'A person cancelled it.');
  skipDependants(decision, subtask, 'was cancelled');
}

function prioritize(decision: Decision, subtask: Subtask, priority: number): void {
  if (subtask.priority === priority) return;
  requireOpen(subtask, 'prioritized');
  decision.record({ type: 'subtask.prioritized', subtask_id: subtask.id, priority });
}

function wrongState(message: string): MusterError {
  return new MusterError('wrong_state', message);
}

function requireUnfinished(task: Task, action: string): void {
  if (isFinished(task)) throw wrongState(`The task is ${task.status}, so it cannot be ${action}.`);
}

function requireOpen(subtask: Subtask, action: string): void {
  if (!isOpen(subtask))
    throw wrongState(`Subtask "${subtask.id}" is ${subtask.status}, so it cannot be ${action}.`);
}

export function requireSubtask(task: Task, id: string): Subtask {
  const subtask = findSubtask(task.graph, id);
  if (!subtask) throw new MusterError('not_found', `The task has no subtask ${JSON.stringify(id)}.`);
  return subtask;
}

export function requireEscalation(task: Task, id: string): Escalation {
  const escalation = task.escalations.find((candidate) => candidate.id === id);
  if (!escalation) throw new MusterError('not_found', `There is no escalation ${JSON.stringify(id)}.`);
  return escalation;
}
