import type { ChatAction } from './chat-actions.js';
import { COORDINATOR, type ChatEvent, type Turn } from './chat.js';
import { isFinished, type Task } from './task.js';
import { addSpendLine, addUsage, NO_USAGE, type Usage } from './usage.js';

type Asked = Extract<ChatEvent, { type: 'chat.asked' }>;

export function evolveChat(task: Task, event: ChatEvent, at: string): Partial<Task> {
  if (event.type !== 'chat.asked')
    return {
      chat: task.chat.map((turn) =>
        turn.number === event.turn ? { ...turn, ...changeOf(turn, event, at) } : turn,
      ),
    };
  const lapse = (action: ChatAction): ChatAction =>
    action.status === 'proposed' ? { ...action, status: 'lapsed' } : action;
  return {
    chat: [...task.chat.map((turn) => ({ ...turn, ...withActions(turn, lapse) })), newTurn(event, at)],
    // The sweeper has stopped looking at a finished task, and must look again.
    life: task.life + Number(isFinished(task)),
  };
}

export function chargeTurn(task: Task, turn: Turn, model: string, usage: Usage, at: string): Partial<Task> {
  const execution = { ...turn.execution, model, usage: addUsage(turn.execution.usage, usage) };
  return {
    usage: addUsage(task.usage, usage),
    spend: addSpendLine(task.spend, { day: at.slice(0, 10), agent: COORDINATOR, model, usage }),
    chat: task.chat.with(turn.number - 1, { ...turn, execution }),
  };
}

function newTurn({ turn: number, execution_id: id, text, key_id, request }: Asked, at: string): Turn {
  return {
    number,
    text,
    key_id,
    request,
    execution: {
      id,
      agent: COORDINATOR,
      model: null,
      usage: NO_USAGE,
      queued_at: at,
      started_at: at,
      finished_at: null,
    },
    generation: 0,
    crashes: 0,
    queued_at: at,
    not_before: null,
    reply: null,
  };
}

function changeOf(turn: Turn, event: Exclude<ChatEvent, Asked>, at: string): Partial<Turn> {
  switch (event.type) {
    case 'chat.queued':
      return {
        generation: event.generation,
        crashes: turn.crashes + Number(event.crashed),
        queued_at: at,
        not_before: null,
      };
    case 'chat.deferred':
      return { not_before: event.not_before };
    case 'chat.answered': {
      const { text, error, actions } = event;
      return { reply: { text, error, actions }, execution: { ...turn.execution, finished_at: at } };
    }
    case 'chat.acted': {
      const { refusal } = event;
      const status = refusal === null ? 'done' : 'refused';
      return withActions(turn, (action, index) =>
        index + 1 === event.action ? { ...action, status, refusal } : action,
      );
    }
  }
}

function withActions(
  { reply }: Turn,
  change: (action: ChatAction, index: number) => ChatAction,
): Partial<Turn> {
  return { reply: reply && { ...reply, actions: reply.actions.map(change) } };
}
