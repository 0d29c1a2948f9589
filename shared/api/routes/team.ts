/** Mail and locks, as people see them. */
import { randomUUID } from 'node:crypto';
import { keys } from '../../core/keys.js';
import { entriesOf } from '../../core/lock-table.js';
import type { Mailbag } from '../../domain/mail.js';
import { MusterError } from '../../errors.js';
import { derivedId } from '../../hash.js';
import { pageQueryOf, pageView } from '../paging.js';
import { repeatableHeaders, requestKeyOf } from '../request-key.js';
import { route, type Route } from '../route.js';
import { pageSchema } from '../schemas/common.js';
import {
  lockQuerySchema,
  lockSchema,
  messageQuerySchema,
  messageRequestSchema,
  messageSchema,
  type MessageView,
} from '../schemas/team.js';

function messageView({ key, asks, ...message }: Mailbag['messages'][number]): MessageView {
  return { ...message, awaits_reply: asks !== null };
}

export const teamRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/tasks/{task_id}/messages',
    name: 'sendMessage',
    summary: 'Write to a subtask, to all of them, or to a topic',
    headers: repeatableHeaders,
    body: messageRequestSchema,
    status: 201,
    response: messageSchema,
    async handle({ params: { task_id }, body }, caller) {
      const { tasks, project } = caller;
      const key = derivedId(requestKeyOf(caller) ?? randomUUID());
      const message = { ...body, reply_to: body.reply_to ?? null };
      const { mail } = await tasks.update(
        { project, task_id },
        { command: { type: 'send_message', message, key } },
      );
      const sent = mail.messages.find((candidate) => candidate.key === key);
      if (!sent) throw new MusterError('unreadable_data', 'The ledger lacks a message that it took.');
      return messageView(sent);
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}/messages',
    name: 'listMessages',
    summary: "List a task's mail, oldest first",
    query: messageQuerySchema,
    response: pageSchema(messageSchema),
    async handle({ params: { task_id }, query: { thread, to, from, ...page } }, { tasks, project }) {
      const { after, limit } = pageQueryOf(page);
      const { messages } = (await tasks.require({ project, task_id })).task.mail;
      const found = messages
        .filter(({ number }) => number > (Number(after) || 0))
        .filter(
          (one) =>
            (thread ?? one.thread) === one.thread &&
            (to ?? one.to) === one.to &&
            (from ?? one.from) === one.from,
        );
      const items = found.slice(0, limit).map(messageView);
      return pageView({ items, next: found.length > items.length ? String(items.at(-1)?.number) : null });
    },
  }),
  route({
    method: 'get',
    path: '/locks',
    name: 'listLocks',
    summary: 'List the claims that are held or awaited on each repository, in their order',
    query: lockQuerySchema,
    response: pageSchema(lockSchema),
    async handle({ query: { repository } }, { ports: { records }, project }) {
      const key = keys.locks(project, repository ?? '');
      const tables = repository ? [await records.get(key)] : await records.query(key.partition);
      const items = tables.flatMap((table) =>
        entriesOf(table).map(({ number, patterns, ...entry }) => ({
          repository: table?.sort ?? '',
          ...entry,
          patterns: [...patterns],
        })),
      );
      return { items, next_cursor: null };
    },
  }),
];
