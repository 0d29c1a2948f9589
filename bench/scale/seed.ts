/** Fills a store quickly: copies of one task get the commits of a run, with no worker or model. */
import { TaskStore } from '../../shared/core/task-store.js';
import type { Command } from '../../shared/domain/decide-command.js';
import type { Outcome } from '../../shared/domain/report.js';
import type { Task } from '../../shared/domain/task.js';
import { NO_USAGE } from '../../shared/domain/usage.js';
import { derivedId } from '../../shared/hash.js';
import type { Ports } from '../../shared/ports/index.js';

/** How a task is left. One that is `blocked` has an open question; `answered` and `dismissed` had one, and completed. */
export type Fate = 'completed' | 'failed' | 'cancelled' | 'paused' | 'blocked' | 'answered' | 'dismissed';

export type Seeder = (index: number, fate: Fate, atMs: number) => Promise<void>;

/** What to create, paused, for the copies to be made from. */
export const PATTERN = {
  goal: 'The pattern',
  plan: { subtasks: [{ id: 'a', agent: 'analysis', instructions: 'Do it.' }] },
  paused: true,
};

export const USAGE_OF_EACH = { ...NO_USAGE, calls: 1, input_tokens: 100, output_tokens: 50 };

const DONE = { kind: 'completed', output: 'Done.', workspace: null, wrote_files: false } as const;
const QUESTION = { kind: 'escalated', reason: 'question', request_id: 1, question: 'Which one?' } as const;

export const seededId = (index: number): string => `task_${derivedId(index)}`;

/** The seeder makes one task at a time. */
export async function createSeeder(ports: Ports, patternId: string): Promise<Seeder> {
  let nowMs = 0;
  const tasks = new TaskStore({
    ...ports,
    clock: { ...ports.clock, now: () => nowMs },
    queues: { send: () => Promise.resolve() },
  });
  const [entry] = await ports.ledger.read({ project: 'default', task_id: patternId }, 0, 1);
  const [created, added] = entry ? (await tasks.log.open(entry)).events : [];
  if (created?.type !== 'task.created' || added?.type !== 'subtasks.added')
    throw new Error('The pattern has no plan.');

  function end(task: Task, outcome: Outcome): Promise<Task> {
    const { generation = 0, executions = [] } = task.graph.subtasks[0] ?? {};
    const about = { subtask_id: 'a', execution_id: executions[0]?.id ?? '', generation, model: 'bench' };
    return tasks.update(task, {
      reports: [
        { type: 'started', ...about },
        { type: 'ended', ...about, usage: USAGE_OF_EACH, outcome },
      ],
    });
  }
  const steer = (task: Task, command: Command): Promise<Task> => tasks.update(task, { command });

  return async (index, fate, atMs) => {
    nowMs = atMs;
    const spec = {
      ...created.spec,
      task_id: seededId(index),
      goal: `Summarise the complaints in ticket ${index}, and say which of them the next release should answer.`,
      escalation_policy: { ...created.spec.escalation_policy, coordinator: false },
    };
    const paused = fate === 'paused' || fate === 'cancelled';
    let task = await tasks.create({ ...created, spec, start: added.subtasks, stop_before: [], paused });
    const escalation_id = `${task.task_id}-1`;
    if (fate === 'cancelled') await steer(task, { type: 'cancel' });
    if (fate === 'failed') await end(task, { kind: 'failed', error: 'It broke.', retryable: false });
    if (fate === 'blocked' || fate === 'answered' || fate === 'dismissed') task = await end(task, QUESTION);
    if (fate === 'answered')
      task = await steer(task, { type: 'resolve', escalation_id, answer: 'That one.' });
    if (fate === 'dismissed') task = await steer(task, { type: 'dismiss', escalation_id });
    if (task.status === 'running') await end(task, DONE);
  };
}
