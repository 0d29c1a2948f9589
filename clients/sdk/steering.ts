import { Methods, once, type CreateOptions } from './methods.js';
import type { BudgetRequest, PlanEditRequest, Task, TaskRequest } from './types.js';

type PublishRequest = NonNullable<TaskRequest['publish']>[number];

/** Changing the course of a task. Each call has an idempotency key, so one that is sent again acts once. */
export class SteeringMethods extends Methods {
  cancelTask(taskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'cancel'], once(options));
  }

  /** Starts no more subtasks. Those that are running finish. */
  pauseTask(taskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'pause'], once(options));
  }

  resumeTask(taskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'resume'], once(options));
  }

  /** Runs one subtask of a paused task. */
  stepTask(taskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'step'], once(options));
  }

  /** Retries every subtask whose dispatch could not be delivered. */
  redriveTask(taskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'redrive'], once(options));
  }

  /** Publishes a finished task. It runs again until that is done. */
  publishTask(taskId: string, body: PublishRequest, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'publish'], { body, ...once(options) });
  }

  prioritizeTask(
    taskId: string,
    body: { readonly priority: number },
    options?: CreateOptions,
  ): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'prioritize'], { body, ...once(options) });
  }

  /** Replaces the list of subtasks before which the task pauses. */
  stopBefore(
    taskId: string,
    body: { readonly subtask_ids: readonly string[] },
    options?: CreateOptions,
  ): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'stop-before'], { body, ...once(options) });
  }

  editPlan(taskId: string, body: PlanEditRequest, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'plan'], { body, ...once(options) });
  }

  /** Undoes all that came after the subtask completed, and leaves the task paused. */
  rollBackTask(taskId: string, subtaskId: string, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'subtasks', subtaskId, 'rollback'], once(options));
  }

  /** Sets a new cap. A task that its budget had blocked goes on. */
  changeBudget(taskId: string, body: BudgetRequest, options?: CreateOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'budget'], { body, ...once(options) });
  }
}
