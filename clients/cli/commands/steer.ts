/** The commands that change a task, and `watch`, which with no server has to run the task that it follows. */
import { taskIdOfEscalation } from '../../../shared/domain/escalation.js';
import { isEssential } from '../../../shared/domain/subtask.js';
import { MusterError } from '../../../shared/errors.js';
import type { MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { finish, type FollowFlags } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Host } from '../host.js';
import { requireWritable } from '../output/package-file.js';
import { print, printJson } from '../output/terminal.js';

interface MoveFlags extends FollowFlags {
  readonly follow?: boolean;
}

type Act = (client: MusterClient) => Promise<unknown>;

async function printStatus(client: MusterClient, taskId: string, { json }: ClientFlags): Promise<number> {
  const task = await client.getTask(taskId);
  await (json ? printJson(task) : print(`${task.id} is ${task.status}.`));
  return EXIT.ok;
}

/** For a command that needs no agent to take effect. */
function record(host: Host, flags: ClientFlags, taskId: string, act: Act): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    await act(client);
    return printStatus(client, taskId, flags);
  });
}

/** For a command that sets work moving. In its own process it must stay, because nobody else will do that work. */
function move(host: Host, flags: MoveFlags, taskId: string, act: Act, expected?: 'paused'): Promise<number> {
  requireWritable(flags.out);
  return withConnection(host, flags, 'move', async (connection) => {
    const isFollowed = connection.own ?? flags.follow ?? flags.out;
    const follower = isFollowed ? new Follower(connection, taskId) : undefined;
    await follower?.skipHistory();
    await act(connection.client);
    return follower ? finish(follower, flags, expected) : printStatus(connection.client, taskId, flags);
  });
}

export function watch(host: Host, flags: FollowFlags, taskId: string): Promise<number> {
  requireWritable(flags.out);
  return withConnection(host, flags, 'move', (connection) => finish(new Follower(connection, taskId), flags));
}

export function answer(
  host: Host,
  flags: MoveFlags & { readonly override?: boolean },
  id: string,
  text: string,
): Promise<number> {
  const taskId = taskIdOfEscalation(id);
  return move(host, flags, taskId, async (client) =>
    client.resolveEscalation(id === taskId ? await soleEscalation(client, taskId) : id, {
      answer: text,
      override: flags.override,
    }),
  );
}

async function soleEscalation(client: MusterClient, taskId: string): Promise<string> {
  const { status, open_escalations } = await client.getTask(taskId);
  const ids = open_escalations.map(({ id }) => id);
  if (ids.length > 1) {
    throw new MusterError('invalid_input', `The task has several questions. Name one of: ${ids.join(', ')}`);
  }
  if (!ids[0]) throw new MusterError('wrong_state', `The task is ${status}, and has no open question.`);
  return ids[0];
}

export function budget(
  host: Host,
  flags: MoveFlags & { readonly maxTokens?: number; readonly maxUsd?: number },
  taskId: string,
): Promise<number> {
  const { maxTokens: max_tokens, maxUsd: max_usd } = flags;
  if (!max_tokens && !max_usd) throw new MusterError('invalid_input', 'Give --max-tokens or --max-usd.');
  return move(host, flags, taskId, (client) => client.changeBudget(taskId, { max_tokens, max_usd }));
}

export function retry(
  host: Host,
  flags: MoveFlags & { readonly hint?: string; readonly model?: string },
  taskId: string,
  subtaskId?: string,
): Promise<number> {
  return move(host, flags, taskId, async (client) => {
    for (const id of subtaskId === undefined ? await brokenSubtasks(client, taskId) : [subtaskId]) {
      await client.retrySubtask(taskId, id, { hint: flags.hint, model: flags.model });
    }
  });
}

async function brokenSubtasks(client: MusterClient, taskId: string): Promise<string[]> {
  const task = await client.getTask(taskId);
  const broken = task.subtasks.filter(
    (subtask) => isEssential(subtask) && ['failed', 'cancelled'].includes(subtask.status),
  );
  if (broken.length > 0) return broken.map(({ id }) => id);
  throw new MusterError('wrong_state', `The task is ${task.status}, and no subtask has failed.`);
}

export function resume(host: Host, flags: MoveFlags, taskId: string): Promise<number> {
  return move(host, flags, taskId, async (client) => {
    // An interrupted task may have been completed since, by whatever next opened its data folder.
    if ((await client.getTask(taskId)).status !== 'completed') await client.resumeTask(taskId);
  });
}

export function step(host: Host, flags: MoveFlags, taskId: string): Promise<number> {
  return move(host, flags, taskId, (client) => client.stepTask(taskId), 'paused');
}

export function pause(host: Host, flags: ClientFlags, taskId: string): Promise<number> {
  return record(host, flags, taskId, (client) => client.pauseTask(taskId));
}

export function cancel(host: Host, flags: ClientFlags, taskId: string, subtaskId?: string): Promise<number> {
  return record(host, flags, taskId, (client) =>
    subtaskId === undefined ? client.cancelTask(taskId) : client.cancelSubtask(taskId, subtaskId),
  );
}

export function prioritize(
  host: Host,
  flags: ClientFlags,
  taskId: string,
  subtaskId: string,
  priority: number,
): Promise<number> {
  return record(host, flags, taskId, (client) => client.prioritizeSubtask(taskId, subtaskId, { priority }));
}
