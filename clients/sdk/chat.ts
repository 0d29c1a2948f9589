import type { ChatRequest, ChatTurn } from '../../shared/api/schemas/chat.js';
import { backOff } from './backoff.js';
import { MusterClientError } from './errors.js';
import { Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page } from './types.js';

export type { ChatRequest, ChatTurn };

const WAIT_SECONDS = 20;

/** Talking with the coordinator about a task. */
export class ChatMethods extends Methods {
  /** Sends a message, and resolves once it is answered and the actions that need no confirming have been taken. */
  async chat(taskId: string, text: string, options?: CreateOptions): Promise<ChatTurn> {
    const { idempotencyKey, ...call } = options ?? {};
    let turn = await this.sendChat(taskId, { text }, options);
    while (turn.status !== 'answered') {
      try {
        turn = await this.getChatTurn(taskId, turn.number, { wait: WAIT_SECONDS }, call);
      } catch (error) {
        // A small deployment lets few requests wait at once. The turn goes on all the same.
        if (!(error instanceof MusterClientError) || error.status !== 429) throw error;
        await backOff(0, error, call.signal);
      }
    }
    return turn;
  }

  sendChat(taskId: string, body: ChatRequest, options?: CreateOptions): Promise<ChatTurn> {
    return this.transport.json('POST', ['tasks', taskId, 'chat'], { body, ...once(options) });
  }

  /** Every turn, oldest first. */
  listChat(taskId: string, options?: RequestOptions): Promise<Page<ChatTurn>> {
    return this.transport.json('GET', ['tasks', taskId, 'chat'], { ...options });
  }

  getChatTurn(
    taskId: string,
    turn: number,
    query?: { wait?: number },
    options?: RequestOptions,
  ): Promise<ChatTurn> {
    return this.transport.json('GET', ['tasks', taskId, 'chat', String(turn)], { query, ...options });
  }

  confirmChatAction(
    taskId: string,
    turn: number,
    action: number,
    options?: RequestOptions,
  ): Promise<ChatTurn> {
    const path = ['tasks', taskId, 'chat', String(turn), 'actions', String(action), 'confirm'];
    return this.transport.json('POST', path, { ...options });
  }
}
