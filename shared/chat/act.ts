/** Does what the coordinator asked for, as the key that wrote to it would through the API. */
import { currentPrincipal, type Principal } from '../access/api-keys.js';
import { countRequestOf } from '../access/rate-limit.js';
import { suffices } from '../access/roles.js';
import { audited } from '../api/audited.js';
import type { TaskStore } from '../core/task-store.js';
import type { ChatCommand } from '../domain/chat-actions.js';
import { openTurn } from '../domain/chat.js';
import { requireAction, type ActionRef } from '../domain/decide-chat.js';
import type { Task } from '../domain/task.js';
import { hasCode, MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';

interface Dependencies {
  readonly tasks: TaskStore;
  readonly ports: Ports;
}

/** The API's operation for each command, under whose name it is audited. All need an operator. */
export const OPERATIONS: Readonly<Record<ChatCommand['type'], string>> = {
  pause: 'pauseTask',
  resume: 'resumeTask',
  cancel: 'cancelTask',
  prioritize: 'prioritizeTask',
  prioritize_subtask: 'prioritizeSubtask',
  retry_subtask: 'retrySubtask',
  cancel_subtask: 'cancelSubtask',
  resolve: 'resolveEscalation',
  override: 'resolveEscalation',
  dismiss: 'dismissEscalation',
  change_budget: 'changeBudget',
};

/** Resolves to the task after the action. One that has been done already is not done again. */
export function actAs(
  key: Principal,
  type: 'perform' | 'confirm',
  task: Task,
  ref: ActionRef,
  { tasks, ports }: Dependencies,
): Promise<Task> {
  const { command } = requireAction(task, ref);
  const action = OPERATIONS[command.type];
  const target = {
    task_id: task.task_id,
    ...('subtask_id' in command && { subtask_id: command.subtask_id }),
    ...('escalation_id' in command && { id: command.escalation_id }),
    chat_turn: String(ref.turn),
  };
  const body = {
    ...('cap' in command && command.cap),
    ...('priority' in command && { priority: command.priority }),
    ...(command.type === 'override' && { override: true }),
  };
  return audited(ports, key, { action, target, body }, 200, () => {
    if (!suffices(key.role, 'operator'))
      throw new MusterError(
        'forbidden',
        `This key has the role ${key.role}, and ${action} needs an operator.`,
      );
    return tasks.update(task, { chat: { type, ...ref, key_id: key.id } });
  });
}

/** Takes the open turn's pending actions in order. It throws only if trying again could help. */
export async function performPending(
  task: Task,
  dependencies: Dependencies,
  rateLimit: number | undefined,
): Promise<void> {
  const { tasks, ports } = dependencies;
  const turn = openTurn(task);
  if (!turn?.reply) return;
  for (const [index, { status }] of turn.reply.actions.entries()) {
    if (status !== 'pending') continue;
    const ref = { turn: turn.number, action: index + 1 };
    try {
      // The key may have been revoked while the coordinator thought.
      const key = await currentPrincipal(ports, task.project, turn.key_id);
      await countRequestOf(ports, key, rateLimit);
      await actAs(key, 'perform', task, ref, dependencies);
    } catch (error) {
      if (
        !hasCode(
          error,
          'unauthorized',
          'forbidden',
          'rate_limited',
          'invalid_input',
          'not_found',
          'wrong_state',
        )
      )
        throw error;
      await tasks.update(task, {
        chat: { type: 'refuse', ...ref, key_id: turn.key_id, refusal: error.message },
      });
    }
  }
}
