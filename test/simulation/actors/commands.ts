/** What a person can send, and what each acknowledgement tells them. */
import type { BudgetRequest } from '../../../shared/api/schemas/budget.js';
import type { PlanEditRequest, RetryRequest } from '../../../shared/api/schemas/steering.js';
import type { Escalation } from '../../../shared/domain/escalation.js';
import { findSubtask } from '../../../shared/domain/graph.js';
import { isEssential, isOpen, type Subtask } from '../../../shared/domain/subtask.js';
import { isFinished, type Task } from '../../../shared/domain/task.js';

export interface Command {
  readonly name: string;
  readonly task_id: string;
  readonly path: string;
  readonly body: object;
  readonly key?: string;
  /** What an acknowledgement tells its sender about the task. */
  readonly holds: (task: Task) => boolean;
  /** Whether the request makes no sense for the task in this state, which a change of plan can bring about. */
  readonly isUnsound?: (task: Task) => boolean;
  /** For an answer about the gate: the hash of the files that the person was asked about. */
  readonly files_sha256?: string | undefined;
}

function steerTask({ task_id }: Task, name: string, body: object, holds: Command['holds']): Command {
  return { name, task_id, path: `/tasks/${task_id}/${name}`, body, holds };
}

const STATE_AFTER = {
  cancel: ({ status }: Task) => status === 'cancelled',
  pause: ({ status }: Task) => status === 'paused',
  resume: ({ status }: Task) => status !== 'paused',
  step: (task: Task) => task.status === 'paused' || isFinished(task),
  redrive: ({ graph }: Task) =>
    !graph.subtasks.some((one) => one.status === 'failed' && one.dead_lettered && isEssential(one)),
};

export function steer(task: Task, name: keyof typeof STATE_AFTER): Command {
  return steerTask(task, name, {}, STATE_AFTER[name]);
}

export function changeBudget(task: Task, cap: BudgetRequest): Command {
  return steerTask(task, 'budget', cap, ({ budget }) =>
    Object.entries(cap).every(
      ([field, value]) => JSON.stringify(budget.cap[field as keyof BudgetRequest]) === JSON.stringify(value),
    ),
  );
}

export function prioritize(task: Task, priority: number): Command {
  return steerTask(task, 'prioritize', { priority }, (after) => after.priority === priority);
}

export function stopBefore(task: Task, { id }: Subtask): Command {
  const holds = ({ stop_before }: Task): boolean => stop_before.includes(id);
  return { ...steerTask(task, 'stop-before', { subtask_ids: [id] }, holds), isUnsound: lacks(id) };
}

export function editPlan(task: Task, edit: Required<PlanEditRequest>): Command {
  const holds = ({ graph }: Task): boolean =>
    edit.remove.every((id) => findSubtask(graph, id)?.retired !== false) &&
    edit.subtasks.every(({ id, instructions }) => findSubtask(graph, id)?.instructions === instructions);
  // Edits are drawn blindly, so some leave a cycle, a dangling dependency or no plan at all.
  return { ...steerTask(task, 'plan', edit, holds), isUnsound: () => true };
}

export function write(task: Task, { id }: Subtask, serial: number): Command {
  const body = `[mail ${serial}]`;
  const holds = ({ mail }: Task): boolean => mail.messages.some((message) => message.body === body);
  return { ...steerTask(task, 'messages', { to: id, body }, holds), key: `mail-${serial}` };
}

const lacks =
  (id: string) =>
  ({ graph }: Task): boolean =>
    !findSubtask(graph, id);

function steerSubtask(
  { task_id }: Task,
  { id }: Subtask,
  action: string,
  body: object,
  holds: (subtask: Subtask, task: Task) => boolean,
): Command {
  return {
    name: `${action} subtask`,
    task_id,
    path: `/tasks/${task_id}/subtasks/${id}/${action}`,
    body,
    holds: (task) => task.graph.subtasks.some((subtask) => subtask.id === id && holds(subtask, task)),
    isUnsound: lacks(id),
  };
}

export function retry(task: Task, subtask: Subtask, body: RetryRequest = {}): Command {
  const holds = (after: Subtask): boolean =>
    after.manual && isOpen(after) && after.model === (body.model ?? after.model);
  return steerSubtask(task, subtask, 'retry', body, holds);
}

export function cancelSubtask(task: Task, subtask: Subtask): Command {
  return steerSubtask(task, subtask, 'cancel', {}, ({ status }) => status === 'cancelled');
}

export function prioritizeSubtask(task: Task, subtask: Subtask, priority: number): Command {
  return steerSubtask(task, subtask, 'prioritize', { priority }, (after) => after.priority === priority);
}

export function rollBack(task: Task, subtask: Subtask): Command {
  const holds = (point: Subtask, { status, graph }: Task): boolean =>
    (status === 'paused' || status === 'completed') &&
    point.status === 'completed' &&
    graph.subtasks.every(({ completion }) => completion <= point.completion);
  return steerSubtask(task, subtask, 'rollback', {}, holds);
}

export function fork(task: Task, subtask: Subtask, key: string, body: object): Command {
  // Its effect is a new task, which the audit looks for. A repeat is answered whatever became of the source.
  return { ...steerSubtask(task, subtask, 'fork', body, () => true), holds: () => true, key };
}

function steerEscalation(
  { task_id, graph }: Task,
  { id, subtask_id }: Escalation,
  action: string,
  body: object,
  holds: (escalation: Escalation) => boolean,
): Command {
  const judge = findSubtask(graph, subtask_id ?? '');
  return {
    name: action,
    task_id,
    path: `/escalations/${id}/${action}`,
    body,
    holds: ({ escalations }) => escalations.some((escalation) => escalation.id === id && holds(escalation)),
    files_sha256: (judge?.validation ?? judge?.review)?.files_sha256,
  };
}

export function resolve(task: Task, escalation: Escalation, answer: string): Command {
  const command = steerEscalation(
    task,
    escalation,
    'resolve',
    { answer },
    (after) => after.answer === answer,
  );
  return answer === 'approve' ? { ...command, name: escalation.kind } : command;
}

export function override(task: Task, escalation: Escalation): Command {
  const answer = 'Release it as it is.';
  return { ...resolve(task, escalation, answer), name: 'override', body: { answer, override: true } };
}

export function acknowledge(task: Task, escalation: Escalation): Command {
  return steerEscalation(task, escalation, 'acknowledge', {}, ({ history }) =>
    history.some(({ action }) => action === 'acknowledged'),
  );
}

export function dismiss(task: Task, escalation: Escalation): Command {
  return steerEscalation(task, escalation, 'dismiss', {}, ({ status }) => status === 'dismissed');
}

export function chat(task: Task, text: string): Command {
  return steerTask(task, 'chat', { text }, (after) => after.chat.some((turn) => turn.text === text));
}
