/** What people can tell a task. Repeating a command changes nothing; one that cannot apply names the state. */
import { invalidInput } from '../errors.js';
import { concludeIfIdle } from './advance.js';
import { acknowledge, dismiss, overrideGate, resolve } from './answers.js';
import type { Decision } from './decision.js';
import { cancelSubtasks, endTask, reconcileSkips } from './endings.js';
import type { Actor } from './escalation.js';
import { subtaskOf } from './graph.js';
import { familyOf } from './groups.js';
import {
  requireAtRest,
  requireEscalation,
  requireOpen,
  requireSubtask,
  requireUnfinished,
  wrongState,
} from './guards.js';
import { mailProblem, post, type Draft } from './mail.js';
import { editPlan, type PlanEdit } from './plan-changes.js';
import { stopProblems } from './plan.js';
import { publishLater } from './publish-later.js';
import { rate, type NewRating } from './rating.js';
import { rollBack } from './rewind.js';
import { releaseReady } from './schedule.js';
import { isDeadEnd, isEssential, isOpen, isPlanned, type Subtask } from './subtask.js';
import type { Target } from './target.js';
import { openEscalations } from './task.js';
import type { Cap } from './usage.js';
import { wake } from './waits.js';

type TaskCommand =
  | { type: 'cancel' | 'pause' | 'resume' | 'step' | 'redrive' | 'delete' }
  | { type: 'change_budget'; cap: Partial<Cap> }
  | { type: 'prioritize'; priority: number }
  | { type: 'stop_before'; subtask_ids: readonly string[] }
  | { type: 'rate'; rating: NewRating }
  | { type: 'publish'; target: Target }
  | { type: 'edit_plan'; edit: PlanEdit }
  | { type: 'send_message'; message: Draft; key: string };

export type SubtaskCommand = { subtask_id: string } & (
  | { type: 'retry_subtask'; hint?: string | undefined; model?: string | undefined }
  | { type: 'cancel_subtask' | 'roll_back' }
  | { type: 'prioritize_subtask'; priority: number }
  | { type: 'wake'; execution_id: string }
);

export type EscalationCommand = { escalation_id: string } & (
  | { type: 'resolve'; answer: string; by?: Actor }
  | { type: 'override'; answer: string }
  | { type: 'acknowledge' | 'dismiss' }
);

export type Command = TaskCommand | SubtaskCommand | EscalationCommand;

export function decideCommand(decision: Decision, command: Command): void {
  if ('subtask_id' in command)
    steerSubtask(decision, requireSubtask(decision.task, command.subtask_id), command);
  else if ('escalation_id' in command) answer(decision, command);
  else steerTask(decision, command);
}

function steerTask(decision: Decision, command: TaskCommand): void {
  const { task } = decision;
  switch (command.type) {
    case 'cancel':
      if (task.status === 'cancelled') return;
      requireUnfinished(task, 'cancelled');
      return endTask(decision, { type: 'task.cancelled' });
    case 'pause':
      requireUnfinished(task, 'paused');
      if (task.status !== 'paused') decision.record({ type: 'task.paused' });
      return;
    case 'resume':
      requireUnfinished(task, 'resumed');
      if (task.status === 'blocked')
        throw wrongState('The task is blocked. Answer its escalations to go on.');
      if (task.status === 'paused') decision.record({ type: 'task.resumed' });
      return;
    case 'step':
      if (task.status !== 'paused') throw wrongState(`The task is ${task.status}. Pause it before stepping.`);
      concludeIfIdle(decision);
      return releaseReady(decision, true);
    case 'redrive':
      for (const subtask of task.graph.subtasks) {
        if (subtask.status === 'failed' && subtask.dead_lettered && isEssential(subtask))
          retry(decision, subtask, {});
      }
      return;
    case 'delete':
      requireAtRest(task);
      return decision.record({ type: 'task.deleted' });
    case 'change_budget':
      return changeBudget(decision, { ...task.budget.cap, ...command.cap });
    case 'prioritize':
      if (task.priority === command.priority) return;
      requireUnfinished(task, 'prioritized');
      return decision.record({ type: 'task.prioritized', priority: command.priority });
    case 'stop_before':
      return setStops(decision, command.subtask_ids);
    case 'rate':
      return rate(decision, command.rating);
    case 'publish':
      return publishLater(decision, command.target);
    case 'edit_plan':
      return editPlan(decision, command.edit, 'person');
    case 'send_message':
      return sendMessage(decision, command.message, command.key);
  }
}

function sendMessage(decision: Decision, message: Draft, key: string): void {
  const { task } = decision;
  const earlier = task.mail.messages.find((sent) => sent.key === key);
  if (earlier?.to === message.to && earlier.body === message.body) return;
  if (earlier) throw wrongState('That Idempotency-Key was used for another message.');
  requireUnfinished(task, 'written to');
  const problem = mailProblem(task, null, message);
  if (problem) throw wrongState(problem);
  post(decision, { ...message, from: null, asks: null, key });
}

function steerSubtask(decision: Decision, subtask: Subtask, command: SubtaskCommand): void {
  switch (command.type) {
    case 'retry_subtask':
      return retry(decision, subtask, command);
    case 'cancel_subtask':
      if (subtask.status === 'cancelled') return;
      requireOpen(subtask, 'cancelled');
      cancelSubtasks(
        decision,
        familyOf(decision.task.graph, subtask).filter(isOpen),
        'A person cancelled it.',
      );
      return reconcileSkips(decision);
    case 'prioritize_subtask':
      if (subtask.priority === command.priority) return;
      requireOpen(subtask, 'prioritized');
      return decision.record({
        type: 'subtask.prioritized',
        subtask_id: subtask.id,
        priority: command.priority,
      });
    case 'roll_back':
      return rollBack(decision, subtask);
    case 'wake':
      return wake(decision, subtask, command.execution_id);
  }
}

function answer(decision: Decision, command: EscalationCommand): void {
  const escalation = requireEscalation(decision.task, command.escalation_id);
  switch (command.type) {
    case 'resolve':
      return resolve(decision, escalation, command.answer, command.by ?? 'person');
    case 'override':
      return overrideGate(decision, escalation, command.answer);
    case 'acknowledge':
      return acknowledge(decision, escalation);
    case 'dismiss':
      return dismiss(decision, escalation, 'person');
  }
}

function changeBudget(decision: Decision, cap: Cap): void {
  const { task } = decision;
  if (JSON.stringify(cap) === JSON.stringify(task.budget.cap)) return;
  // A task that its budget aborted needs a larger one before a retry can help.
  if (task.status !== 'failed') requireUnfinished(task, 'given a budget');
  decision.record({ type: 'budget.changed', cap });
  if (task.status === 'paused') decision.record({ type: 'task.resumed' });
  for (const escalation of openEscalations(task)) {
    if (escalation.scope === 'task' || escalation.scope === 'agent')
      resolve(decision, escalation, 'The budget was changed.', 'person');
  }
}

/** Until there is a plan, any id is taken. */
export function setStops(decision: Decision, ids: readonly string[]): void {
  const { task } = decision;
  const subtask_ids = [...new Set(ids)];
  if (subtask_ids.join() === task.stop_before.join()) return;
  requireUnfinished(task, 'given stops');
  const problems = stopProblems(subtask_ids, task.graph.positions, 'subtask_ids');
  if (problems.length > 0 && task.graph.subtasks.some(isPlanned)) throw invalidInput(problems);
  decision.record({ type: 'task.stops_set', subtask_ids });
}

function retry(
  decision: Decision,
  subtask: Subtask,
  { hint, model }: { hint?: string | undefined; model?: string | undefined },
): void {
  const { task } = decision;
  const { id, status } = subtask;
  const isRepeat =
    subtask.manual &&
    isOpen(subtask) &&
    (hint ?? subtask.hint) === subtask.hint &&
    (model ?? subtask.model) === subtask.model;
  if (isRepeat) return;
  if (task.status === 'cancelled')
    throw wrongState('The task is cancelled, so its subtasks cannot be retried.');
  if (status !== 'failed' && status !== 'cancelled')
    throw wrongState(`Subtask "${id}" is ${status}. Only a failed or cancelled one can be retried.`);
  if (!isEssential(subtask))
    throw wrongState(`Subtask "${id}" is ${status}, and the task has gone on without it.`);
  const obstacle = subtask.depends_on.map((other) => subtaskOf(task.graph, other)).find(isDeadEnd);
  if (obstacle)
    throw wrongState(
      `Subtask "${id}" depends on "${obstacle.id}", which is ${obstacle.status}. Mend that first.`,
    );

  if (task.status === 'failed') decision.record({ type: 'task.reopened' });
  decision.record({
    type: 'subtask.retried',
    subtask_id: id,
    hint: hint ?? subtask.hint,
    model: model ?? subtask.model,
  });
  reconcileSkips(decision);
}
