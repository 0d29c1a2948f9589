import { actAs } from '../../chat/act.js';
import { statusOfTurn, type Turn } from '../../domain/chat.js';
import { describeCommand } from '../../domain/chat-actions.js';
import { repeatedTurn, requireAction, requireTurn } from '../../domain/decide-chat.js';
import { derivedId } from '../../hash.js';
import { longPoll } from '../long-poll.js';
import { requireNewCap } from '../new-task/require-models.js';
import { repeatableHeaders, requestKeyOf } from '../request-key.js';
import { route, type Route } from '../route.js';
import { chatRequestSchema, chatTurnSchema, turnQuerySchema, type ChatTurn } from '../schemas/chat.js';
import { emptyRequestSchema, pageSchema } from '../schemas/common.js';

function turnView(turn: Turn): ChatTurn {
  const { number, text, key_id, reply, execution } = turn;
  return {
    number,
    status: statusOfTurn(turn),
    text,
    key_id,
    reply: reply?.text ?? null,
    error: reply?.error ?? null,
    actions: (reply?.actions ?? []).map((action, index) => ({
      number: index + 1,
      summary: describeCommand(action.command),
      ...action,
    })),
    execution_id: execution.id,
    created_at: execution.queued_at,
    answered_at: execution.finished_at,
  };
}

export const chatRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/tasks/{task_id}/chat',
    name: 'sendChat',
    summary: "Write to the coordinator about a task; its reply counts against the task's budget",
    headers: repeatableHeaders,
    body: chatRequestSchema,
    status: 202,
    response: chatTurnSchema,
    async handle({ params: { task_id }, body: { text } }, caller) {
      const { tasks, project, key } = caller;
      const requestKey = requestKeyOf(caller);
      const request = requestKey === undefined ? null : derivedId(key.id, requestKey);
      const task = await tasks.update(
        { project, task_id },
        { chat: { type: 'ask', text, key_id: key.id, request } },
      );
      return turnView(repeatedTurn(task, request) ?? requireTurn(task, task.chat.length));
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}/chat',
    name: 'listChat',
    summary: "Read a task's chat, oldest turn first",
    response: pageSchema(chatTurnSchema),
    async handle({ params: { task_id } }, { tasks, project }) {
      const { task } = await tasks.require({ project, task_id });
      return { items: task.chat.map(turnView), next_cursor: null };
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}/chat/{turn}',
    name: 'getChatTurn',
    summary: 'Read one turn of the chat, or wait for its answer',
    query: turnQuerySchema,
    response: chatTurnSchema,
    async handle({ params: { task_id, turn: number }, query: { wait } }, caller) {
      const { tasks, project, ports, request } = caller;
      const untilMs = ports.clock.now() + wait * 1_000;
      for (let head = await tasks.require({ project, task_id }); ;) {
        const turn = turnView(requireTurn(head.task, Number(number)));
        const leftMs = untilMs - ports.clock.now();
        if (turn.status === 'answered' || leftMs <= 0 || request.signal.aborted) return turn;
        head = await longPoll(task_id, head.event_count, leftMs, caller);
      }
    },
  }),
  route({
    method: 'post',
    path: '/tasks/{task_id}/chat/{turn}/actions/{action}/confirm',
    name: 'confirmChatAction',
    summary: 'Do what the coordinator proposed, with the rights of the key that confirms',
    body: emptyRequestSchema,
    response: chatTurnSchema,
    async handle({ params: { task_id, turn, action } }, caller) {
      const { tasks, project, key } = caller;
      const ref = { turn: Number(turn), action: Number(action) };
      const { task } = await tasks.require({ project, task_id });
      const { command, status } = requireAction(task, ref);
      const changesCap = command.type === 'change_budget';
      if (changesCap) await requireNewCap(task, command.cap, caller);
      const after = status === 'done' ? task : await actAs(key, 'confirm', task, ref, caller);
      // A cap must bind running workers before it is acknowledged.
      if (changesCap) await tasks.outbox.shareCap(after);
      return turnView(requireTurn(after, ref.turn));
    },
  }),
];
