/** Runs tasks that the learning budget pays for, so that none is bought twice however often the run is stopped. */
import { MusterError } from '../../../shared/errors.js';
import { derivedId } from '../../../shared/hash.js';
import { isFinished, type MusterClient, type Task, type TaskRequest } from '../../sdk/index.js';
import { shorten } from '../output/format.js';
import { say } from '../output/terminal.js';
import type { Facts, StepOf, Steps } from './steps.js';

export const SUBTASK = 'work';

export interface PracticeLimits {
  readonly maxTokens: number;
  readonly timeout: number;
}

export interface Exercise extends Pick<TaskRequest, 'goal' | 'files' | 'checks' | 'environment'> {
  readonly agent: string;
  readonly instructions: string;
  readonly experience: number | null;
}

type Kind = 'rollout' | 'reply';
type Spent = Facts<'fault'>;

const OUTGREW_CONTEXT = /a model with a larger context/;
const AT_REST = ['task.blocked', 'task.paused'];

export const workOf = (task: Task): Task['subtasks'][number] | undefined =>
  task.subtasks.find(({ id }) => id === SUBTASK);

/** Why the agent did not finish. */
export function setbackOf(task: Task): string {
  return (
    task.open_escalations[0]?.question ?? workOf(task)?.last_error ?? task.error ?? `It was ${task.status}.`
  );
}

/** A fault is what stopped the agent from trying. It is no result, whereas outgrowing the model's context is one. */
async function faultOf(client: MusterClient, task: Task): Promise<string | undefined> {
  const work = workOf(task);
  if (work?.status === 'completed' || OUTGREW_CONTEXT.test(work?.last_error ?? '')) return undefined;
  if (task.error?.startsWith('The learning budget')) return task.error;
  if (task.status === 'cancelled' || task.status === 'paused') return `Someone stopped ${task.id}.`;
  const steps = work?.execution_id ? (await client.getExecution(task.id, work.execution_id)).steps : [];
  const lastCall = steps.findLast((step) => step.type === 'model_call');
  return !lastCall || lastCall.finish === 'error'
    ? `No model answered ${task.id}: ${setbackOf(task)}`
    : undefined;
}

export class Practice {
  constructor(
    private readonly client: MusterClient,
    private readonly steps: Steps,
    private readonly runId: string,
    private readonly limits: PracticeLimits,
    private readonly signal: AbortSignal,
  ) {}

  /** The same for the same step of this run, so that the server does it once. */
  keyFor(...step: readonly (string | number)[]): string {
    return `learn-${derivedId(this.runId, ...step)}`;
  }

  /** An interruption leaves the task to finish on the server, where the next run finds it. */
  async run<Type extends Kind>(
    type: Type,
    name: string,
    exercise: Exercise,
    read: (task: Task) => Promise<Omit<Facts<Type>, keyof Spent>>,
  ): Promise<StepOf<Type>> {
    const earlier = this.steps.find(type, name);
    if (earlier) return earlier;
    let faults = 0;
    while (this.steps.find('fault', `${type} ${name} ${faults}`)) faults++;
    const task = await this.#seeThrough(exercise, this.keyFor(type, name, faults));
    const { input_tokens, output_tokens, cost_usd } = task.usage;
    const spent: Spent = { task_id: task.id, tokens: input_tokens + output_tokens, cost_usd };
    const fault = await faultOf(this.client, task);
    if (fault !== undefined) {
      this.steps.record('fault', `${type} ${name} ${faults}`, spent);
      await this.#end(task);
      throw new MusterError('unavailable', fault);
    }
    const step = this.steps.record(type, name, { ...spent, ...(await read(task)) } as Facts<Type>);
    await this.#end(task);
    return step;
  }

  /** Ends the tasks that a kill left between being written down and being cancelled. */
  async tidy(): Promise<void> {
    const done = new Set(this.steps.all('rollout', 'reply', 'fault').map(({ task_id }) => task_id));
    for (const status of done.size > 0 ? (['paused', 'blocked'] as const) : []) {
      for await (const task of this.client.iterateTasks({ status, limit: 1_000 }))
        if (done.has(task.id)) await this.#end(task);
    }
  }

  /** It stops before the gate: the hidden tests judge the agent's own work, and no review is paid for. */
  async #seeThrough(
    { agent, instructions, experience, ...problem }: Exercise,
    idempotencyKey: string,
  ): Promise<Task> {
    const { client, signal, limits } = this;
    const subtask = { id: SUBTASK, agent, instructions, max_attempts: 1, timeout_seconds: limits.timeout };
    const { id } = await client.createTask(
      {
        ...problem,
        plan: { subtasks: [subtask] },
        stop_before: ['_validate-1'],
        budget: { max_tokens: limits.maxTokens, on_exhausted: 'abort' },
        cache: false,
        learning: { practice: true, experience },
      },
      { idempotencyKey, signal },
    );
    const onDisconnect = ({ message }: Error): void => say(`${message} Still trying.`, 'yellow');
    for await (const { type, data } of client.watchTask(id, { signal, onDisconnect })) {
      if (AT_REST.includes(type)) {
        // A person may have set it going again since.
        const task = await client.getTask(id, { signal });
        if (AT_REST.includes(`task.${task.status}`)) return task;
      }
      if (type === 'subtask.waiting') say(shorten(`${id} waits: ${String(data.reason)}`, 200), 'yellow');
    }
    return client.getTask(id, { signal });
  }

  async #end(task: Pick<Task, 'id' | 'status'>): Promise<void> {
    if (!isFinished(task)) await this.client.cancelTask(task.id);
  }
}
