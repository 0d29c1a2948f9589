/**
 * A person's conversation with the coordinator. It is in the task's ledger and draws on its budget, but is no part of its
 * plan: a turn runs whatever the task's status, and neither moves the task nor holds it up.
 */
import type { ChatAction } from './chat-actions.js';
import { PRIORITY_LIMIT } from './limits.js';
import { newSubtask, type Execution, type Subtask } from './subtask.js';
import type { Task } from './task.js';

export const COORDINATOR = 'coordinator';

export const CHAT_LIMITS = {
  turns: 200,
  messageCharacters: 4_000,
  replyCharacters: 8_000,
  actions: 5,
} as const;

/** Why Muster replied in the coordinator's place. */
export const CHAT_ERRORS = ['budget_spent', 'budget_reserved', 'unavailable'] as const;

export type ChatError = (typeof CHAT_ERRORS)[number];

export interface ChatMessage {
  readonly text: string;
  /** The key that wrote, with whose rights the coordinator acts. */
  readonly key_id: string;
  /** Tells a repeated request from a new one. */
  readonly request: string | null;
}

export interface ChatReply {
  readonly text: string;
  readonly error: ChatError | null;
  readonly actions: readonly ChatAction[];
}

export interface Turn extends ChatMessage {
  /** Counts the task's turns from 1. */
  readonly number: number;
  readonly execution: Execution;
  readonly generation: number;
  readonly crashes: number;
  readonly queued_at: string;
  /** While it is set, no worker has the turn. */
  readonly not_before: string | null;
  readonly reply: ChatReply | null;
}

export type ChatEvent = { turn: number } & (
  | ({ type: 'chat.asked'; execution_id: string } & ChatMessage)
  | ({ agent: typeof COORDINATOR } & (
      | { type: 'chat.queued'; generation: number; crashed: boolean }
      | { type: 'chat.deferred'; reason: string; not_before: string }
      | ({ type: 'chat.answered' } & ChatReply)
      | { type: 'chat.acted'; action: number; key_id: string; refusal: string | null }
    ))
);

const ID_PREFIX = '_chat-';

/** The turn that goes by this id in dispatches, reports and charges. */
export function findTurn({ chat }: Task, subtaskId: string): Turn | undefined {
  return subtaskId.startsWith(ID_PREFIX) ? chat[Number(subtaskId.slice(ID_PREFIX.length)) - 1] : undefined;
}

export function statusOfTurn({ reply }: Turn): 'thinking' | 'acting' | 'answered' {
  if (!reply) return 'thinking';
  return reply.actions.some(({ status }) => status === 'pending') ? 'acting' : 'answered';
}

/** Only the last turn can be under way. */
export function openTurn({ chat }: Task): Turn | undefined {
  const last = chat.at(-1);
  return last && statusOfTurn(last) !== 'answered' ? last : undefined;
}

/** A turn in the shape that workers, leases and the sweeper know. It is never in the task's graph. */
export function asSubtask({
  number,
  text,
  execution,
  generation,
  queued_at,
  not_before,
  reply,
}: Turn): Subtask {
  const spec = {
    id: `${ID_PREFIX}${number}`,
    kind: 'coordinate',
    agent: COORDINATOR,
    role: 'analysis',
    instructions: text,
    priority: PRIORITY_LIMIT,
    max_attempts: 1,
    timeout_seconds: null,
  } as const;
  return {
    ...newSubtask({ ...spec, depends_on: [] }, execution.queued_at),
    status: reply ? 'completed' : not_before === null ? 'queued' : 'pending',
    executions: [execution],
    generation,
    queued_at,
  };
}

/** The turn that is with a worker, or on its way to one, as a list of one or none. */
export function activeChat(task: Task): Subtask[] {
  const turn = openTurn(task);
  return turn && !turn.reply && turn.not_before === null ? [asSubtask(turn)] : [];
}
