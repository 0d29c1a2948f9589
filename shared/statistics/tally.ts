/** What happened in some stretch of time. Tallies add up exactly, so a wide one is the sum of narrow ones. */
import type { TaskEvent } from '../domain/events.js';
import { findSubtask } from '../domain/graph.js';
import type { Task } from '../domain/task.js';

type Counter =
  | `tasks_${'started' | 'completed' | 'failed'}`
  | `subtasks_${'completed' | 'failed'}`
  | `${'input' | 'output'}_tokens`
  | `sandbox_${'runs' | 'ms'}`
  | 'cost_nano_usd'
  | 'unpriced_calls';

/** A key that is a number names a bin of latencies, and counts the subtasks in it. What is absent is zero. */
export type Tally = Readonly<Partial<Record<Counter | number, number>>>;

/** Each bin is 19% wider than the last, so a percentile is within 10% of the truth. */
const BINS_PER_DOUBLING = 4;
/** About 4.7 hours. It bounds the size of a stored tally. */
const LAST_BIN = 24 * BINS_PER_DOUBLING;

export function sumOf(tallies: Iterable<Tally | undefined>): Tally {
  const sum: Record<string, number> = {};
  for (const tally of tallies) {
    for (const [name, amount] of Object.entries(tally ?? {}))
      if (amount) sum[name] = (sum[name] ?? 0) + amount;
  }
  return sum;
}

/** `task` is as the commit left it. */
export function tallyOfCommit(events: readonly TaskEvent[], task: Task, atMs: number): Tally {
  // The rest of a first commit may be work that a fork inherits.
  if (events[0]?.type === 'task.created')
    return { tasks_started: 1, tasks_completed: Number(task.status === 'completed') };
  return sumOf(events.map((event) => tallyOfEvent(event, task, atMs)));
}

function tallyOfEvent(event: TaskEvent, { graph }: Task, atMs: number): Tally | undefined {
  switch (event.type) {
    case 'task.completed':
      return { tasks_completed: 1 };
    case 'task.failed':
      return { tasks_failed: 1 };
    case 'subtask.failed':
      return { subtasks_failed: 1 };
    case 'subtask.completed': {
      const started = findSubtask(graph, event.subtask_id)?.executions.at(-1)?.started_at;
      const isTimed = started && event.cache?.status !== 'hit';
      return { subtasks_completed: 1, ...(isTimed && { [binOf(atMs - Date.parse(started))]: 1 }) };
    }
    case 'execution.charged': {
      const { input_tokens, output_tokens, cost_nano_usd, unpriced_calls } = event.usage;
      return { input_tokens, output_tokens, cost_nano_usd, unpriced_calls };
    }
    case 'execution.used_sandbox':
      return { sandbox_runs: event.runs, sandbox_ms: event.ms };
    default:
      return undefined;
  }
}

function binOf(latencyMs: number): number {
  return Math.min(LAST_BIN, Math.round(Math.log2(Math.max(1, latencyMs)) * BINS_PER_DOUBLING));
}

/** The latency that this share of the subtasks did not exceed, or null if none completed. */
export function percentileMs(tally: Tally, share: number): number | null {
  const counts = Array.from({ length: LAST_BIN + 1 }, (_, bin) => tally[bin] ?? 0);
  let wanted = Math.ceil(share * counts.reduce((sum, count) => sum + count));
  if (wanted === 0) return null;
  const bin = counts.findIndex((count) => (wanted -= count) <= 0);
  return Math.round(2 ** (bin / BINS_PER_DOUBLING));
}
