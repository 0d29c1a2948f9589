import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished, type Task, type TaskEvent } from '../../sdk/index.js';
import type { Connection } from '../connection.js';
import { isLive, pin, say } from '../output/terminal.js';
import { linesOf } from './event-lines.js';
import { Tree } from './tree.js';

const RECONNECT_TIMEOUT_MS = 60_000;
const MIN_REDRAW_MS = 100;
/** A large task is slow to read. Resting in proportion keeps the tree from slowing the work that it shows. */
const REST_PER_REDRAW = 10;
const MAX_TREE_SUBTASKS = 30;

/** Shows a task's progress on stderr: a live tree on a terminal, and plain lines elsewhere. */
export class Follower {
  readonly #tree = new Tree();
  #after = 0;

  constructor(
    readonly connection: Connection,
    readonly taskId: string,
    /** Set by a command that means to leave the task so. */
    readonly expected?: 'paused',
  ) {}

  /** Passes over all that has happened so far, so that only what follows is told. */
  skipHistory(): Promise<void> {
    return this.#catchUp((event) => this.#note(event));
  }

  /** Follows the task until it is finished, or will go no further without a person. */
  async untilAtRest(signal: AbortSignal): Promise<Task> {
    const stopped = new AbortController();
    const drawing = isLive() ? this.#keepDrawing(stopped.signal) : undefined;
    let task: Task;
    try {
      task = await this.#watch(signal);
      await this.#catchUp((event) => this.#tell(event));
    } finally {
      stopped.abort();
      await drawing;
      pin([]);
    }
    if (isLive()) for (const { text, style } of this.#tree.draw(task, MAX_TREE_SUBTASKS)) say(text, style);
    return task;
  }

  async #watch(signal: AbortSignal): Promise<Task> {
    const { client } = this.connection;
    let task = await client.getTask(this.taskId, { signal });
    if (this.#isAtRest(task)) return task;

    const events = client.watchTask(this.taskId, {
      after: this.#after,
      signal,
      reconnectTimeoutMs: RECONNECT_TIMEOUT_MS,
      onDisconnect: () => say('The connection is lost. Trying again for a minute.', 'yellow'),
    });
    for await (const event of events) {
      this.#tell(event);
      const mayRest =
        ['task.blocked', 'task.paused'].includes(event.type) ||
        (task.status === 'paused' && /^(sub)?tasks?\./.test(event.type));
      if (!mayRest) continue;
      // The event may be old news, so it is the task that decides.
      task = await client.getTask(this.taskId, { signal });
      if (this.#isAtRest(task)) return task;
    }
    return client.getTask(this.taskId, { signal });
  }

  /** On a server, someone else may resume a paused task. In this process nobody can. */
  #isAtRest(task: Task): boolean {
    if (task.status !== 'paused') return isFinished(task) || task.status === 'blocked';
    const isBusy = task.subtasks.some(({ status }) => status === 'queued' || status === 'running');
    return (this.connection.own !== undefined || this.expected === 'paused') && !isBusy;
  }

  async #catchUp(handle: (event: TaskEvent) => void): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.connection.client.listEvents(this.taskId, { after: this.#after });
      page.items.forEach(handle);
      hasMore = page.next_cursor !== null;
    }
  }

  #note(event: TaskEvent): void {
    this.#after = event.seq;
    this.#tree.note(event);
  }

  #tell(event: TaskEvent): void {
    this.#note(event);
    for (const { text, style } of linesOf(event)) if (style || !isLive()) say(text, style);
  }

  async #keepDrawing(signal: AbortSignal): Promise<void> {
    let drawnAfter: number | undefined;
    while (!signal.aborted) {
      const startedMs = performance.now();
      const after = this.#after;
      // A failure is left to the watch, which meets it too.
      const task =
        after !== drawnAfter &&
        (await this.connection.client.getTask(this.taskId, { signal }).catch(() => undefined));
      if (task) {
        // Lines that scroll off the top could not be erased.
        pin(this.#tree.draw(task, Math.max(0, Math.min(MAX_TREE_SUBTASKS, (process.stderr.rows || 24) - 4))));
        drawnAfter = after;
      }
      const restMs = Math.max(MIN_REDRAW_MS, (performance.now() - startedMs) * REST_PER_REDRAW);
      await sleep(restMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
