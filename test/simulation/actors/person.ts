import type { TaskRequest } from '../../../shared/api/schemas/task-request.js';
import type { ProjectBudgetRequest } from '../../../shared/api/schemas/budget.js';
import type { WorkflowRequest } from '../../../shared/api/schemas/workflow.js';
import { isFinished, openEscalations, type Task } from '../../../shared/domain/task.js';
import type { Platform, Reply } from '../world/platform.js';
import { help, rewind, whim } from './choices.js';
import type { Command } from './commands.js';
import { randomRequest, tightLimit } from './plans.js';
import { randomWorkflow } from './workflows.js';

const MAX_TRIES = 4;
const MAX_STEPS = 10;

/** One request, as its sender saw it. With no reply, or a 5xx, it may or may not have taken effect. */
export interface Exchange {
  readonly sentStep: number;
  readonly endedStep: number;
  readonly reply: Reply | undefined;
}

export const isAcknowledged = ({ reply }: Exchange): boolean => reply !== undefined && reply.status < 300;

export const isRefused = ({ reply }: Exchange): boolean =>
  reply !== undefined && reply.status >= 400 && reply.status < 500;

const isOverProjectCap = (task: Task): boolean =>
  openEscalations(task).some(({ scope }) => scope === 'project');

/** Starts tasks and meddles with them through the API. In most runs they also attend to what waits for them. */
export class Person {
  readonly submissions: (Exchange & { readonly key: string; readonly request: TaskRequest })[] = [];
  readonly commands: (Exchange & Command)[] = [];
  readonly projectCaps: (Exchange & { readonly body: ProjectBudgetRequest })[] = [];
  readonly workflows = new Map<string, WorkflowRequest>();
  readonly #period: ProjectBudgetRequest['period'];
  #whims: number;
  /** How often they will go back into a task that has finished. */
  #regrets: number;
  #patience: number;

  constructor(private readonly platform: Platform) {
    const { random } = platform.world;
    this.#whims = random.pick([0, 2, 4, 8]);
    this.#patience = random.chance(0.75) ? 5 : 0;
    this.#regrets = random.pick([0, 0, 0, 0, 1, 2]);
    this.#period = random.pick(['day', 'month']);
    // Commands follow commits closely, which is when they have something to race with.
    platform.onCommit = (taskId) => {
      if (this.#whims === 0 || !random.chance(0.25)) return;
      this.#whims -= 1;
      this.#later(5_000, () => this.#send(whim(random, platform.witness.taskAt(taskId)!)));
    };
  }

  startTasks(large: boolean): void {
    const { random, isSociable } = this.platform.world;
    for (let caps = random.pick([0, 0, 0, 0, 0, 0, 0, 1, 1, 3]); caps > 0; caps--)
      this.#later(caps === 1 ? 2_000 : 60_000, () => this.#capProject(1));
    for (let count = random.chance(isSociable ? 0.5 : 0.15) ? 2 : 1; count > 0; count--) {
      const key = `key-${count}`;
      const request = this.#asWorkflow(
        `flow-${count}`,
        randomRequest(random, `Goal ${count}`, large, isSociable),
      );
      this.#later(2_000, () => this.#submit(key, request));
      if (random.chance(0.25)) this.#later(60_000, () => this.#submit(key, request));
      if (random.chance(0.05))
        this.#later(60_000, () => this.#submit(key, { ...request, goal: `Not ${count}` }));
    }
  }

  /** Deals with whatever waits for a person, and says whether anything did. */
  attend(): boolean {
    const { witness, world } = this.platform;
    const { random } = world;
    const tasks = this.#patience > 0 ? witness.tasks : [];
    const commands = tasks.flatMap((task) => help(random, task));
    const raises = tasks.some(isOverProjectCap) && random.chance(0.7);
    if (commands.length > 0 || raises) this.#patience -= 1;
    const finished = witness.tasks.find(isFinished);
    if (finished && this.#regrets > 0) {
      this.#regrets -= 1;
      commands.push(rewind(random, finished));
    }
    for (const command of commands) this.#later(200, () => this.#send(command));
    if (raises) this.#later(200, () => this.#capProject(random.between(2, 8)));
    return commands.length > 0 || raises;
  }

  #later(maxMs: number, action: () => Promise<void>): void {
    const { scheduler, random } = this.platform.world;
    scheduler.after(random.spread(1, maxMs), () => void action());
  }

  #asWorkflow(name: string, request: TaskRequest): TaskRequest {
    const { random, hasWorkflows } = this.platform.world;
    const { plan, ...rest } = request;
    if (!hasWorkflows || !plan || plan.subtasks.length > MAX_STEPS) return request;
    this.workflows.set(name, randomWorkflow(random, plan.subtasks));
    return { ...rest, workflow: name };
  }

  async #submit(key: string, request: TaskRequest): Promise<void> {
    const workflow = this.workflows.get(request.workflow ?? '');
    let isSaved = !workflow;
    if (workflow)
      await this.#ask('PUT', `/workflows/${request.workflow}`, workflow, undefined, (exchange) => {
        isSaved = isAcknowledged(exchange) || isRefused(exchange);
      });
    if (!isSaved) return;
    await this.#ask('POST', '/tasks', request, key, (exchange) => {
      this.submissions.push({ ...exchange, key, request });
    });
  }

  async #send(command: Command): Promise<void> {
    await this.#ask('POST', command.path, command.body, command.key, (exchange) => {
      this.commands.push({ ...exchange, ...command });
      if (isAcknowledged(exchange)) this.platform.world.note(`command: ${command.name}`);
    });
  }

  async #capProject(scale: number): Promise<void> {
    const { world } = this.platform;
    const body: ProjectBudgetRequest = {
      ...(world.random.chance(0.9) && tightLimit(world.random, scale)),
      period: this.#period,
      on_exhausted: world.random.chance(0.15) ? 'abort' : 'block',
    };
    await this.#ask('PUT', '/budget', body, undefined, (exchange) => {
      this.projectCaps.push({ ...exchange, body });
      if (isAcknowledged(exchange)) world.note('command: project budget');
    });
  }

  /** Tries again when there is no answer, as a client does. */
  async #ask(
    method: string,
    path: string,
    body: object,
    key: string | undefined,
    remember: (exchange: Exchange) => void,
  ): Promise<void> {
    const { scheduler, random, trace } = this.platform.world;
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const sentStep = scheduler.step;
      trace?.(`person sends ${method} ${path} ${JSON.stringify(body)}`);
      const reply = await this.platform.request(path, { method, body, key });
      trace?.(`person gets ${reply?.status ?? 'no answer'} for ${path}`);
      remember({ sentStep, endedStep: scheduler.step, reply });
      if (reply && reply.status < 500) return;
      await scheduler.sleep(random.spread(50, 10_000));
    }
  }
}
