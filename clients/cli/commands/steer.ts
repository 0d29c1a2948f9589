/** The commands that change a task, and `watch`, which with no server has to run the task that it follows. */
import { taskIdOfEscalation } from '../../../shared/domain/escalation.js';
import { dependencyOrder } from '../../../shared/domain/plan.js';
import { isEssential } from '../../../shared/domain/subtask.js';
import { messageOf, MusterError } from '../../../shared/errors.js';
import type { MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags, type Connection } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import { finish, type FollowFlags } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Host } from '../host.js';
import { priority } from '../input/flags.js';
import { requireWritable } from '../output/package-file.js';
import { print, printJson, say } from '../output/terminal.js';

interface MoveFlags extends FollowFlags {
  readonly follow?: boolean;
}

interface CapFlags extends MoveFlags {
  readonly maxTokens?: number;
  readonly maxUsd?: number;
}

type Act = (client: MusterClient) => Promise<unknown>;

async function printStatus(client: MusterClient, taskId: string, { json }: ClientFlags): Promise<number> {
  const task = await client.getTask(taskId);
  await (json ? printJson(task) : print(`${task.id} is ${task.status}.`));
  return EXIT.ok;
}

const isFollowed = ({ own }: Connection, { follow, out }: MoveFlags): boolean =>
  Boolean(own ?? follow ?? out);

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
    const follower = isFollowed(connection, flags) ? new Follower(connection, taskId, expected) : undefined;
    await follower?.skipHistory();
    await act(connection.client);
    return follower ? finish(follower, flags) : printStatus(connection.client, taskId, flags);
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

export function dismiss(host: Host, flags: MoveFlags, id: string): Promise<number> {
  return move(host, flags, taskIdOfEscalation(id), (client) => client.dismissEscalation(id));
}

export function budget(
  host: Host,
  flags: CapFlags & { readonly agent?: string },
  taskId: string,
): Promise<number> {
  const { agent } = flags;
  const cap = capOf(flags);
  if (!cap) throw new MusterError('invalid_input', 'Give --max-tokens or --max-usd.');
  return move(host, flags, taskId, async (client) => {
    if (agent === undefined) return client.changeBudget(taskId, cap);
    // The API replaces all the shares at once.
    const { agents } = (await client.getTask(taskId)).budget;
    return client.changeBudget(taskId, { agents: { ...agents, [agent]: { ...agents[agent], ...cap } } });
  });
}

function capOf({ maxTokens, maxUsd }: CapFlags): { max_tokens?: number; max_usd?: number } | undefined {
  if (!maxTokens && !maxUsd) return undefined;
  return { ...(maxTokens && { max_tokens: maxTokens }), ...(maxUsd && { max_usd: maxUsd }) };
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

/** Dependencies come first, since none can be retried behind one that is still broken. */
async function brokenSubtasks(client: MusterClient, taskId: string): Promise<string[]> {
  const task = await client.getTask(taskId);
  const broken = new Set(
    task.subtasks
      .filter((subtask) => isEssential(subtask) && ['failed', 'cancelled'].includes(subtask.status))
      .map(({ id }) => id),
  );
  if (broken.size > 0) return dependencyOrder(task.subtasks).filter((id) => broken.has(id));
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
  first: string,
  second?: string,
): Promise<number> {
  const body = { priority: priorityOf(second ?? first) };
  return record(host, flags, taskId, (client) =>
    second === undefined
      ? client.prioritizeTask(taskId, body)
      : client.prioritizeSubtask(taskId, first, body),
  );
}

function priorityOf(word: string): number {
  try {
    return priority(word);
  } catch (error) {
    throw new MusterError('invalid_input', `"${word}" is not a priority. ${messageOf(error)}`);
  }
}

export function redrive(host: Host, flags: MoveFlags, taskId: string): Promise<number> {
  return move(host, flags, taskId, (client) => client.redriveTask(taskId));
}

export function stopBefore(
  host: Host,
  flags: ClientFlags,
  taskId: string,
  subtask_ids: string[],
): Promise<number> {
  return record(host, flags, taskId, (client) => client.stopBefore(taskId, { subtask_ids }));
}

export async function edit(
  host: Host,
  flags: ClientFlags & { readonly plan?: string; readonly remove?: string[] },
  taskId: string,
): Promise<number> {
  const { plan, remove } = flags;
  if (!plan && !remove) throw new MusterError('invalid_input', 'Give --plan or --remove.');
  const subtasks = plan ? (await import('../input/plan-file.js')).readPlanFile(plan).subtasks : undefined;
  return record(host, flags, taskId, (client) => client.editPlan(taskId, { subtasks, remove }));
}

export function rollBack(host: Host, flags: ClientFlags, taskId: string, subtaskId: string): Promise<number> {
  return record(host, flags, taskId, (client) => client.rollBackTask(taskId, subtaskId));
}

export function fork(
  host: Host,
  flags: CapFlags & { readonly paused?: boolean },
  taskId: string,
  subtaskId: string,
): Promise<number> {
  const { paused } = flags;
  requireWritable(flags.out);
  return withConnection(host, flags, paused ? 'look' : 'move', async (connection) => {
    // From here on a task may exist, so Ctrl-C must wait until we can say which.
    interruption();
    const { id } = await connection.client.forkTask(taskId, subtaskId, { paused, budget: capOf(flags) });
    if (paused || !isFollowed(connection, flags)) return printStatus(connection.client, id, flags);
    say(`Started ${id}, from ${taskId}`);
    return finish(new Follower(connection, id), flags);
  });
}
