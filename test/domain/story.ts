import { DEFAULT_TERMS } from '../../shared/domain/terms.js';
import { decide, decideCreation, type Input } from '../../shared/domain/decide.js';
import { dispatchOf } from '../../shared/domain/dispatch.js';
import type { TaskEvent } from '../../shared/domain/events.js';
import { evolve } from '../../shared/domain/evolve.js';
import { subtaskOf } from '../../shared/domain/graph.js';
import { checkPlan, type PlannedSubtask } from '../../shared/domain/plan.js';
import type { Outcome, Report } from '../../shared/domain/report.js';
import type { Task, TaskSpec } from '../../shared/domain/task.js';
import { NO_USAGE } from '../../shared/domain/usage.js';

export const DONE = { kind: 'completed', output: 'ok', workspace: null, wrote_files: false } as const;
export const FAILED = { kind: 'failed', error: 'Broke', retryable: true } as const;

export const node = (id: string, depends_on: string[] = [], more: Partial<PlannedSubtask> = {}) => ({
  id,
  agent: 'code',
  instructions: 'Do it',
  depends_on,
  ...more,
});

export const A_SPEC: TaskSpec = {
  project: 'p',
  task_id: 't',
  request_sha256: '',
  goal: 'g',
  supplied: null,
  checks: [],
  package: null,
  allow_unchecked: false,
  revise_plan: null,
  approvals: [],
  escalation_policy: { coordinator: false, deadline_seconds: null, default_action: 'dismiss' } as const,
  max_parallel: 16,
  forked_from: null,
  ...DEFAULT_TERMS,
};

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** A task driven by `decide` and `evolve` alone. Its state is frozen, so a rule that changed it would throw. */
export class Story {
  task!: Task;
  nowMs = 0;

  constructor(subtasks: PlannedSubtask[], spec: Partial<TaskSpec> = {}) {
    const checked = checkPlan(subtasks, new Map([['code', 'code']]));
    if ('problems' in checked) throw new Error(JSON.stringify(checked.problems));
    this.#record(
      decideCreation(
        {
          spec: { ...A_SPEC, ...spec },
          cap: { max_tokens: 1_000, max_usd: null, on_exhausted: 'block', agents: {} },
          priority: 0,
          stop_before: [],
          start: checked.specs,
          paused: false,
        },
        0,
      ).events,
    );
  }

  /** Gives the types of the events that followed. */
  when(input: Input): string[] {
    const { events } = decide(this.task, input, this.nowMs);
    this.#record(events);
    return events.map(({ type }) => type);
  }

  tell = (...reports: Report[]) => this.when({ reports });
  end = (id: string, outcome: Outcome = DONE, tokens = 0) => this.tell(this.ending(id, outcome, tokens));
  subtask = (id: string) => subtaskOf(this.task.graph, id);
  dispatch = (id: string) => dispatchOf(this.task, this.subtask(id));

  get queued(): string[] {
    return this.task.graph.subtasks.filter(({ status }) => status === 'queued').map(({ id }) => id);
  }

  address(id: string) {
    const { subtask_id, execution_id, generation } = this.dispatch(id);
    return { subtask_id, execution_id, generation };
  }

  ending(id: string, outcome: Outcome = DONE, tokens = 0): Report {
    return {
      type: 'ended',
      ...this.address(id),
      outcome,
      model: 'm',
      usage: { ...NO_USAGE, input_tokens: tokens, calls: tokens ? 1 : 0 },
    };
  }

  #record(events: readonly TaskEvent[]) {
    for (const event of events)
      this.task = deepFreeze(evolve(this.task, event, new Date(this.nowMs).toISOString()));
  }
}
