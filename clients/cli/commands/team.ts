import type { MessageRequest } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { printList, take } from '../output/list.js';
import { print, printJson } from '../output/terminal.js';

interface SendFlags extends ClientFlags {
  readonly priority?: MessageRequest['priority'];
  readonly replyTo?: number;
}

export function send(
  host: Host,
  flags: SendFlags,
  taskId: string,
  to: string,
  body: string,
): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const sent = await client.sendMessage(taskId, {
      to,
      body,
      priority: flags.priority,
      reply_to: flags.replyTo,
    });
    await (flags.json ? printJson(sent) : print(`Sent, as message ${sent.number}.`));
    return EXIT.ok;
  });
}

export function mail(
  host: Host,
  flags: ClientFlags & { readonly thread?: number },
  taskId: string,
): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const messages = await take(Infinity, (page) =>
      client.iterateMessages(taskId, { ...page, thread: flags.thread }),
    );
    await printList(flags, messages, {
      headings: ['NO', 'THREAD', 'FROM', 'TO', 'PRIORITY', 'MESSAGE'],
      rowOf: ({ number, thread, from, to, priority, body }) => [
        String(number),
        String(thread),
        from ?? '(a person)',
        to,
        priority,
        body,
      ],
      ifEmpty: 'There is no mail.',
    });
    return EXIT.ok;
  });
}

export function locks(host: Host, flags: ClientFlags): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    await printList(flags, (await client.listLocks()).items, {
      headings: ['REPOSITORY', 'TASK', 'SUBTASK', 'STATE', 'PATHS'],
      rowOf: ({ repository, task_id, subtask_id, held, patterns }) => [
        repository,
        task_id,
        subtask_id,
        held ? 'held' : 'waiting',
        patterns.join(' '),
      ],
      ifEmpty: 'No task holds or awaits a lock on a repository.',
    });
    return EXIT.ok;
  });
}
