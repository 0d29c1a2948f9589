import type { MessageRequest } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { take } from '../output/list.js';
import { report, reportList } from './report.js';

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
  return report(
    host,
    flags,
    (client) =>
      client.sendMessage(taskId, {
        to,
        body,
        priority: flags.priority,
        reply_to: flags.replyTo,
      }),
    (sent) => `Sent, as message ${sent.number}.`,
  );
}

export function mail(
  host: Host,
  flags: ClientFlags & { readonly thread?: number },
  taskId: string,
): Promise<number> {
  return reportList(
    host,
    flags,
    (client) => take(Infinity, (page) => client.iterateMessages(taskId, { ...page, thread: flags.thread })),
    {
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
    },
  );
}

export function locks(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, async (client) => (await client.listLocks()).items, {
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
}
