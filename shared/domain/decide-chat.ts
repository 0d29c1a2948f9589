/** What people say in the chat, and what is done for them. Repeating any of it changes nothing. */
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { ChatAction } from './chat-actions.js';
import { queueTurn } from './chat-turns.js';
import { CHAT_LIMITS, COORDINATOR, openTurn, type ChatMessage, type Turn } from './chat.js';
import { decideCommand } from './decide-command.js';
import type { Decision } from './decision.js';
import { wrongState } from './guards.js';
import type { Task } from './task.js';

/** Both are counted from 1. */
export interface ActionRef {
  readonly turn: number;
  readonly action: number;
}

export type ChatInput =
  | ({ type: 'ask' } & ChatMessage)
  | ({ type: 'perform' | 'confirm'; key_id: string } & ActionRef)
  | ({ type: 'refuse'; key_id: string; refusal: string } & ActionRef);

export function requireTurn({ chat }: Task, number: number): Turn {
  const turn = chat[number - 1];
  if (!turn) throw new MusterError('not_found', `There is no such turn. The task's chat has ${chat.length}.`);
  return turn;
}

export function requireAction(task: Task, ref: ActionRef): ChatAction {
  const action = requireTurn(task, ref.turn).reply?.actions[ref.action - 1];
  if (!action) throw new MusterError('not_found', `Turn ${ref.turn} has no such action.`);
  return action;
}

export function repeatedTurn({ chat }: Task, request: string | null): Turn | undefined {
  return request === null ? undefined : chat.find((turn) => turn.request === request);
}

export function decideChat(decision: Decision, input: ChatInput): void {
  if (input.type === 'ask') return ask(decision, input);
  const { turn, action, key_id } = input;
  const { command, status } = requireAction(decision.task, input);
  if (status !== (input.type === 'confirm' ? 'proposed' : 'pending')) {
    if (input.type !== 'confirm' || status === 'done') return;
    throw wrongState(`The action is ${status}. Only one that the latest turn proposed can be confirmed.`);
  }
  // The command and its record are one commit, which is what makes it happen once.
  const refusal = input.type === 'refuse' ? input.refusal : null;
  if (refusal === null) decideCommand(decision, command);
  decision.record({ type: 'chat.acted', turn, agent: COORDINATOR, action, key_id, refusal });
}

function ask(decision: Decision, { text, key_id, request }: ChatMessage): void {
  const { task } = decision;
  const earlier = repeatedTurn(task, request);
  if (earlier?.text === text) return;
  if (earlier)
    throw new MusterError(
      'idempotency_conflict',
      `This Idempotency-Key sent another message, in turn ${earlier.number}. Use a new key.`,
    );
  if (openTurn(task))
    throw wrongState(`The coordinator is still on turn ${task.chat.length}. Wait for its reply.`);
  if (task.chat.length >= CHAT_LIMITS.turns)
    throw new MusterError(
      'too_large',
      `The task's chat has ${CHAT_LIMITS.turns} turns, which is the limit. Steer it with commands.`,
    );

  const turn = task.chat.length + 1;
  const execution_id = `exec_${derivedId(task.project, task.task_id, 'chat', turn)}`;
  decision.record({ type: 'chat.asked', turn, execution_id, text, key_id, request });
  queueTurn(decision, requireTurn(decision.task, turn));
}
