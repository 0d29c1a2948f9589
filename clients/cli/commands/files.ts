/** The files of a task, without its package. */
import { MusterError } from '../../../shared/errors.js';
import type { MusterClient } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { describeBytes } from '../output/format.js';
import { printList } from '../output/list.js';
import { printBytes, printJson, printOutput, say } from '../output/terminal.js';
import { withClient } from './report.js';

interface FileFlags extends ClientFlags {
  readonly after?: string;
}

/** The subtask that was named, or else the last to complete. */
async function pointOf(client: MusterClient, taskId: string, { after }: FileFlags): Promise<string> {
  if (after !== undefined) return after;
  const { status, subtasks } = await client.getTask(taskId);
  const last = subtasks
    .filter((subtask) => subtask.status === 'completed')
    .sort((a, b) => Date.parse(a.finished_at ?? '') - Date.parse(b.finished_at ?? ''))
    .at(-1);
  if (!last) throw new MusterError('wrong_state', `The task is ${status}, and no subtask has completed.`);
  say(`As ${last.id} left them.`, 'dim');
  return last.id;
}

export function files(host: Host, flags: FileFlags, taskId: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const { items } = await client.listFiles(taskId, await pointOf(client, taskId, flags));
    await printList(flags, items, {
      headings: ['PATH', 'SIZE'],
      rowOf: ({ path, bytes }) => [path, describeBytes(bytes)],
      ifEmpty: 'There are no files.',
    });
  });
}

export function cat(host: Host, flags: FileFlags, taskId: string, path: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const file = await client.getFile(taskId, await pointOf(client, taskId, flags), { path });
    if (flags.json) await printJson(file);
    else if (file.encoding === 'utf8') await printOutput(file.content);
    else await printBytes(Buffer.from(file.content, 'base64'));
  });
}
