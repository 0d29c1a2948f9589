import { ConflictError, IntegrityError } from './errors.js';
import { itemsOf, Methods, sha256, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type {
  Deletion,
  EventQuery,
  ForkRequest,
  Page,
  ReviseRequest,
  Task,
  TaskEvent,
  TaskQuery,
  TaskReading,
  TaskRequest,
  TaskSummary,
} from './types.js';
import { waitForRest, watch, type ReadOptions, type WatchOptions } from './watch.js';

/** Starting, reading and deleting tasks. */
export class TaskMethods extends Methods {
  /** Starts a task. With no `idempotencyKey` one is made up, so that a retry cannot start a second. */
  createTask(body: TaskRequest, options?: CreateOptions): Promise<Task> {
    return this.create(['tasks'], body, options);
  }

  /** Starts a task from the moment when a subtask of another completed. Its finished work is not paid for again. */
  forkTask(
    taskId: string,
    subtaskId: string,
    body: ForkRequest = {},
    options?: CreateOptions,
  ): Promise<Task> {
    return this.create(['tasks', taskId, 'subtasks', subtaskId, 'fork'], body, options);
  }

  /** Starts a task that continues from a finished one's files. */
  reviseTask(taskId: string, body: ReviseRequest, options?: CreateOptions): Promise<Task> {
    return this.create(['tasks', taskId, 'revise'], body, options);
  }

  getTask(taskId: string, { wait, ...options }: ReadOptions = {}): Promise<TaskReading> {
    return this.transport.json('GET', ['tasks', taskId], { query: { wait }, ...options });
  }

  /** One page of tasks, newest first. */
  listTasks(query?: TaskQuery, options?: RequestOptions): Promise<Page<TaskSummary>> {
    return this.transport.json('GET', ['tasks'], { query, ...options });
  }

  /** Every task, newest first. A page is fetched only when it is reached. */
  iterateTasks(query?: TaskQuery, options?: RequestOptions): AsyncGenerator<TaskSummary> {
    return itemsOf((cursor) => this.listTasks({ ...query, cursor }, options), query?.cursor);
  }

  listEvents(taskId: string, query?: EventQuery, options?: RequestOptions): Promise<Page<TaskEvent>> {
    return this.transport.json('GET', ['tasks', taskId, 'events'], { query, ...options });
  }

  /** The events so far. It does not wait for more, as `watchTask` does. */
  iterateEvents(
    taskId: string,
    query?: Omit<EventQuery, 'cursor' | 'wait'>,
    options?: RequestOptions,
  ): AsyncGenerator<TaskEvent> {
    return itemsOf(
      (cursor) => this.listEvents(taskId, { ...query, after: Number(cursor ?? query?.after ?? 0) }, options),
      undefined,
    );
  }

  /**
   * Each of a task's events, once and in order, across dropped connections. It ends when the task has
   * completed, failed or been cancelled, and keeps waiting while the task is paused or blocked.
   */
  watchTask(taskId: string, options: WatchOptions = {}): AsyncGenerator<TaskEvent> {
    return watch(this, taskId, options);
  }

  /** Resolves to the task once it has finished, or can go no further without a person: blocked, or paused and idle. */
  waitForTask(taskId: string, options: Omit<WatchOptions, 'after' | 'keepOpen'> = {}): Promise<Task> {
    return waitForRest(this, taskId, options, this.transport.hasAnswered);
  }

  /** A task's ZIP, from a freshly signed URL, even if publishing it failed. Throws `hash_mismatch` unless it is the one released. */
  async downloadPackage(taskId: string, options: RequestOptions = {}): Promise<Uint8Array> {
    const { status, result, package: released } = await this.getTask(taskId, options);
    if (!released) {
      const reason = result ? 'it completed without one' : `it is ${status}`;
      throw new ConflictError('wrong_state', `The task has no package: ${reason}.`);
    }
    const zip = await this.transport.download(released.url, options);
    const hash = await sha256(zip);
    if (hash !== released.sha256) {
      const message = `The download's SHA-256 is ${hash}, not ${released.sha256}. Download it again.`;
      throw new IntegrityError('hash_mismatch', message);
    }
    return zip;
  }

  /** Deletes a finished task for good, with its prompts, files and package. */
  deleteTask(taskId: string, options?: RequestOptions): Promise<Deletion> {
    return this.transport.json('DELETE', ['tasks', taskId], { idempotent: false, ...options });
  }
}
