import type { TaskRequest } from '../../../shared/api/requests.js';
import { openEscalations, type Task } from '../../../shared/domain/task.js';
import type { Platform, Reply } from '../world/platform.js';
import { changeBudget, randomCommand, resolve, retry, steer, type Command } from './commands.js';
import { randomRequest } from './plans.js';

const MAX_TRIES = 4;

/** One request, as its sender saw it. With no reply, or a 5xx, it may or may not have taken effect. */
export interface Exchange {
  readonly sentStep: number;
  readonly endedStep: number;
  readonly reply: Reply | undefined;
}

export const isAcknowledged = ({ reply }: Exchange): boolean => reply !== undefined && reply.status < 300;

/** Starts tasks and meddles with them through the API. In most runs they also attend to what waits for them. */
export class Person {
  readonly submissions: (Exchange & { readonly key: string; readonly request: TaskRequest })[] = [];
  readonly commands: (Exchange & Command)[] = [];
  #whims: number;
  #patience: number;

  constructor(private readonly platform: Platform) {
    const { random } = platform.world;
    this.#whims = random.pick([0, 2, 4, 8]);
    this.#patience = random.chance(0.7) ? 5 : 0;
    // Commands follow commits closely, which is when they have something to race with.
    platform.onCommit = (taskId) => {
      if (this.#whims === 0 || !random.chance(0.25)) return;
      this.#whims -= 1;
      this.#later(5_000, () => this.#send(randomCommand(random, platform.witness.taskAt(taskId)!)));
    };
  }

  startTasks(): void {
    const { random } = this.platform.world;
    for (let count = random.chance(0.15) ? 2 : 1; count > 0; count--) {
      const key = `key-${count}`;
      const request = randomRequest(random, `Goal ${count}`);
      this.#later(2_000, () => this.#submit(key, request));
      if (random.chance(0.25)) this.#later(60_000, () => this.#submit(key, request));
      if (random.chance(0.05))
        this.#later(60_000, () => this.#submit(key, { ...request, goal: `Not ${count}` }));
    }
  }

  /** Deals with whatever waits for a person, and says whether anything did. */
  attend(): boolean {
    const commands =
      this.#patience > 0 ? this.platform.witness.tasks.flatMap((task) => this.#helpFor(task)) : [];
    if (commands.length > 0) this.#patience -= 1;
    for (const command of commands) this.#later(200, () => this.#send(command));
    return commands.length > 0;
  }

  #helpFor(task: Task): Command[] {
    const { random } = this.platform.world;
    const { max_tokens, max_usd } = task.budget.cap;
    if (task.status === 'paused') return [steer(task, random.chance(0.3) ? 'step' : 'resume')];
    const broken = task.graph.subtasks.filter(({ status }) => status === 'failed' || status === 'cancelled');
    if (task.status === 'failed')
      return random.chance(0.7) ? broken.map((subtask) => retry(task, subtask)) : [];

    return openEscalations(task).flatMap((escalation) => {
      if (escalation.kind === 'budget' && random.chance(0.85)) {
        const factor = random.between(2, 4);
        const cap = {
          max_tokens: max_tokens * factor,
          ...(max_usd !== null && { max_usd: max_usd * factor }),
        };
        return [changeBudget(task, cap)];
      }
      const answers = random.chance(0.2) ? ['Go on.', random.pick(['Go on.', 'Think again.'])] : ['Go on.'];
      return answers.map((answer) => resolve(task, escalation, answer));
    });
  }

  #later(maxMs: number, action: () => Promise<void>): void {
    const { scheduler, random } = this.platform.world;
    scheduler.after(random.spread(1, maxMs), () => void action());
  }

  async #submit(key: string, request: TaskRequest): Promise<void> {
    await this.#post('/tasks', request, { 'idempotency-key': key }, (exchange) => {
      this.submissions.push({ ...exchange, key, request });
    });
  }

  async #send(command: Command): Promise<void> {
    await this.#post(command.path, command.body, {}, (exchange) => {
      this.commands.push({ ...exchange, ...command });
      if (isAcknowledged(exchange)) this.platform.world.note(`command: ${command.name}`);
    });
  }

  /** Tries again when there is no answer, as a client does. */
  async #post(
    path: string,
    body: object,
    headers: Record<string, string>,
    remember: (exchange: Exchange) => void,
  ): Promise<void> {
    const { scheduler, random, trace } = this.platform.world;
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const sentStep = scheduler.step;
      trace?.(`person posts ${path} ${JSON.stringify(body)}`);
      const reply = await this.platform.request(path, body, headers);
      trace?.(`person gets ${reply?.status ?? 'no answer'} for ${path}`);
      remember({ sentStep, endedStep: scheduler.step, reply });
      if (reply && reply.status < 500) return;
      await scheduler.sleep(random.spread(50, 10_000));
    }
  }
}
