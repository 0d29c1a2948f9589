import { itemsOf, Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Lock, Message, MessageQuery, MessageRequest, Page } from './types.js';

/** Mail, and claims on paths. */
export class TeamMethods extends Methods {
  /** Always with an idempotency key, so that a retry cannot send it twice. */
  sendMessage(taskId: string, body: MessageRequest, options?: CreateOptions): Promise<Message> {
    return this.transport.json('POST', ['tasks', taskId, 'messages'], { body, ...once(options) });
  }

  /** One page of a task's mail, oldest first. */
  listMessages(taskId: string, query?: MessageQuery, options?: RequestOptions): Promise<Page<Message>> {
    return this.transport.json('GET', ['tasks', taskId, 'messages'], { query, ...options });
  }

  iterateMessages(taskId: string, query?: MessageQuery, options?: RequestOptions): AsyncGenerator<Message> {
    return itemsOf((cursor) => this.listMessages(taskId, { ...query, cursor }, options), query?.cursor);
  }

  listLocks(
    query?: { readonly repository?: string | undefined },
    options?: RequestOptions,
  ): Promise<Page<Lock>> {
    return this.transport.json('GET', ['locks'], { query, ...options });
  }
}
