/** Runs a graph through `decide`, the real scheduler, on a simulated clock. */
import { decide, decideCreation, type Input } from '../../shared/domain/decide.js';
import { readySubtasks } from '../../shared/domain/graph.js';
import { checkPlan } from '../../shared/domain/plan.js';
import type { Subtask } from '../../shared/domain/subtask.js';
import { isFinished, type Task } from '../../shared/domain/task.js';
import { NO_USAGE } from '../../shared/domain/usage.js';
import { A_SPEC } from '../../test/domain/story.js';

export const SLOTS = 4;

export interface Step {
  readonly id: string;
  readonly depends_on: string[];
  readonly seconds: number;
}

/** Predicted seconds by id, or none, or the order in which subtasks became ready. */
export type Order = ReadonlyMap<string, number> | 'unit' | 'fifo';

function create(steps: readonly Step[], order: Order): Task {
  const subtasks = steps.map(({ id, depends_on }) => {
    const seconds = typeof order === 'string' ? undefined : order.get(id);
    const predicted = seconds === undefined ? undefined : { seconds };
    return { id, depends_on, agent: 'code', instructions: 'Run the step.', predicted };
  });
  const checked = checkPlan(subtasks, new Map([['code', 'code']]));
  if ('problems' in checked) throw new Error(`The graph is not a plan: ${JSON.stringify(checked.problems)}`);
  const cap = { max_tokens: 1e9, max_usd: null, on_exhausted: 'block', agents: {} } as const;
  const spec = { ...A_SPEC, max_parallel: SLOTS };
  return decideCreation(
    { spec, cap, priority: 0, start: checked.specs, stop_before: [], paused: false },
    0,
    0,
  ).task;
}

const addressOf = ({
  id,
  executions,
  generation,
}: Subtask): { subtask_id: string; execution_id: string; generation: number } => ({
  subtask_id: id,
  execution_id: executions.at(-1)?.id ?? '',
  generation,
});

/** Gives the finished task, which began at time 0. */
export function play(steps: readonly Step[], order: Order): Task {
  const durationsMs = new Map(steps.map(({ id, seconds }) => [id, Math.round(seconds * 1_000)]));
  const running: { subtask: Subtask; endsMs: number }[] = [];
  let task = create(steps, order);
  let nowMs = 0;
  const tell = (input: Input, maxStarts = 0): void => void ({ task } = decide(task, input, nowMs, maxStarts));

  for (let turn = 1; !isFinished(task); turn++) {
    // The scheduler has no such order of its own, so each arrival is given a lower priority than those before it.
    const arrivals =
      order === 'fifo' ? [...readySubtasks(task.graph)].filter(({ priority }) => priority === 0) : [];
    for (const { id } of arrivals) {
      const priority = -(turn * steps.length + (task.graph.positions.get(id) ?? 0));
      tell({ command: { type: 'prioritize_subtask', subtask_id: id, priority } });
    }
    tell({ reports: [] }, Infinity);
    for (const subtask of task.graph.subtasks.filter(({ status }) => status === 'queued')) {
      tell({ reports: [{ type: 'started', ...addressOf(subtask), model: 'm' }] });
      running.push({ subtask, endsMs: nowMs + (durationsMs.get(subtask.id) ?? 0) });
    }
    const next = running.sort((a, b) => a.endsMs - b.endsMs).shift();
    if (!next) throw new Error('Nothing is running, and the task has not finished.');
    nowMs = next.endsMs;
    const outcome = { kind: 'completed', output: '', workspace: null, wrote_files: false } as const;
    tell({ reports: [{ type: 'ended', ...addressOf(next.subtask), outcome, model: 'm', usage: NO_USAGE }] });
  }
  return task;
}
