/** Talking with the coordinator: one message, or at a terminal a whole conversation. */
import { MusterError } from '../../../shared/errors.js';
import { isFinished, MusterClientError, type ChatTurn } from '../../sdk/index.js';
import { withConnection, type ClientFlags, type Connection } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { ask, canAsk } from '../input/prompt.js';
import { indent } from '../output/format.js';
import { oneLine, print, printJson, say } from '../output/terminal.js';
import { withClient } from './report.js';

interface ChatFlags extends ClientFlags {
  readonly confirm?: readonly [turn: number, action: number];
}

type Action = ChatTurn['actions'][number];

const TURNS_RECALLED = 3;

const describeAction = ({ status, summary, refusal }: Action): string =>
  oneLine(`[${status}] ${summary}. ${refusal ?? ''}`);
/** The model's words are indented, so that they cannot pass for Muster's account of an action. */
const describeReply = ({ reply, actions }: ChatTurn): string =>
  [indent(reply ?? 'The coordinator has yet to answer.'), ...actions.map(describeAction)].join('\n');
const describeTurns = (turns: readonly ChatTurn[]): string =>
  turns.map((turn) => `> ${oneLine(turn.text)}\n${describeReply(turn)}`).join('\n\n');
const proposalsOf = ({ actions }: ChatTurn): Action[] =>
  actions.filter(({ status }) => status === 'proposed');

export function chat(host: Host, flags: ChatFlags, taskId: string, message?: string): Promise<number> {
  const { confirm, json } = flags;
  if (confirm && message !== undefined)
    throw new MusterError('invalid_input', 'Give a message or --confirm, not both.');
  if (!confirm && message === undefined && (json || !canAsk())) return recall(host, flags, taskId);

  return withConnection(host, flags, 'move', async (connection) => {
    const { client } = connection;
    const command = (...words: string[]): string => ['muster', ...words, ...connection.flags].join(' ');
    let turn: ChatTurn | undefined;
    if (confirm) turn = await client.confirmChatAction(taskId, ...confirm);
    else if (message !== undefined) turn = await client.chat(taskId, message, { signal: interruption() });
    else await converse(connection, taskId);

    if (turn) {
      await (json
        ? printJson(turn)
        : print(confirm ? turn.actions.map(describeAction).join('\n') : describeReply(turn)));
      for (const { number } of proposalsOf(turn))
        say(
          `To confirm action ${number}: ${command('chat', taskId, '--confirm', `${turn.number}.${number}`)}`,
        );
    }
    const task = connection.own && (await client.getTask(taskId));
    if (task && !isFinished(task) && task.status !== 'blocked' && task.status !== 'paused')
      say(`No server is running, so the task stops here. To go on: ${command('watch', taskId)}`);
    return turn?.error || turn?.actions.some(({ status }) => status === 'refused') ? EXIT.failed : EXIT.ok;
  });
}

function recall(host: Host, flags: ClientFlags, taskId: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const { items } = await client.listChat(taskId);
    if (flags.json) await printJson(items);
    else if (items.length > 0) await print(describeTurns(items));
    else say(`Nothing has been said yet. Begin with: muster chat ${taskId} "MESSAGE"`);
  });
}

async function converse({ client }: Connection, taskId: string): Promise<void> {
  const { items } = await client.listChat(taskId);
  if (items.length > 0) await print(describeTurns(items.slice(-TURNS_RECALLED)));
  say('Ask about the task, or say what to do. Ctrl-D ends the chat.', 'dim');

  for (let text; (text = await ask('> ')) !== undefined;) {
    if (text === '') continue;
    try {
      const turn = await client.chat(taskId, text, { signal: interruption() });
      await print(describeReply(turn));
      for (const action of proposalsOf(turn)) {
        if (!/^y(es)?$/i.test((await ask(`${oneLine(action.summary)}? [y/N] `)) ?? '')) continue;
        await client.confirmChatAction(taskId, turn.number, action.number);
        await print(describeAction({ ...action, status: 'done' }));
      }
    } catch (error) {
      if (!(error instanceof MusterClientError) || ![400, 409, 429].includes(error.status ?? 0)) throw error;
      say(error.message, 'yellow');
    }
  }
}
