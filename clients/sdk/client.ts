import { MusterClientError } from './errors.js';
import { Transport, type ClientOptions, type RequestOptions } from './transport.js';
import type {
  BudgetRequest,
  Escalation,
  EscalationQuery,
  EventQuery,
  Execution,
  FileContent,
  FileEntry,
  ForkRequest,
  Page,
  PlanEditRequest,
  ProjectBudget,
  ProjectBudgetRequest,
  ResolveRequest,
  RetryRequest,
  SpendQuery,
  SpendReport,
  SubtaskDetail,
  Task,
  TaskEvent,
  TaskQuery,
  TaskRequest,
  TaskSummary,
} from './types.js';
import { watch, type WatchOptions } from './watch.js';

export interface CreateOptions extends RequestOptions {
  readonly idempotencyKey?: string;
}

/** One method for each operation of the API, named as in its OpenAPI document: ids, then body, then options. */
export class MusterClient {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
  }

  /** Starts a task. With no `idempotencyKey` one is made up, so that a retry cannot start a second. */
  createTask(body: TaskRequest, options?: CreateOptions): Promise<Task> {
    return this.#create(['tasks'], body, options);
  }

  /** Starts a task from the moment when a subtask of another completed. Its finished work is not paid for again. */
  forkTask(
    taskId: string,
    subtaskId: string,
    body: ForkRequest = {},
    options?: CreateOptions,
  ): Promise<Task> {
    return this.#create(['tasks', taskId, 'subtasks', subtaskId, 'fork'], body, options);
  }

  getTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('GET', ['tasks', taskId], { ...options });
  }

  /** One page of tasks, newest first. */
  listTasks(query?: TaskQuery, options?: RequestOptions): Promise<Page<TaskSummary>> {
    return this.#transport.json('GET', ['tasks'], { query, ...options });
  }

  /** Every task, newest first. A page is fetched only when it is reached. */
  iterateTasks(query?: TaskQuery, options?: RequestOptions): AsyncGenerator<TaskSummary> {
    return itemsOf((cursor) => this.listTasks({ ...query, cursor }, options), query?.cursor);
  }

  listEvents(taskId: string, query?: EventQuery, options?: RequestOptions): Promise<Page<TaskEvent>> {
    return this.#transport.json('GET', ['tasks', taskId, 'events'], { query, ...options });
  }

  /**
   * Each of a task's events, once and in order, across dropped connections. It ends when the task has
   * completed, failed or been cancelled, and keeps waiting while the task is paused or blocked.
   */
  watchTask(taskId: string, options: WatchOptions = {}): AsyncGenerator<TaskEvent> {
    return watch(this, taskId, options);
  }

  cancelTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'cancel'], { ...options });
  }

  /** Starts no more subtasks. Those that are running finish. */
  pauseTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'pause'], { ...options });
  }

  resumeTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'resume'], { ...options });
  }

  /** Runs one subtask of a paused task. If the reply is lost it is not sent again: that would run another. */
  stepTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'step'], { idempotent: false, ...options });
  }

  /** Retries every subtask whose dispatch could not be delivered. */
  redriveTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'redrive'], { ...options });
  }

  prioritizeTask(
    taskId: string,
    body: { readonly priority: number },
    options?: RequestOptions,
  ): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'prioritize'], { body, ...options });
  }

  /** Replaces the list of subtasks before which the task pauses. */
  stopBefore(
    taskId: string,
    body: { readonly subtask_ids: readonly string[] },
    options?: RequestOptions,
  ): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'stop-before'], { body, ...options });
  }

  editPlan(taskId: string, body: PlanEditRequest, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'plan'], { body, ...options });
  }

  /** Undoes all that came after the subtask completed, and leaves the task paused. */
  rollBackTask(taskId: string, subtaskId: string, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'subtasks', subtaskId, 'rollback'], { ...options });
  }

  /** Sets a new cap. A task that its budget had blocked goes on. */
  changeBudget(taskId: string, body: BudgetRequest, options?: RequestOptions): Promise<Task> {
    return this.#transport.json('POST', ['tasks', taskId, 'budget'], { body, ...options });
  }

  /** A subtask, with its whole output and its executions. */
  getSubtask(taskId: string, subtaskId: string, options?: RequestOptions): Promise<SubtaskDetail> {
    return this.#transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId], { ...options });
  }

  /** Retries a failed or cancelled subtask. If the reply is lost it is not sent again: it may have run by then. */
  retrySubtask(
    taskId: string,
    subtaskId: string,
    body: RetryRequest = {},
    options?: RequestOptions,
  ): Promise<SubtaskDetail> {
    const path = ['tasks', taskId, 'subtasks', subtaskId, 'retry'];
    return this.#transport.json('POST', path, { body, idempotent: false, ...options });
  }

  cancelSubtask(taskId: string, subtaskId: string, options?: RequestOptions): Promise<SubtaskDetail> {
    return this.#transport.json('POST', ['tasks', taskId, 'subtasks', subtaskId, 'cancel'], { ...options });
  }

  prioritizeSubtask(
    taskId: string,
    subtaskId: string,
    body: { readonly priority: number },
    options?: RequestOptions,
  ): Promise<SubtaskDetail> {
    const path = ['tasks', taskId, 'subtasks', subtaskId, 'prioritize'];
    return this.#transport.json('POST', path, { body, ...options });
  }

  /** One attempt's prompts, replies and tool calls. */
  getExecution(taskId: string, executionId: string, options?: RequestOptions): Promise<Execution> {
    return this.#transport.json('GET', ['tasks', taskId, 'executions', executionId], { ...options });
  }

  /** The files as a completed subtask left them. */
  listFiles(taskId: string, subtaskId: string, options?: RequestOptions): Promise<Page<FileEntry>> {
    return this.#transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId, 'files'], { ...options });
  }

  getFile(
    taskId: string,
    subtaskId: string,
    query: { readonly path: string },
    options?: RequestOptions,
  ): Promise<FileContent> {
    return this.#transport.json('GET', ['tasks', taskId, 'subtasks', subtaskId, 'file'], {
      query,
      ...options,
    });
  }

  /** One page of escalations, newest first. */
  listEscalations(query?: EscalationQuery, options?: RequestOptions): Promise<Page<Escalation>> {
    return this.#transport.json('GET', ['escalations'], { query, ...options });
  }

  iterateEscalations(query?: EscalationQuery, options?: RequestOptions): AsyncGenerator<Escalation> {
    return itemsOf((cursor) => this.listEscalations({ ...query, cursor }, options), query?.cursor);
  }

  getEscalation(escalationId: string, options?: RequestOptions): Promise<Escalation> {
    return this.#transport.json('GET', ['escalations', escalationId], { ...options });
  }

  resolveEscalation(
    escalationId: string,
    body: ResolveRequest,
    options?: RequestOptions,
  ): Promise<Escalation> {
    return this.#transport.json('POST', ['escalations', escalationId, 'resolve'], { body, ...options });
  }

  acknowledgeEscalation(escalationId: string, options?: RequestOptions): Promise<Escalation> {
    return this.#transport.json('POST', ['escalations', escalationId, 'acknowledge'], { ...options });
  }

  dismissEscalation(escalationId: string, options?: RequestOptions): Promise<Escalation> {
    return this.#transport.json('POST', ['escalations', escalationId, 'dismiss'], { ...options });
  }

  getProjectBudget(options?: RequestOptions): Promise<ProjectBudget> {
    return this.#transport.json('GET', ['budget'], { ...options });
  }

  setProjectBudget(body: ProjectBudgetRequest, options?: RequestOptions): Promise<ProjectBudget> {
    return this.#transport.json('PUT', ['budget'], { body, ...options });
  }

  getSpend(query?: SpendQuery, options?: RequestOptions): Promise<SpendReport> {
    return this.#transport.json('GET', ['spend'], { query, ...options });
  }

  /** A completed task's ZIP, from a freshly signed URL. Throws `hash_mismatch` unless it is the one released. */
  async downloadPackage(taskId: string, options: RequestOptions = {}): Promise<Uint8Array> {
    const { status, result } = await this.getTask(taskId, options);
    if (!result?.package_url) {
      const reason = result ? 'it completed without one' : `it is ${status}`;
      throw new MusterClientError('wrong_state', `The task has no package: ${reason}.`);
    }
    const zip = await this.#transport.download(result.package_url, options);
    const sha256 = hex(new Uint8Array(await crypto.subtle.digest('SHA-256', zip)));
    if (sha256 !== result.package_sha256) {
      const message = `The download's SHA-256 is ${sha256}, not ${result.package_sha256 ?? ''}. Download it again.`;
      throw new MusterClientError('hash_mismatch', message);
    }
    return zip;
  }

  #create(path: string[], body: object, { idempotencyKey, signal }: CreateOptions = {}): Promise<Task> {
    const headers = { 'idempotency-key': idempotencyKey ?? hex(crypto.getRandomValues(new Uint8Array(16))) };
    return this.#transport.json('POST', path, { body, headers, signal });
  }
}

async function* itemsOf<Item>(
  list: (cursor: string | undefined) => Promise<Page<Item>>,
  cursor: string | undefined,
): AsyncGenerator<Item> {
  do {
    const page = await list(cursor);
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}

function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
