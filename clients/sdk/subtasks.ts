import { Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Execution, FileContent, FileEntry, Page, RetryRequest, SubtaskDetail } from './types.js';

/** Subtasks, their executions and their files. */
export class SubtaskMethods extends Methods {
  /** A subtask, with its whole output and its executions. */
  getSubtask(taskId: string, subtaskId: string, options?: RequestOptions): Promise<SubtaskDetail> {
    return this.transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId], { ...options });
  }

  /** Retries a failed or cancelled subtask. */
  retrySubtask(
    taskId: string,
    subtaskId: string,
    body: RetryRequest = {},
    options?: CreateOptions,
  ): Promise<SubtaskDetail> {
    const path = ['tasks', taskId, 'subtasks', subtaskId, 'retry'];
    return this.transport.json('POST', path, { body, ...once(options) });
  }

  cancelSubtask(taskId: string, subtaskId: string, options?: CreateOptions): Promise<SubtaskDetail> {
    return this.transport.json('POST', ['tasks', taskId, 'subtasks', subtaskId, 'cancel'], once(options));
  }

  prioritizeSubtask(
    taskId: string,
    subtaskId: string,
    body: { readonly priority: number },
    options?: CreateOptions,
  ): Promise<SubtaskDetail> {
    const path = ['tasks', taskId, 'subtasks', subtaskId, 'prioritize'];
    return this.transport.json('POST', path, { body, ...once(options) });
  }

  /** One attempt's prompts, replies and tool calls. */
  getExecution(
    taskId: string,
    executionId: string,
    query?: { readonly skip?: number },
    options?: RequestOptions,
  ): Promise<Execution> {
    return this.transport.json('GET', ['tasks', taskId, 'executions', executionId], { query, ...options });
  }

  /** The files as a completed subtask left them. */
  listFiles(taskId: string, subtaskId: string, options?: RequestOptions): Promise<Page<FileEntry>> {
    return this.transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId, 'files'], { ...options });
  }

  getFile(
    taskId: string,
    subtaskId: string,
    query: { readonly path: string },
    options?: RequestOptions,
  ): Promise<FileContent> {
    return this.transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId, 'file'], {
      query,
      ...options,
    });
  }
}
