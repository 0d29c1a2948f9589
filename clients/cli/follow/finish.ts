/** Sees a task through: its progress, its questions, its package and its output. */
import { quote } from '../../../shared/checks/shell.js';
import { messageOf, MusterError } from '../../../shared/errors.js';
import { isFinished, MusterClientError, type Task } from '../../sdk/index.js';
import type { ClientFlags, Connection } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import { canAsk } from '../input/prompt.js';
import { ASSURANCES } from '../output/evidence.js';
import { describeUsage } from '../output/format.js';
import { savePackage } from '../output/package-file.js';
import { describeSaved } from '../output/saved.js';
import { isLive, printJson, printOutput, say } from '../output/terminal.js';
import type { Follower } from './follower.js';
import { askQuestion, describeQuestion, isProjectBudget, remedyFor } from './questions.js';

export interface FollowFlags extends ClientFlags {
  readonly out?: string;
  readonly repo?: string;
  /** Default: true. */
  readonly keepsPackage?: boolean;
}

/** A command, ready to paste, that reaches the same tasks and saves to the same place. */
export function commandFor({ flags }: Connection, words: string, out?: string): string {
  return ['muster', words, ...flags, ...(out === undefined ? [] : ['--out', quote(out)])].join(' ');
}

/** Follows the task, putting its questions to the person if there is one, until neither can take it further. */
export async function followAndAsk(follower: Follower): Promise<Task> {
  const signal = interruption();
  for (;;) {
    const task = await follower.untilAtRest(signal);
    const isAnswered =
      task.status === 'blocked' && canAsk() && (await askQuestion(follower.connection.client, task));
    signal.throwIfAborted();
    if (!isAnswered) return task;
  }
}

/** Gives the exit code, which is 0 only if the task completed, or rests with the status that was expected. */
export async function finish(follower: Follower, flags: FollowFlags): Promise<number> {
  const { connection, taskId, expected } = follower;
  let task: Task;
  try {
    task = await followAndAsk(follower);
  } catch (error) {
    if (interruption().aborted) return leave(follower, flags);
    if (!(error instanceof MusterClientError) || error.code !== 'unreachable') throw error;
    const command = commandFor(connection, `watch ${taskId}`, flags.out);
    throw new MusterError('unavailable', `${error.message} Then continue with: ${command}`, { cause: error });
  }

  if (task.status !== 'completed') explainStop(connection, task, flags.out);
  else if (!isLive()) say(`Completed: ${describeUsage(task.usage)}.`);
  if (task.cache_saved.hits > 0) say(`Cache: ${describeSaved(task.cache_saved)}.`);
  for (const { to, status, url } of task.publications)
    if (status === 'completed') say(`Published to ${to}${url ? `: ${url}` : '.'}`, 'green');
  try {
    if (task.package && flags.keepsPackage !== false) await keepPackage(connection, task, flags);
    else if (task.result && flags.out)
      say(
        `The task made no package, so ${flags.out} was not written. Use run --package to package plain text.`,
      );
  } finally {
    if (flags.json) await printJson(task);
    else if (task.result) await printOutput(task.result.output);
  }
  if (task.result?.truncated) {
    say(`The output was cut at 1 MB. For all of a part: ${commandFor(connection, `show ${taskId} SUBTASK`)}`);
  }
  if (task.status === 'completed' || task.status === expected) return EXIT.ok;
  return isFinished(task) ? EXIT.failed : EXIT.waiting;
}

async function keepPackage(
  connection: Connection,
  { id, package: released }: Task,
  { out, repo }: FollowFlags,
): Promise<void> {
  let zip: Uint8Array;
  try {
    zip = await connection.client.downloadPackage(id);
    say(`Saved the package as ${savePackage(zip, id, out)}`, 'green');
  } catch (cause) {
    const command = commandFor(connection, `download ${id}`, 'FILE.zip');
    throw new MusterError('unavailable', `${messageOf(cause)} The package is kept: ${command}`, { cause });
  }
  if (released) say(`Its assurance is ${released.assurance}: ${ASSURANCES[released.assurance]}.`);
  await (
    await import('./hand-over.js')
  ).handOver({ zip, taskId: id, repo, commandOf: (words) => commandFor(connection, words) });
}

/** Says why a task has not completed, and gives the command that takes it further. */
export function explainStop(connection: Connection, task: Task, out?: string): void {
  const offer = (label: string, words: string): void =>
    say(`${label}: ${commandFor(connection, connection.own ? words : `${words} --follow`, out)}`);

  for (const escalation of task.open_escalations) {
    say(describeQuestion(escalation), 'yellow');
    if (isProjectBudget(escalation)) {
      const watch = commandFor(connection, `watch ${task.id}`, out);
      say(`To continue: ${commandFor(connection, remedyFor(escalation))} && ${watch}`);
    } else offer('To continue', remedyFor(escalation));
  }
  if (task.status === 'paused') offer('The task is paused. To resume it', `resume ${task.id}`);
  if (task.status === 'cancelled') say('The task was cancelled.', 'red');
  if (task.status === 'failed') {
    say(`The task failed. ${task.error ?? ''}`, 'red');
    offer('To try again', `retry ${task.id}`);
  }
}

async function leave({ connection, taskId }: Follower, { out }: FollowFlags): Promise<number> {
  const { client, own } = connection;
  if (own) {
    // Unpaused, the task would run on and spend whenever its data folder is next used.
    const task = await client.getTask(taskId);
    const isMoving = task.status === 'planning' || task.status === 'running';
    if (isMoving) await client.pauseTask(taskId).catch(() => undefined);
    const words = `${isMoving || task.status === 'paused' ? 'resume' : 'watch'} ${taskId}`;
    say(`Interrupted. To resume: ${commandFor(connection, words, out)}`);
  } else {
    say(
      `Interrupted; the task goes on. To resume watching: ${commandFor(connection, `watch ${taskId}`, out)}`,
    );
    say(`To stop it: ${commandFor(connection, `cancel ${taskId}`)}`);
  }
  return interruption().reason as number;
}
