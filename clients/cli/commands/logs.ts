/** A task's transcripts: all at once, or each step as it is taken. */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ConnectionError,
  isFinished,
  type Execution,
  type MusterClient,
  type Subtask,
} from '../../sdk/index.js';
import { withConnection, type ClientFlags, type Connection } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { hasReader, print, printJson, printJsonLine, say } from '../output/terminal.js';
import { describeExecution, describeStep, headingOf } from '../output/transcript.js';
import { withClient } from './report.js';

interface LogFlags extends ClientFlags {
  readonly follow?: boolean;
}

/** Not every step makes an event, so there is nothing to wait on. */
const POLL_MS = 500;

const isUnderWay = ({ status }: Subtask): boolean => status === 'queued' || status === 'running';
const hasEnded = ({ status }: Subtask): boolean =>
  ['completed', 'failed', 'cancelled', 'skipped'].includes(status);

export function logs(host: Host, flags: LogFlags, taskId: string, subtaskId?: string): Promise<number> {
  if (flags.follow) return follow(host, flags, new Tail(flags, taskId, subtaskId));
  return withClient(host, flags, async (client) => {
    const ids =
      subtaskId === undefined
        ? (await client.getTask(taskId)).subtasks.flatMap(({ id, execution_id }) => (execution_id ? id : []))
        : [subtaskId];
    const executions: Execution[] = [];
    for (const id of ids) {
      for (const execution of (await client.getSubtask(taskId, id)).executions) {
        executions.push(await client.getExecution(taskId, execution.id));
      }
    }
    if (flags.json) await printJson(executions);
    else if (executions.length > 0) await print(executions.map(describeExecution).join('\n\n'));
    else say('Nothing has run yet.');
  });
}

async function follow(host: Host, flags: LogFlags, tail: Tail): Promise<number> {
  const signal = interruption();
  async function untilAtRest({ client, own, isOnlyForLooking }: Connection): Promise<boolean> {
    try {
      // In this command's own process no agent runs, so no more could come.
      while ((await tail.printNews(client)) && !own && hasReader() && !signal.aborted) await sleep(POLL_MS);
      return true;
    } catch (error) {
      if (isOnlyForLooking && error instanceof ConnectionError) return false;
      throw error;
    }
  }
  // Another command's server ends with that command. The rest of the log is then in its data folder.
  while (!(await withConnection(host, flags, 'look', untilAtRest))) await sleep(POLL_MS);
  signal.throwIfAborted();
  return EXIT.ok;
}

/** Prints each step once. */
class Tail {
  /** How many steps of each execution have been printed. Infinity once it has no more. */
  readonly #printed = new Map<string, number>();
  /** How each subtask stood when it was last read. */
  readonly #seen = new Map<string, string>();
  #lastExecutionId: string | undefined;

  constructor(
    private readonly flags: ClientFlags,
    private readonly taskId: string,
    private readonly subtaskId: string | undefined,
  ) {}

  /** Resolves to whether more may come without a person's help. */
  async printNews(client: MusterClient): Promise<boolean> {
    const { taskId, subtaskId } = this;
    const task = await client.getTask(taskId);
    const subtasks = task.subtasks.filter(({ id }) => subtaskId === undefined || id === subtaskId);
    // The API says that there is no such subtask, unless the planner may yet make it.
    if (subtaskId !== undefined && subtasks.length === 0 && task.status !== 'planning')
      await client.getSubtask(taskId, subtaskId);

    for (const subtask of subtasks.filter(({ execution_id }) => execution_id !== null)) {
      const state = JSON.stringify(subtask);
      if (this.#seen.get(subtask.id) === state && !isUnderWay(subtask)) continue;
      for (const { id } of (await client.getSubtask(taskId, subtask.id)).executions) {
        if (this.#printed.get(id) !== Infinity) await this.#print(await client.getExecution(taskId, id));
      }
      this.#seen.set(subtask.id, state);
    }
    const isOver = subtaskId !== undefined && subtasks.some(hasEnded);
    return !isOver && !isFinished(task) && task.status !== 'blocked';
  }

  async #print(execution: Execution): Promise<void> {
    const { id, subtask_id, finished_at } = execution;
    const steps = execution.steps.filter(
      (step) => finished_at !== null || step.type !== 'model_call' || step.finish !== 'in_flight',
    );
    for (const step of steps.slice(this.#printed.get(id) ?? 0)) {
      const heading = this.#lastExecutionId === id ? [] : [headingOf(execution)];
      this.#lastExecutionId = id;
      if (this.flags.json) await printJsonLine({ subtask_id, execution_id: id, ...step });
      else await print([...heading, ...describeStep(step)].join('\n'));
    }
    this.#printed.set(id, finished_at === null ? steps.length : Infinity);
  }
}
