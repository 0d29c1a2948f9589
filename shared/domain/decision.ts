import type { TaskEvent } from './events.js';
import { evolve } from './evolve.js';
import type { Escalation, Task } from './task.js';

/** The scratch pad of one call to `decide`: each rule records events, and the next sees their result. */
export class Decision {
  readonly events: TaskEvent[] = [];
  readonly at: string;
  #task: Task;

  constructor(
    task: Task,
    readonly nowMs: number,
  ) {
    this.#task = task;
    this.at = new Date(nowMs).toISOString();
  }

  get task(): Task {
    return this.#task;
  }

  record(event: TaskEvent): void {
    this.events.push(event);
    this.#task = evolve(this.#task, event, this.at);
  }

  escalate(asked: Pick<Escalation, 'kind' | 'subtask_id' | 'request_id' | 'question'>): void {
    const escalation_id = `${this.#task.task_id}-${this.#task.escalations.length + 1}`;
    this.record({ type: 'escalation.opened', escalation_id, ...asked });
  }

  timeIn(delayMs: number): string {
    return new Date(this.nowMs + delayMs).toISOString();
  }
}
