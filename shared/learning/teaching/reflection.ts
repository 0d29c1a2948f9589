/**
 * Asks a model what a task should teach, where nobody has put that in words. The call is a practice task of its
 * own, so it is reserved, journaled and charged as any other is.
 */
import type { Contents } from '../../core/contents.js';
import { COORDINATOR } from '../../domain/chat.js';
import type { NewTask } from '../../domain/decide.js';
import { PRIORITY_LIMIT } from '../../domain/limits.js';
import { excerpt } from '../../domain/stored-text.js';
import { isWorker, type Subtask } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { DEFAULT_TERMS } from '../../domain/terms.js';
import type { Reflection } from '../../execution/jobs/reflect.js';
import { sha256 } from '../../hash.js';
import type { TaskRef } from '../../ports/storage.js';
import type { Occasion } from './reflection-ids.js';
import { approvalsOf, workersOf, type LearningTask, type Remark } from './remarks.js';

const MAX_TOKENS = 30_000;
const MAX_RECORD_CHARACTERS = 5_000;
const MAX_FIELD_CHARACTERS = 400;
const MAX_SUBTASKS = 8;

const short = (text: string): string => excerpt(text, MAX_FIELD_CHARACTERS);

function hadSetback({ retry_count, status, kind, review }: Subtask): boolean {
  return retry_count > 0 || status === 'failed' || kind === 'mend' || review?.verdict === 'request_changes';
}

/** Work that went well, unremarked, is not worth a call. Nor is work that no model began, as in an outage. */
export function occasionsOf(task: Task): Occasion[] {
  if (task.status === 'cancelled' || task.usage.output_tokens === 0) return [];
  const isNotable = task.graph.subtasks.some(hadSetback) || approvalsOf(task).length > 0;
  return [
    ...(isNotable ? (['end'] as const) : []),
    ...(task.ratings.some(({ comment }) => comment === null) ? (['rating'] as const) : []),
  ];
}

/** A line of JSON for each fact, the most telling first, so that what an agent wrote cannot pass for another. */
async function recordOf(task: Task, contents: Contents): Promise<string> {
  const { subtasks } = task.graph;
  const telling = new Set([...subtasks.filter(hadSetback), ...subtasks.filter(isWorker)]);
  const steps = [...telling].slice(0, MAX_SUBTASKS).map(async (subtask) => ({
    agent: subtask.agent,
    instructions: short(subtask.instructions),
    status: subtask.status,
    attempts: subtask.retry_count + 1,
    last_error: subtask.last_error && short(subtask.last_error),
    output: short(await contents.getText(subtask.output ?? '')),
  }));
  const faults = subtasks
    .flatMap(({ validation }) => validation?.checks ?? [])
    .filter(({ passed }) => !passed);
  const facts = [
    { goal: short(task.goal), status: task.status, agents: workersOf(task).slice(0, MAX_SUBTASKS) },
    ...task.ratings
      .slice(-2)
      .map(({ score, comment }) => ({ rated_out_of_5: score, comment: comment && short(comment) })),
    ...approvalsOf(task)
      .slice(-2)
      .map(({ kind, answer }) => ({ [kind]: short(answer ?? '') })),
    ...faults
      .slice(0, 2)
      .map(({ name, reason }) => ({ failed_check: short(name), reason: short(reason ?? '') })),
    ...(await Promise.all(steps)),
  ];
  return excerpt(facts.map((fact) => JSON.stringify(fact)).join('\n'), MAX_RECORD_CHARACTERS);
}

export async function reflectionTask(ref: TaskRef, task: LearningTask, contents: Contents): Promise<NewTask> {
  const { task_id, learning } = task;
  const instructions = await recordOf(task, contents);
  const limits = { priority: 0, max_attempts: 2, timeout_seconds: null };
  return {
    spec: {
      ...ref,
      ...DEFAULT_TERMS,
      learning: {
        key_id: learning.key_id,
        practice: true,
        experience: null,
        exploration: false,
        reflects_on: task_id,
      },
      request_sha256: sha256(task_id),
      goal: `Draw lessons from ${task_id}.`,
      supplied: null,
      checks: [],
      package: false,
      allow_unchecked: false,
      revise_plan: false,
      approvals: [],
      escalation_policy: { coordinator: false, deadline_seconds: 1, default_action: 'dismiss' },
      max_parallel: 1,
      forked_from: null,
    },
    cap: { max_tokens: MAX_TOKENS, max_usd: null, on_exhausted: 'abort', agents: {} },
    priority: -PRIORITY_LIMIT,
    start: [
      {
        id: 'reflect',
        kind: 'reflect',
        agent: COORDINATOR,
        role: 'analysis',
        instructions,
        depends_on: [],
        ...limits,
      },
    ],
    stop_before: [],
    paused: false,
  };
}

/** A model may teach only the agents that did the work or planned it, and so never the reviewer. */
export async function remarksOfReflection(
  reflection: Task,
  task: LearningTask,
  exposure: string | null,
  contents: Contents,
): Promise<Remark[]> {
  const output = await contents.getText(reflection.graph.subtasks[0]?.output ?? '');
  const pupils = [...workersOf(task), 'planner'].filter((agent) => agent !== 'reviewer');
  const isPersonal = approvalsOf(task).length > 0 || task.ratings.some(({ scope }) => scope === 'key');
  return (JSON.parse(output) as Reflection).lessons
    .filter(({ agent }) => pupils.includes(agent))
    .map((lesson, index) => ({
      ...lesson,
      origin: [reflection.task_id, index],
      source: 'reflection',
      kind: 'memory',
      subtask_id: null,
      key_id: isPersonal ? task.learning.key_id : null,
      held_because: exposure,
    }));
}
