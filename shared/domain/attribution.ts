/** Whose an event is. The rules go by an event's fields, not by its type, so that they hold for types yet to come. */
import { COORDINATOR, findTurn } from './chat.js';
import type { TaskEvent } from './events.js';
import { findSubtask } from './graph.js';
import type { Task } from './task.js';

interface Subjects {
  readonly type: string;
  readonly agent?: unknown;
  readonly message?: unknown;
  readonly subtask_id?: string | null;
  readonly subtask_ids?: readonly string[];
  readonly execution_id?: string;
  readonly escalation_id?: string;
}

/** Mail is its sender's, and all that happens to an escalation is the asker's. */
function subtasksOf(event: Subjects, { escalations }: Task): readonly (string | null | undefined)[] {
  const { message, subtask_id, subtask_ids, escalation_id } = event;
  if (typeof message === 'object' && message && 'from' in message) return [message.from as string | null];
  return subtask_ids ?? [subtask_id ?? escalations.findLast(({ id }) => id === escalation_id)?.subtask_id];
}

/**
 * The agent that an event names, or else the one whose work it is about. `task` is as it stood just before the event,
 * since a subtask may pass to another agent. Null means the whole task, a person, or the work of several agents.
 */
export function agentOf(event: TaskEvent, task: Task): string | null {
  const subjects: Subjects = event;
  if (typeof subjects.agent === 'string') return subjects.agent;
  const agents = subtasksOf(subjects, task).map((id) => {
    if (findTurn(task, id ?? '')) return COORDINATOR;
    const subtask = findSubtask(task.graph, id ?? '');
    return (subtask?.executions.findLast(({ id }) => id === subjects.execution_id) ?? subtask)?.agent;
  });
  return agents.every((agent) => agent === agents[0]) ? (agents[0] ?? null) : null;
}
