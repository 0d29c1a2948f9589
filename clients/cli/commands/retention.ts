/** How long tasks are kept, and deleting one now. */
import { MusterError } from '../../../shared/errors.js';
import { isFinished } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import { commandFor } from '../follow/finish.js';
import type { Host } from '../host.js';
import { ask, canAsk } from '../input/prompt.js';
import { columns, describeDays, shorten } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';
import { withClient } from './report.js';

type Period = number | 'never' | undefined;

interface RetentionFlags extends ClientFlags {
  readonly archiveAfter?: Period;
  readonly deleteAfter?: Period;
}

const daysOf = (given: Period, current: number | null): number | null =>
  given === 'never' ? null : (given ?? current);

export function retention(host: Host, flags: RetentionFlags): Promise<number> {
  const { archiveAfter, deleteAfter } = flags;
  return withClient(host, flags, async (client) => {
    let { name, retention: periods } = await client.getProject();
    if ((archiveAfter ?? deleteAfter) !== undefined) {
      // The API replaces both periods, and a flag that is left out should keep its own.
      ({ name, retention: periods } = await client.setRetention({
        archive_after_days: daysOf(archiveAfter, periods.archive_after_days),
        delete_after_days: daysOf(deleteAfter, periods.delete_after_days),
      }));
    }
    const rows = [
      ['Project', name],
      ['Archives finished tasks', describeDays(periods.archive_after_days)],
      ['Deletes finished tasks', describeDays(periods.delete_after_days)],
    ];
    await (flags.json ? printJson({ name, retention: periods }) : print(columns(rows).join('\n')));
  });
}

export function deleteTask(
  host: Host,
  flags: ClientFlags & { readonly yes?: boolean },
  taskId: string,
): Promise<number> {
  if (!flags.yes && !canAsk()) {
    throw new MusterError(
      'invalid_input',
      'Deleting cannot be undone. With no terminal to ask at, give --yes.',
    );
  }
  return withConnection(host, flags, 'look', async (connection) => {
    const { client } = connection;
    if (!flags.yes) {
      const task = await client.getTask(taskId);
      if (!isFinished(task)) {
        const command = commandFor(connection, `cancel ${taskId}`);
        throw new MusterError('wrong_state', `The task is ${task.status}. Cancel it first: ${command}`);
      }
      say(`${task.id} (${task.status}): ${shorten(task.goal, 100)}`);
      const answer = await ask('Delete it for good, with its prompts, files and package? [y/N] ');
      interruption().throwIfAborted();
      if (!/^y(es)?$/i.test(answer ?? '')) {
        say('Nothing was deleted.');
        return EXIT.failed;
      }
    }
    const deletion = await client.deleteTask(taskId);
    await (flags.json ? printJson(deletion) : print(`${deletion.id} is deleted.`));
    return EXIT.ok;
  });
}
